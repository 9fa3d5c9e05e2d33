//! Shuffles by a table of indices, and those that move lanes between chunks of 128 bits.

use lanewright_isel::Builder;
use lanewright_isel::legalize::shuffle::{Mask, gather, narrowed, widened};
use lanewright_mir::{Operand, Type, VirtReg};
use smallvec::smallvec;

use super::{Shuffle, selector};
use crate::cpu::AVX512;
use crate::feature::{AVX2, AVX512VBMI, SSSE3};
use crate::inst::*;

impl Shuffle {
    /// A shuffle whose upper half is not wanted, if half-width instructions do it as cheaply.
    pub(super) fn low_half(&self, b: &mut Builder) -> Option<VirtReg> {
        let half = self.count() / 2;
        if self.ty.min_bits() == 128 || self.moves().any(|(_, to)| to >= half) {
            return None;
        }
        let has_table = b.has(AVX512) && self.lane_bits() > 8
            || b.has(AVX2) && self.is_unary() && self.lane_bits() >= 32;
        let is_simple = self.moves().all(|(from, _)| from % self.count() < half)
            || self.moves().all(|(from, to)| from == half + to);
        (is_simple || !has_table).then(|| self.in_halves(b))
    }

    /// Builds each half of the result from the halves of the sources.
    pub(super) fn in_halves(&self, b: &mut Builder) -> VirtReg {
        let own = narrowed(&self.mask, (self.lane_bits() / self.ty.lane_bits()) as i32);
        let pieces = self.sources.map(|source| b.unmerge(source));
        let (low, high) = own.split_at(own.len() / 2);
        let [low, high] = [low, high].map(|mask| gather(b, pieces.as_flattened(), mask));
        if b.is_undefined(high) { b.resize(self.ty.count(), low) } else { b.merge(low, high) }
    }

    pub(super) fn whole_chunks(&self, b: &mut Builder) -> Option<VirtReg> {
        let chunks = widened(&self.mask)
            .filter(|_| self.lane_bits() == 64 && self.ty.min_bits() > 128 && !self.is_blend())?;
        let half = chunks.len() as i32 / 2;
        let joins_low_halves = chunks.chunks(half as usize).all(|run| {
            let start =
                run.iter().zip(0..).find(|&(&from, _)| from >= 0).map_or(0, |(from, to)| from - to);
            start % (half * 2) == 0
                && run.iter().zip(0..).all(|(&from, to)| from < 0 || from == start + to)
        });
        match chunks[..] {
            _ if joins_low_halves => Some(self.in_halves(b)),
            [low, high] if !(b.has(AVX512) || self.is_unary() && b.has(AVX2)) => {
                let control = Operand::imm(low.max(0) | high.max(0) << 4);
                Some(self.emit(
                    b,
                    VPERM2F128RRI_Y,
                    [self.sources[0].into(), self.sources[1].into(), control],
                ))
            }
            _ => None,
        }
    }

    /// One instruction that takes its indices from a register or an immediate.
    pub(super) fn by_table(&self, b: &mut Builder) -> Option<VirtReg> {
        let (bits, source) = (self.lane_bits(), Operand::from(self.sources[0]));
        let is_zero = |&source: &VirtReg| b.has_zero_bytes(source);
        let only = if self.is_unary() {
            Some(0)
        } else {
            self.sources.iter().position(is_zero).map(|zero| 1 - zero as i32)
        };
        if let Some(only) = only.filter(|_| {
            self.stays_in_chunks() && !self.is_blend() && b.has(SSSE3) && self.has_integers(b)
        }) {
            return Some(self.look_up_bytes(b, only));
        }
        let has_any = b.has(AVX512) && (bits > 8 || b.has(AVX512VBMI));
        if !(has_any || b.has(AVX2) && self.is_unary() && bits >= 32)
            || self.is_blend() && !(has_any && bits >= 32)
        {
            return None;
        } else if self.is_unary() && self.count() == 4 {
            return Some(self.emit(b, VPERMQRRI_Y, [source, selector(self.mask.iter().copied())]));
        }
        let indices = b.build_lanes(self.count() as u32, |b, to| {
            b.constant(Type::int(bits), self.mask[to as usize].max(0).into())
        });
        let size = bits.ilog2() as usize - 3;
        Some(match self.is_unary() {
            true => self.emit(
                b,
                [VPERMBRR_X, VPERMWRR_X, VPERMDRR_Y, VPERMQRR_Y][size],
                [indices.into(), source],
            ),
            false => {
                let row = [VPERMT2BRR_X, VPERMT2WRR_X, VPERMT2DRR_X, VPERMT2QRR_X][size];
                self.emit(b, row, [source, indices.into(), self.sources[1].into()])
            }
        })
    }

