//! Shuffles of one register from two, with SSE2. What no instruction fits goes lane by lane.

use lanewright_isel::{Builder, Op};
use lanewright_mir::{Opcode, Operand, Type, VirtReg};
use smallvec::SmallVec;

use super::{V4I32, V8I16};
use crate::inst::*;

/// For each lane of the result, a lane of the two sources end to end, or -1 for any.
type Mask = SmallVec<[i32; 16]>;

struct Shuffle {
    ty: Type,
    sources: [VirtReg; 2],
    mask: Mask,
}

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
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
    while let Some(wider) = widened(&mask) {
        mask = wider;
    }
    let shuffle = Shuffle { ty: op.a, sources, mask };
    shuffle.interleave(b).or_else(|| match shuffle.mask.len() {
        2 | 4 => Some(shuffle.doublewords(b)),
        _ => shuffle.narrow_lanes(b),
    })
}

/// The same shuffle with lanes twice as wide, if its lanes move in pairs.
fn widened(mask: &[i32]) -> Option<Mask> {
    let pair = |pair: &[i32]| match *pair {
        [-1, -1] => Some(-1),
        [low, high]
            if (low < 0 || low % 2 == 0)
                && (high < 0 || high % 2 == 1)
                && (low < 0 || high < 0 || high == low + 1) =>
        {
            Some(low.max(high) / 2)
        }
        _ => None,
    };
    mask.chunks(2).map(pair).collect::<Option<Mask>>().filter(|_| mask.len() > 2)
}

/// Two bits for each of four lanes, as `pshufd` and its kin take them.
fn selector(lanes: impl IntoIterator<Item = i32>) -> Operand {
    Operand::imm(
        lanes
            .into_iter()
            .zip(0..4)
            .map(|(from, to)| (if from < 0 { to } else { from % 4 }) << (2 * to))
            .sum(),
    )
}

impl Shuffle {
    fn count(&self) -> i32 {
        self.mask.len() as i32
    }

    fn is_unary(&self) -> bool {
        self.sources[0] == self.sources[1]
    }

    /// The sources in the order for which `wanted` gives each lane of the mask, if there is one.
    fn matching(&self, wanted: impl Fn(i32) -> i32) -> Option<[Operand; 2]> {
        let count = self.count();
        let period = if self.is_unary() { count } else { count * 2 };
        let fits = |&turn: &i32| {
            self.mask
                .iter()
                .zip(0..)
                .all(|(&lane, to)| lane < 0 || lane == (wanted(to) + turn * count) % period)
        };
        let turn = (0..2).find(fits)? as usize;
        Some([self.sources[turn].into(), self.sources[1 - turn].into()])
    }

    fn interleave(&self, b: &mut Builder) -> Option<VirtReg> {
        let count = self.count();
        let opcodes: [Opcode; 2] = match count {
            16 => [PUNPCKLBWRR, PUNPCKHBWRR],
            8 => [PUNPCKLWDRR, PUNPCKHWDRR],
            _ if self.is_unary() => return None,
            4 => [PUNPCKLDQRR, PUNPCKHDQRR],
            _ => [PUNPCKLQDQRR, PUNPCKHQDQRR],
        };
        opcodes.into_iter().zip([0, count / 2]).find_map(|(opcode, start)| {
            let sources = self.matching(|to| start + to / 2 + to % 2 * count)?;
            Some(b.value(opcode, self.ty, sources))
        })
    }

    /// Any shuffle of two or four lanes, in at most three instructions.
    fn doublewords(&self, b: &mut Builder) -> VirtReg {
        let mask: Mask = match self.mask[..] {
            [low, high] => [low, high]
                .into_iter()
                .flat_map(|lane| if lane < 0 { [-1; 2] } else { [lane * 2, lane * 2 + 1] })
                .collect(),
            _ => self.mask.clone(),
        };
        if self.is_unary() {
            return b.value(PSHUFDRRI, self.ty, [self.sources[0].into(), selector(mask)]);
        }
        // `shufps` takes each half of its result from one register.
        let source = |lane: i32| Operand::from(self.sources[lane as usize / 4]);
        let [(low, [first, second]), (high, [third, fourth])] =
            [0, 2].map(|half| match [mask[half], mask[half + 1]] {
                [x, y] if x < 0 || y < 0 || x / 4 == y / 4 => (source(x.max(y).max(0)), [x, y]),
                [x, y] => (
                    b.value(SHUFPSRRI, self.ty, [source(x), source(y), selector([x, x, y, y])])
                        .into(),
                    [0, 2],
                ),
            });
        b.value(SHUFPSRRI, self.ty, [low, high, selector([first, second, third, fourth])])
    }

