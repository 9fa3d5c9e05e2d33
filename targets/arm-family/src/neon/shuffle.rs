//! Recognises the shuffles of one register from two that are a single instruction.

use lanewright_isel::legalize::shuffle::{Mask, narrowed, normalized, widened};
use lanewright_isel::{Builder, Op};
use lanewright_mir::{Operand, Type, VirtReg};
use smallvec::{SmallVec, smallvec};

use super::{Rows, arranged, bytes_of};

/// If it draws on one source, both are that one, and the mask names only the first.
pub struct Shuffle {
    /// The type of the sources and of the result, whose lanes may be narrower than the mask's.
    pub ty: Type,
    pub sources: [VirtReg; 2],
    mask: Mask,
}

/// Emits the shuffle if it is of a certain kind.
pub type Way = fn(&Shuffle, &mut Builder, &Rows) -> Option<VirtReg>;

/// The ways to deal the lanes of two registers out to two others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permutation {
    Unzip,
    Zip,
    Transpose,
}

impl Permutation {
    /// The lane of the sources that goes `to` a lane of the first or the second `result`.
    fn source(self, result: i32, to: i32, count: i32) -> i32 {
        match self {
            Self::Unzip => 2 * to + result,
            Self::Zip => to / 2 + to % 2 * count + result * count / 2,
            Self::Transpose => (to & !1) + to % 2 * count + result,
        }
    }
}

/// Takes the first of the `ways` that fits with lanes of any width, or else a table look-up.
pub fn lower(
    b: &mut Builder,
    op: &Op,
    rows: &Rows,
    ways: &[Way],
    by_table: fn(&Shuffle, &mut Builder) -> VirtReg,
) -> VirtReg {
    let (sources, mask) = normalized(b, op);
    let mut views: SmallVec<[Shuffle; 4]> = smallvec![Shuffle { ty: op.a, sources, mask }];
    while let Some(mask) = widened(&views[0].mask).filter(|wider| wider.len() > 1) {
        views.insert(0, Shuffle { ty: op.a, sources, mask });
    }
    let mut attempts = ways.iter().flat_map(|way| views.iter().map(move |view| (way, view)));
    attempts.find_map(|(way, view)| way(view, b, rows)).unwrap_or_else(|| by_table(&views[0], b))
}

impl Shuffle {
    pub fn count(&self) -> i32 {
        self.mask.len() as i32
    }

    /// The type that has the mask's lanes.
    pub fn lanes(&self) -> Type {
        Type::int(self.ty.min_bits() / self.mask.len() as u32).times(self.mask.len() as u32)
    }

    /// The lanes that the mask defines: where each comes from, and where it goes.
    fn moves(&self) -> impl Iterator<Item = (i32, i32)> + Clone {
        self.mask.iter().copied().zip(0..).filter(|&(from, _)| from >= 0)
    }

    /// The sources in each order, with the function that renumbers the mask's lanes for it.
    fn orders(&self) -> [([Operand; 2], impl Fn(i32) -> i32 + use<>); 2] {
        let count = self.count();
        [0, 1].map(|first| {
            let sources = [first, 1 - first].map(|which| self.sources[which as usize].into());
            (sources, move |lane| (lane + first * count) % (2 * count))
        })
    }

    fn is_same_lane(&self, x: i32, y: i32) -> bool {
        let lanes =
            if self.sources[0] == self.sources[1] { self.count() } else { 2 * self.count() };
        (x - y) % lanes == 0
    }

    /// The sources, in the order in which `pattern` of them is this shuffle.
    pub fn matching(&self, pattern: impl Fn(i32) -> i32) -> Option<[Operand; 2]> {
        let (sources, _) = self.orders().into_iter().find(|(_, renumbered)| {
            self.moves().all(|(from, to)| self.is_same_lane(renumbered(from), pattern(to)))
        })?;
        Some(sources)
    }

    /// The first source, if `pattern` of it gives the first `count` lanes and no others are defined.
    pub fn matching_first(&self, count: i32, pattern: impl Fn(i32) -> i32) -> Option<Operand> {
        self.moves()
            .all(|(from, to)| to < count && from == pattern(to))
            .then(|| self.sources[0].into())
    }

    /// The source and the lane of it, if the result only repeats that.
    pub fn repeated_lane(&self) -> Option<(Operand, i32)> {
        let lane = self.moves().next()?.0 % self.count();
        Some((self.matching(|_| lane)?[0], lane))
    }

    /// The permutation that this is, which of its two results, and its sources.
    pub fn permutation(&self) -> Option<(Permutation, usize, [Operand; 2])> {
        let kinds = [Permutation::Unzip, Permutation::Zip, Permutation::Transpose];
        kinds.into_iter().flat_map(|kind| [(kind, 0), (kind, 1)]).find_map(|(kind, result)| {
            let sources = self.matching(|to| kind.source(result, to, self.count()))?;
            Some((kind, result as usize, sources))
        })
    }

    /// If this is one source with a single lane replaced: that source and that lane, and then the
    /// source and the lane that it is taken from.
    pub fn replaced_lane(&self) -> Option<[(Operand, i32); 2]> {
        self.orders().into_iter().find_map(|([kept, _], renumbered)| {
            let mut changed =
                self.moves().filter(|&(from, to)| !self.is_same_lane(renumbered(from), to));
            let (from, to) = changed.next().filter(|_| changed.next().is_none())?;
            let source = self.sources[(from / self.count()) as usize];
            Some([(kept, to), (source.into(), from % self.count())])
        })
    }

    /// The constant that gives this shuffle when it indexes the bytes of the sources.
    pub fn byte_indices(&self, b: &mut Builder) -> VirtReg {
        let mask = narrowed(&self.mask, self.lanes().lane_bits() as i32 / 8);
        b.build_lanes(mask.len() as u32, |b, to| b.constant(Type::I8, mask[to as usize].into()))
    }

    pub fn unchanged(&self, _: &mut Builder, _: &Rows) -> Option<VirtReg> {
        Some(self.matching(|to| to)?[0].virt())
    }

    pub fn reversal(&self, b: &mut Builder, rows: &Rows) -> Option<VirtReg> {
        rows.reverse.into_iter().zip([16, 32, 64]).find_map(|(row, bits)| {
            let run = Some(bits / self.lanes().lane_bits() as i32).filter(|&run| run > 1)?;
            let [source, _] = self.matching(|to| to ^ (run - 1))?;
            Some(b.value(arranged(row, self.lanes()), self.ty, [source]))
        })
    }

    /// Consecutive lanes of the sources laid end to end.
    pub fn window(&self, b: &mut Builder, rows: &Rows) -> Option<VirtReg> {
        let (from, to) = self.moves().next()?;
        let start = (from - to).rem_euclid(self.count());
        let [x, y] = self.matching(|to| to + start)?;
        let bytes = Operand::imm(start * self.lanes().lane_bits() as i32 / 8);
        Some(b.value(arranged(rows.window, bytes_of(self.ty)), self.ty, [x, y, bytes]))
    }

    /// For what [`reversal`](Self::reversal) and [`window`](Self::window) have declined.
    pub fn whole_reversal(&self, b: &mut Builder, rows: &Rows) -> Option<VirtReg> {
        let [source, _] = self.matching(|to| self.count() - 1 - to)?;
        let halves = b.value(arranged(rows.reverse[2], self.lanes()), self.ty, [source]).into();
        let row = arranged(rows.window, bytes_of(self.ty));
        Some(b.value(row, self.ty, [halves, halves, Operand::imm(8)]))
    }
}
