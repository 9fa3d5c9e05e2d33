//! The analysis of shuffle masks that every target with fixed vectors needs.

use lanewright_mir::VirtReg;
use smallvec::{SmallVec, smallvec};

use crate::{Builder, Op};

/// For each lane of a result, a lane of the sources laid end to end, or -1 for any.
pub type Mask = SmallVec<[i32; 16]>;

/// The sources and the mask of a shuffle that keeps its length, with no lane taken from an
/// undefined source. If it draws on one source, both are that one, and the mask names only the first.
pub fn normalized(b: &Builder, op: &Op) -> ([VirtReg; 2], Mask) {
    let (count, mut sources) = (op.a.count().min as i32, op.take::<2>());
    let defined = |lane: i32| {
        if lane < 0 || b.is_undefined(sources[(lane / count) as usize]) { -1 } else { lane }
    };
    let mut mask: Mask = op.immediates().map(defined).collect();
    let draws_on = |source: i32| mask.iter().any(|&lane| lane >= 0 && lane / count == source);
    if sources[0] == sources[1] || !(draws_on(0) && draws_on(1)) {
        sources = [sources[usize::from(!draws_on(0))]; 2];
        mask.iter_mut().for_each(|lane| *lane %= count);
    }
    (sources, mask)
}

/// The same shuffle with lanes twice as wide, if its lanes move in pairs.
pub fn widened(mask: &[i32]) -> Option<Mask> {
    let pair = |pair: &[i32]| match *pair {
        [-1, -1] => Some(-1),
        [-1, high] => (high % 2 == 1).then_some(high / 2),
        [low, high] => (low % 2 == 0 && (high < 0 || high == low + 1)).then_some(low / 2),
        _ => None,
    };
    mask.chunks(2).map(pair).collect()
}

/// The same shuffle with each lane cut into `parts`.
pub fn narrowed(mask: &[i32], parts: i32) -> Mask {
    mask.iter()
        .flat_map(|&lane| {
            (0..parts).map(move |part| if lane < 0 { -1 } else { lane * parts + part })
        })
        .collect()
}

/// The shuffle of `lanes` lanes that each run of so many does, if they all do the same among
/// themselves.
pub fn repeated(mask: &[i32], lanes: usize) -> Option<Mask> {
    let mut common: Mask = smallvec![-1; lanes];
    for (to, from) in
        mask.iter().enumerate().filter_map(|(to, &from)| Some((to, usize::try_from(from).ok()?)))
    {
        let within = (from / mask.len() * lanes + from % lanes) as i32;
        let known = std::mem::replace(&mut common[to % lanes], within);
        if from % mask.len() / lanes != to / lanes || known >= 0 && known != within {
            return None;
        }
    }
    Some(common)
}

/// A vector like each of `pieces` with the lanes of them that `mask` names, by shuffles of two.
pub fn gather(b: &mut Builder, pieces: &[VirtReg], mask: &[i32]) -> VirtReg {
    let width = mask.len() as i32;
    // Each entry is a register, and where in it each lane of the result is, if it is there at all.
    let mut sources: SmallVec<[(VirtReg, Mask); 4]> = SmallVec::new();
    for (to, &from) in mask.iter().enumerate().filter(|&(_, &from)| from >= 0) {
        let piece = pieces[(from / width) as usize];
        let known = sources.iter().position(|source| source.0 == piece).unwrap_or_else(|| {
            sources.push((piece, smallvec![-1; mask.len()]));
            sources.len() - 1
        });
        sources[known].1[to] = from % width;
    }
    if let [(only, mask)] = &sources[..] {
        return b.permute(*only, mask.iter().copied());
    }
    let merged = sources.into_iter().reduce(|(so_far, placed), (next, more)| {
        let mask =
            placed.iter().zip(&more).map(|(&old, &new)| if new < 0 { old } else { new + width });
        let result = b.shuffle(so_far, next, mask.clone());
        (result, mask.zip(0..).map(|(from, to)| if from < 0 { -1 } else { to }).collect())
    });
    merged.map_or_else(|| b.undefined(b.type_of(pieces[0])), |(result, _)| result)
}
