//! Shuffles of one register from two, tried from the cheapest way to the most general.
//!
//! Most instructions work within each *chunk* of 128 bits. A shuffle that no instruction fits is
//! written as simpler generic shuffles, which come back here, so each such way must make progress.

mod across;
mod within;

use lanewright_isel::legalize::shuffle::{Mask, normalized, widened};
use lanewright_isel::{Builder, Op};
use lanewright_mir::{Opcode, Operand, Type, VirtReg};

use crate::cpu::AVX512;
use crate::feature::{AVX2, SSE4_1};
use crate::inst::*;

/// A shuffle with lanes as wide as its mask allows, up to 64 bits. If it draws on one source, both
/// are that one, and the mask names only the first.
struct Shuffle {
    /// The type of the sources and of the result, whose lanes may be narrower than the mask's.
    ty: Type,
    sources: [VirtReg; 2],
    mask: Mask,
}

pub(super) fn lower(b: &mut Builder, op: &Op) -> VirtReg {
    let (sources, mut mask) = normalized(b, op);
    while let Some(wider) =
        widened(&mask).filter(|wider| wider.len() as u32 * 64 >= op.a.min_bits())
    {
        mask = wider;
    }
    let shuffle = Shuffle { ty: op.a, sources, mask };
    let ways = [
        Shuffle::unchanged,
        Shuffle::broadcast,
        Shuffle::low_half,
        Shuffle::whole_chunks,
        Shuffle::one_instruction,
        Shuffle::immediate_blend,
        Shuffle::by_table,
        Shuffle::across_chunks,
        Shuffle::in_several_steps,
    ];
    ways.into_iter().find_map(|way| way(&shuffle, b)).unwrap_or_else(|| shuffle.in_halves(b))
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

    fn lane_bits(&self) -> u32 {
        self.ty.min_bits() / self.mask.len() as u32
    }

    fn is_unary(&self) -> bool {
        self.sources[0] == self.sources[1]
    }

    /// The lanes that the mask defines: where each comes from, and where it goes.
    fn moves(&self) -> impl Iterator<Item = (i32, i32)> + Clone {
        self.mask.iter().copied().zip(0..).filter(|&(from, _)| from >= 0)
    }

    fn is_blend(&self) -> bool {
        self.moves().all(|(from, to)| from % self.count() == to)
    }

    /// Whether integer instructions reach this width.
    fn has_integers(&self, b: &Builder) -> bool {
        self.ty.min_bits() == 128 || b.has(AVX2)
    }

    fn emit<const N: usize>(
        &self,
        b: &mut Builder,
        row: Opcode,
        operands: [Operand; N],
    ) -> VirtReg {
        b.value(row, self.ty, operands)
    }

    /// A type as large as the shuffle's, with `count` lanes.
    fn in_lanes(&self, count: usize) -> Type {
        let bits = self.ty.min_bits() / count as u32;
        if bits == self.ty.lane_bits() { self.ty } else { Type::int(bits).times(count as u32) }
    }

    /// A generic shuffle of values as large as the sources, in as many lanes as `mask` has.
    fn again(
        &self,
        b: &mut Builder,
        sources: [VirtReg; 2],
        mask: impl IntoIterator<Item = i32>,
    ) -> VirtReg {
        let mask: Mask = mask.into_iter().collect();
        let lanes = self.in_lanes(mask.len());
        let first = b.bitcast(lanes, sources[0]);
        let second = if sources[0] == sources[1] { first } else { b.bitcast(lanes, sources[1]) };
        let shuffled = b.shuffle(first, second, mask);
        b.bitcast(self.ty, shuffled)
    }

    fn unchanged(&self, _: &mut Builder) -> Option<VirtReg> {
        (self.is_unary() && self.is_blend()).then_some(self.sources[0])
    }

    fn broadcast(&self, b: &mut Builder) -> Option<VirtReg> {
        let rows = [VPBROADCASTBRR_X, VPBROADCASTWRR_X, VPBROADCASTDRR_X, VPBROADCASTQRR_X];
        (b.has(AVX2) && self.moves().all(|(from, _)| from == 0)).then(|| {
            self.emit(b, rows[self.lane_bits().ilog2() as usize - 3], [self.sources[0].into()])
        })
    }

    fn immediate_blend(&self, b: &mut Builder) -> Option<VirtReg> {
        if !self.is_blend() || !b.has(SSE4_1) || b.has(AVX512) {
            return None;
        }
        let (row, mask) = match self.lane_bits() {
            64 => (BLENDPDRRI, self.mask.clone()),
            32 => (BLENDPSRRI, self.mask.clone()),
            16 if self.has_integers(b) => (PBLENDWRRI, self.repeated()?),
            _ => return None,
        };
        let from_second =
            mask.iter().zip(0..).map(|(&from, to)| i32::from(from >= mask.len() as i32) << to);
        Some(self.emit(
            b,
            row,
            [self.sources[0].into(), self.sources[1].into(), Operand::imm(from_second.sum())],
        ))
    }

    /// Moves each source's lanes into place, and selects between the two.
    fn permute_and_blend(&self, b: &mut Builder) -> VirtReg {
        let count = self.count();
        if !self.is_blend() {
            let placed = [0, 1].map(|source| {
                let own = self.mask.iter().map(|&from| {
                    if from >= 0 && from / count == source { from % count } else { -1 }
                });
                self.again(b, [self.sources[source as usize]; 2], own)
            });
            return self.again(
                b,
                placed,
                self.mask
                    .iter()
                    .zip(0..)
                    .map(|(&from, to)| if from < 0 { -1 } else { from / count * count + to }),
            );
        }
        let lanes = self.in_lanes(self.mask.len());
        let from_first = b.build_lanes(count as u32, |b, to| {
            b.constant(Type::I1, (self.mask[to as usize] < count).into())
        });
        let [x, y] = self.sources.map(|source| b.bitcast(lanes, source));
        let blended = b.select(from_first, x, y);
        b.bitcast(self.ty, blended)
    }
}