    /// Shuffles of 256 bits, as steps within chunks and steps of whole chunks or quadwords.
    pub(super) fn across_chunks(&self, b: &mut Builder) -> Option<VirtReg> {
        if self.ty.min_bits() != 256
            || self.stays_in_chunks()
            || self.lane_bits() < 32 && !b.has(AVX2)
        {
            return None;
        }
        if let Some(result) = self.slide_across(b) {
            return Some(result);
        }
        if let Some(result) = self.then_quadwords(b).or_else(|| self.then_chunks(b)) {
            return Some(result);
        } else if !b.has(AVX2) {
            return None;
        } else if !self.is_unary() {
            return Some(self.permute_and_blend(b));
        }
        // What a lane wants is in its own chunk either of the source or of the source turned round.
        let (count, chunk) = (self.count(), self.chunk_lanes());
        let turned = self.again(b, self.sources, [2, 3, 0, 1]);
        let near = |(&from, to): (&i32, i32)| {
            if from < 0 || from / chunk == to / chunk { from } else { count + (from ^ chunk) }
        };
        Some(self.again(b, [self.sources[0], turned], self.mask.iter().zip(0..).map(near)))
    }

    /// A window on both sources end to end. The two chunks in their middle supply what crosses.
    fn slide_across(&self, b: &mut Builder) -> Option<VirtReg> {
        let (count, chunk) = (self.count(), self.chunk_lanes());
        let distance = self
            .moves()
            .map(|(from, to)| from - to)
            .next()
            .filter(|distance| (1..count).contains(distance))?;
        if self.is_unary()
            || distance == chunk
            || self.moves().any(|(from, to)| from - to != distance)
        {
            return None;
        }
        let middle = self.again(b, self.sources, [2, 3, 4, 5]);
        let sources =
            if distance < chunk { [self.sources[0], middle] } else { [middle, self.sources[1]] };
        let lane = |to: i32| {
            if to % chunk + distance % chunk < chunk {
                to + distance % chunk
            } else {
                count + to + distance % chunk - chunk
            }
        };
        Some(self.again(b, sources, (0..count).map(lane)))
    }

    /// The one chunk that all of `run` draws on, whichever the source. `Some(None)` if it is unwanted.
    fn chunk_of(&self, run: &[i32]) -> Option<Option<usize>> {
        let mut chunks = run
            .iter()
            .filter(|&&from| from >= 0)
            .map(|from| (from % self.count() / self.chunk_lanes()) as usize);
        let first = chunks.next();
        chunks.all(|chunk| Some(chunk) == first).then_some(first)
    }

    /// Makes each quadword of the result in the chunk that it draws on, and then moves it.
    fn then_quadwords(&self, b: &mut Builder) -> Option<VirtReg> {
        let run = Some(self.mask.len() / 4)
            .filter(|&run| b.has(AVX2) && (run > 1 || !self.is_unary()))?;
        let (mut first, mut second): (Mask, [i32; 4]) = (smallvec![-1; self.mask.len()], [-1; 4]);
        let mut filled = [0; 2];
        for (lanes, place) in self.mask.chunks(run).zip(&mut second) {
            let Some(chunk) = self.chunk_of(lanes)? else { continue };
            let made_at = Some(chunk * 2 + filled[chunk]).filter(|_| filled[chunk] < 2)?;
            filled[chunk] += 1;
            first[made_at * run..][..run].copy_from_slice(lanes);
            *place = made_at as i32;
        }
        let made = self.again(b, self.sources, first);
        Some(self.again(b, [made; 2], second))
    }

    /// Makes each chunk of the result in both chunks, and then takes one from each. An interleaving
    /// and its other half thus share their first step.
    fn then_chunks(&self, b: &mut Builder) -> Option<VirtReg> {
        let (low, high) = self.mask.split_at(self.mask.len() / 2);
        let (chunks, chunk) = ([self.chunk_of(low)?, self.chunk_of(high)?], self.chunk_lanes());
        let made = [low, high].map(|run| {
            let within = |at: i32| {
                run.iter()
                    .map(move |&from| if from < 0 { -1 } else { from & !chunk | (at * chunk) })
            };
            self.again(b, self.sources, within(0).chain(within(1)))
        });
        let taken = [0, 1].map(|at| chunks[at].map_or(-1, |chunk| (at * 2 + chunk) as i32));
        Some(self.again(b, made, narrowed(&taken, 2)))
    }
}
