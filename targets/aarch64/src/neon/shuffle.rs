//! Shuffles of one register from two: one instruction if any fits, and otherwise a table look-up.

use lanewright_isel::legalize::shuffle::{Mask, narrowed, normalized, widened};
use lanewright_isel::{Builder, Op};
use lanewright_mir::{Opcode, Operand, Type, VirtReg};
use smallvec::{SmallVec, smallvec};

use super::{arranged, bytes_of, filling};
use crate::class;
use crate::inst::*;
use crate::operands::{lane_scale, sibling};

/// If it draws on one source, both are that one, and the mask names only the first.
struct Shuffle {
    /// The type of the sources and of the result, whose lanes may be narrower than the mask's.
    ty: Type,
    sources: [VirtReg; 2],
    mask: Mask,
}

/// Which lane of the sources a lane of the result is, given its number and the number of lanes.
type Pattern = fn(i32, i32) -> i32;

const PERMUTATIONS: [(Opcode, Pattern); 6] = [
    (UZP1_8B, |to, _| 2 * to),
    (UZP2_8B, |to, _| 2 * to + 1),
    (ZIP1_8B, |to, count| to / 2 + to % 2 * count),
    (ZIP2_8B, |to, count| to / 2 + to % 2 * count + count / 2),
    (TRN1_8B, |to, count| (to & !1) + to % 2 * count),
    (TRN2_8B, |to, count| (to | 1) + to % 2 * count),
];

pub(super) fn lower(b: &mut Builder, op: &Op) -> VirtReg {
    let (sources, mask) = normalized(b, op);
    let mut views: SmallVec<[Shuffle; 4]> = smallvec![Shuffle { ty: op.a, sources, mask }];
    while let Some(mask) = widened(&views[0].mask).filter(|wider| wider.len() > 1) {
        views.insert(0, Shuffle { ty: op.a, sources, mask });
    }
    let ways = [
        Shuffle::unchanged,
        Shuffle::duplicate,
        Shuffle::permutation,
        Shuffle::reversal,
        Shuffle::window,
        Shuffle::one_lane,
        Shuffle::whole_reversal,
    ];
    let mut attempts = ways.into_iter().flat_map(|way| views.iter().map(move |view| (way, view)));
    attempts.find_map(|(way, view)| way(view, b)).unwrap_or_else(|| views[0].by_table(b))
}

impl Shuffle {
    fn count(&self) -> i32 {
        self.mask.len() as i32
    }

    /// The type that has the mask's lanes.
    fn lanes(&self) -> Type {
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
    fn matching(&self, pattern: impl Fn(i32) -> i32) -> Option<[Operand; 2]> {
        let (sources, _) = self.orders().into_iter().find(|(_, renumbered)| {
            self.moves().all(|(from, to)| self.is_same_lane(renumbered(from), pattern(to)))
        })?;
        Some(sources)
    }

    fn unchanged(&self, _: &mut Builder) -> Option<VirtReg> {
        Some(self.matching(|to| to)?[0].virt())
    }

    fn duplicate(&self, b: &mut Builder) -> Option<VirtReg> {
        let lane = self.moves().next()?.0 % self.count();
        let [source, _] = self.matching(|_| lane)?;
        Some(b.value(arranged(DUP_LANE_8B, self.lanes()), self.ty, [source, Operand::imm(lane)]))
    }

    fn permutation(&self, b: &mut Builder) -> Option<VirtReg> {
        PERMUTATIONS.into_iter().find_map(|(row, pattern)| {
            let sources = self.matching(|to| pattern(to, self.count()))?;
            Some(b.value(arranged(row, self.lanes()), self.ty, sources))
        })
    }

    fn reversal(&self, b: &mut Builder) -> Option<VirtReg> {
        [(REV16_8B, 16), (REV32_8B, 32), (REV64_8B, 64)].into_iter().find_map(|(row, bits)| {
            let run = Some(bits / self.lanes().lane_bits() as i32).filter(|&run| run > 1)?;
            let [source, _] = self.matching(|to| to ^ (run - 1))?;
            Some(b.value(arranged(row, self.lanes()), self.ty, [source]))
        })
    }

    /// Consecutive lanes of the sources laid end to end.
    fn window(&self, b: &mut Builder) -> Option<VirtReg> {
        let (from, to) = self.moves().next()?;
        let start = (from - to).rem_euclid(self.count());
        let [x, y] = self.matching(|to| to + start)?;
        let bytes = Operand::imm(start << lane_scale(self.lanes()));
        Some(b.value(arranged(EXT_8B, bytes_of(self.ty)), self.ty, [x, y, bytes]))
    }

    /// One source with a single lane replaced.
    fn one_lane(&self, b: &mut Builder) -> Option<VirtReg> {
        self.orders().into_iter().find_map(|([kept, _], renumbered)| {
            let mut changed =
                self.moves().filter(|&(from, to)| !self.is_same_lane(renumbered(from), to));
            let (from, to) = changed.next().filter(|_| changed.next().is_none())?;
            let (source, lane) =
                (self.sources[(from / self.count()) as usize], from % self.count());
            let row = sibling(INS_LANE_B, lane_scale(self.lanes()));
            Some(b.value(row, self.ty, [kept, Operand::imm(to), source.into(), Operand::imm(lane)]))
        })
    }

    fn whole_reversal(&self, b: &mut Builder) -> Option<VirtReg> {
        let [source, _] = self.matching(|to| self.count() - 1 - to)?;
        let halves = b.value(arranged(REV64_8B, self.lanes()), self.ty, [source]).into();
        Some(b.value(EXT_16B, self.ty, [halves, halves, Operand::imm(8)]))
    }

    fn by_table(&self, b: &mut Builder) -> VirtReg {
        let (bytes, [x, y]) = (bytes_of(self.ty), self.sources);
        let mask = narrowed(&self.mask, 1 << lane_scale(self.lanes()));
        let indices = b
            .build_lanes(bytes.count().min, |b, to| b.constant(Type::I8, mask[to as usize].into()));
        let table = match self.ty.min_bits() {
            _ if x == y => x,
            64 => b.value(ZIP1_2D, filling(128, self.ty), [x.into(), y.into()]),
            _ => {
                let (result, [x, y]) = (b.register(self.ty), [x, y].map(Operand::from));
                let [x, y] = [x, y].map(|source| source.member_of(class::PAIRS));
                b.emit(TBL2_16B, &[Operand::def(result), x, y, indices.into()]);
                return result;
            }
        };
        b.value(arranged(TBL_8B, bytes), self.ty, [table.into(), indices.into()])
    }
}