    fn narrow_lanes(&self, b: &mut Builder) -> Option<VirtReg> {
        let (count, lane_bytes) = (self.count(), 16 / self.count());
        for odd in 0..2 {
            if let Some(sources) = self.matching(|to| to * 2 + odd) {
                return Some(self.pack(b, sources, odd == 1));
            }
        }
        let source = Operand::from(self.sources[0]);
        let (first, to) =
            self.mask.iter().zip(0..).find_map(|(&lane, to)| (lane >= 0).then_some((lane, to)))?;
        if !self.is_unary() {
            return self.blend(b);
        }
        if self.mask.iter().zip(0..).all(|(&lane, at)| lane < 0 || lane - at == first - to) {
            let opcode = if first > to { PSRLDQRI } else { PSLLDQRI };
            return Some(b.value(
                opcode,
                self.ty,
                [source, Operand::imm((first - to).abs() * lane_bytes)],
            ));
        }
        if self.mask.iter().all(|&lane| lane < 0 || lane == first) {
            let (half, within) = (first / (count / 2), first % (count / 2));
            let doubled = match count {
                16 => b.value([PUNPCKLBWRR, PUNPCKHBWRR][half as usize], V8I16, [source; 2]),
                _ => b.value([PUNPCKLWDRR, PUNPCKHWDRR][half as usize], V4I32, [source; 2]),
            };
            let spread = b.permute(doubled, (0..count / 2).map(|_| within));
            return Some(b.bitcast(self.ty, spread));
        }
        let within_halves = count == 8
            && self.mask.iter().zip(0..).all(|(&lane, to)| lane < 0 || lane / 4 == to / 4);
        within_halves.then(|| {
            let low =
                b.value(PSHUFLWRRI, self.ty, [source, selector(self.mask[..4].iter().copied())]);
            b.value(PSHUFHWRRI, self.ty, [low.into(), selector(self.mask[4..].iter().copied())])
        })
    }

    /// The even or the odd lanes of two sources. Packing saturates, so each is first extended.
    fn pack(&self, b: &mut Builder, sources: [Operand; 2], odd: bool) -> VirtReg {
        let bytes = self.count() == 16;
        let mut extend = |source: Operand| {
            let wide = b.bitcast(if bytes { V8I16 } else { V4I32 }, source.virt());
            Operand::from(match (bytes, odd) {
                (true, true) => b.lshr(wide, 8),
                (true, false) => b.and(wide, 0xff),
                (false, _) => {
                    let raised = b.shl(wide, if odd { 0 } else { 16 });
                    b.ashr(raised, 16)
                }
            })
        };
        let first = extend(sources[0]);
        let second = if self.is_unary() { first } else { extend(sources[1]) };
        b.value(if bytes { PACKUSWBRR } else { PACKSSDWRR }, self.ty, [first, second])
    }

    /// A shuffle in which every lane stays where it is.
    fn blend(&self, b: &mut Builder) -> Option<VirtReg> {
        let count = self.count();
        if !self.mask.iter().zip(0..).all(|(&lane, to)| lane < 0 || lane % count == to) {
            return None;
        }
        let lane = Type::int(128 / count as u32);
        let from_first = b.build_lanes(count as u32, |b, to| {
            b.constant(lane, -i64::from(self.mask[to as usize] < count))
        });
        let [x, y] = self.sources.map(|source| b.bitcast(lane.times(count as u32), source));
        let blended = b.select(from_first, x, y);
        Some(b.bitcast(self.ty, blended))
    }
}
