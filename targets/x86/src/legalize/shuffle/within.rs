//! Shuffles in which no lane leaves its chunk of 128 bits.

use lanewright_isel::Builder;
use lanewright_isel::legalize::shuffle::{Mask, narrowed, repeated};
use lanewright_mir::{Operand, VirtReg};

use super::{Shuffle, selector};
use crate::feature::{AVX, SSE4_1, SSSE3};
use crate::inst::*;
use crate::legalize::{I8, I16, I32, filling};

impl Shuffle {
    pub(super) fn chunk_lanes(&self) -> i32 {
        128 / self.lane_bits() as i32
    }

    pub(super) fn stays_in_chunks(&self) -> bool {
        self.moves()
            .all(|(from, to)| from % self.count() / self.chunk_lanes() == to / self.chunk_lanes())
    }

    /// The mask of one chunk, if all chunks do the same.
    pub(super) fn repeated(&self) -> Option<Mask> {
        repeated(&self.mask, self.chunk_lanes() as usize)
    }

    /// The sources in the order for which `wanted` gives each lane of a chunk's `mask`.
    fn matching(&self, mask: &[i32], wanted: impl Fn(i32) -> i32) -> Option<[Operand; 2]> {
        let count = mask.len() as i32;
        let period = if self.is_unary() { count } else { count * 2 };
        let fits = |&turn: &i32| {
            mask.iter()
                .zip(0..)
                .all(|(&from, to)| from < 0 || from == (wanted(to) + turn * count) % period)
        };
        let turn = (0..2).find(fits)? as usize;
        Some([self.sources[turn].into(), self.sources[1 - turn].into()])
    }

    pub(super) fn one_instruction(&self, b: &mut Builder) -> Option<VirtReg> {
        let mask = self.repeated()?;
        let (count, integers) = (mask.len() as i32, self.has_integers(b));
        let as_floats = self.ty.is_float() || !integers;
        let source = Operand::from(self.sources[0]);
        let doublewords = (count <= 4).then(|| narrowed(&mask, 4 / count));
        match doublewords {
            Some(lanes) if self.is_unary() => {
                let row = if as_floats && b.has(AVX) { VPERMILPSRRI_X } else { PSHUFDRRI };
                return Some(self.emit(b, row, [source, selector(lanes)]));
            }
            None if !integers => return None,
            _ => {}
        }
        let interleaves = match (count, as_floats) {
            (16, _) => [PUNPCKLBWRR, PUNPCKHBWRR],
            (8, _) => [PUNPCKLWDRR, PUNPCKHWDRR],
            (4, false) => [PUNPCKLDQRR, PUNPCKHDQRR],
            (4, true) => [UNPCKLPSRR, UNPCKHPSRR],
            (_, false) => [PUNPCKLQDQRR, PUNPCKHQDQRR],
            (_, true) => [UNPCKLPDRR, UNPCKHPDRR],
        };
        for (row, start) in interleaves.into_iter().zip([0, count / 2]) {
            if let Some(sources) = self.matching(&mask, |to| start + to / 2 + to % 2 * count) {
                return Some(self.emit(b, row, sources));
            }
        }
        if let Some(lanes) = doublewords.filter(|lanes| lanes.chunks(2).all(is_from_one_source)) {
            return Some(self.by_shufps(b, &lanes));
        }
        integers.then(|| self.slide(b, &mask).or_else(|| self.half_of_words(b, &mask)))?
    }

    /// All lanes move by one distance.
    fn slide(&self, b: &mut Builder, mask: &[i32]) -> Option<VirtReg> {
        let (count, lane_bytes) = (mask.len() as i32, self.lane_bits() as i32 / 8);
        let (from, to) = mask.iter().zip(0..).find(|&(&from, _)| from >= 0)?;
        if self.is_unary()
            && mask.iter().zip(0..).all(|(&lane, at)| lane < 0 || lane - at == from - to)
        {
            let row = if *from > to { PSRLDQRI } else { PSLLDQRI };
            return Some(self.emit(
                b,
                row,
                [self.sources[0].into(), Operand::imm((from - to).abs() * lane_bytes)],
            ));
        }
        let distance = (from - to).rem_euclid(count);
        let ([low, high], bytes) =
            (self.matching(mask, |to| to + distance)?, distance * lane_bytes);
        if b.has(SSSE3) {
            return Some(self.emit(b, PALIGNRRRI, [high, low, Operand::imm(bytes)]));
        }
        let low = self.emit(b, PSRLDQRI, [low, Operand::imm(bytes)]);
        let high = self.emit(b, PSLLDQRI, [high, Operand::imm(16 - bytes)]);
        Some(self.emit(b, PORRR, [low.into(), high.into()]))
    }

    /// Words that move within one half of a chunk, while the other half stays.
    fn half_of_words(&self, b: &mut Builder, mask: &[i32]) -> Option<VirtReg> {
        let moves = || mask.iter().zip(0..).filter(|&(&from, to)| from >= 0 && from != to);
        let half = (0..2).find(|&half| {
            mask.len() == 8 && moves().all(|(&from, to)| from / 4 == half && to / 4 == half)
        })? as usize;
        Some(self.emit(
            b,
            [PSHUFLWRRI, PSHUFHWRRI][half],
            [self.sources[0].into(), selector(mask[half * 4..].iter().copied())],
        ))
    }

    /// `shufps` takes each half of its result from one register, so three do any shuffle.
    fn by_shufps(&self, b: &mut Builder, lanes: &[i32]) -> VirtReg {
        let source = |lane: i32| Operand::from(self.sources[lane.max(0) as usize / 4]);
        let mixed = |b: &mut Builder, [w, x, y, z]: [i32; 4]| {
            self.emit(b, SHUFPSRRI, [source(w.max(x)), source(y.max(z)), selector([w, x, y, z])])
        };
        // With two lanes from each source, one instruction gathers them and another orders them.
        let mut sorted = [0, 1, 2, 3].map(|at| lanes[at]);
        sorted.sort_unstable();
        if !lanes.chunks(2).any(is_from_one_source) {
            let gathered = mixed(b, sorted).into();
            let order = lanes
                .iter()
                .map(|lane| sorted.iter().position(|each| each == lane).unwrap_or(0) as i32);
            return self.emit(b, SHUFPSRRI, [gathered, gathered, selector(order)]);
        }
        let [(low, [w, x]), (high, [y, z])] =
            [0, 2].map(|half| match [lanes[half], lanes[half + 1]] {
                [x, y] if is_from_one_source(&[x, y]) => (source(x.max(y)), [x, y]),
                [x, y] => (mixed(b, [x, x, y, y]).into(), [0, 2]),
            });
        self.emit(b, SHUFPSRRI, [low, high, selector([w, x, y, z])])
    }

    /// The bytes of `source` that the mask takes from it, and zero elsewhere.
    pub(super) fn look_up_bytes(&self, b: &mut Builder, source: i32) -> VirtReg {
        let bytes = narrowed(&self.mask, self.lane_bits() as i32 / 8);
        let count = bytes.len() as i32;
        let control = b.build_lanes(count as u32, |b, to| match bytes[to as usize] {
            from if from >= 0 && from / count == source => b.constant(I8, (from % 16).into()),
            _ => b.constant(I8, -128),
        });
        self.emit(b, PSHUFBRR, [self.sources[source as usize].into(), control.into()])
    }

    pub(super) fn in_several_steps(&self, b: &mut Builder) -> Option<VirtReg> {
        let mask = self.repeated();
        // Without `vpshufb`, a source whose chunks move differently has no simpler steps.
        let needs_integers = self.lane_bits() < 32 || self.is_unary();
        if !self.stays_in_chunks() || needs_integers && !self.has_integers(b) {
            return None;
        } else if let Some(mask) = mask.as_ref().filter(|mask| mask.len() == 4) {
            return Some(self.by_shufps(b, mask));
        } else if self.is_blend() || self.lane_bits() >= 32 {
            return Some(self.permute_and_blend(b));
        } else if let Some(packed) = mask.and_then(|mask| self.pack(b, &mask)) {
            return Some(packed);
        }
        Some(match (b.has(SSSE3), self.is_unary(), self.lane_bits()) {
            (true, ..) => {
                let [x, y] = [0, 1].map(|source| {
                    let bytes = self.look_up_bytes(b, source);
                    b.as_int(bytes)
                });
                let both = b.or(x, y);
                b.bitcast(self.ty, both)
            }
            (_, false, _) => self.permute_and_blend(b),
            (_, _, 16) => self.words(b),
            _ => self.bytes_as_words(b),
        })
    }

    /// The even or the odd lanes of two sources. Packing saturates, so each is first extended.
    fn pack(&self, b: &mut Builder, mask: &[i32]) -> Option<VirtReg> {
        let (odd, sources) =
            (0..2).find_map(|odd| Some((odd == 1, self.matching(mask, |to| to * 2 + odd)?)))?;
        let bits = self.lane_bits();
        let (wide, unsigned) = (
            filling(self.ty, if bits == 8 { I16 } else { I32 }),
            bits == 8 || !odd && b.has(SSE4_1),
        );
        let extended = sources.map(|source| {
            let lanes = b.bitcast(wide, source.virt());
            Operand::from(match (unsigned, odd) {
                (true, true) => b.lshr(lanes, bits),
                (true, false) => b.and(lanes, (1 << bits) - 1),
                (false, _) => {
                    let raised = b.shl(lanes, if odd { 0 } else { 16 });
                    b.ashr(raised, 16)
                }
            })
        });
        let row = match (bits, unsigned) {
            (8, _) => PACKUSWBRR,
            (_, true) => PACKUSDWRR,
            (_, false) => PACKSSDWRR,
        };
        Some(self.emit(b, row, extended))
    }

    /// Any order of one source's words with SSE2: bring each half the two doublewords that it draws
    /// on, then order each half. If it draws on more, do the two halves of the source in turn.
    fn words(&self, b: &mut Builder) -> VirtReg {
        let Some(brought) = self.doublewords_to_bring() else { return self.words_by_halves(b) };
        let gathered = self.again(b, self.sources, brought);
        (0..2).fold(gathered, |words, half| {
            let place = |(&from, to): (&i32, i32)| match brought[half * 2..][..2]
                .iter()
                .position(|&have| from >= 0 && have == from / 2)
            {
                Some(place) if to as usize / 4 == half => (half * 4 + place * 2) as i32 + from % 2,
                _ if to as usize / 4 == half => -1,
                _ => to,
            };
            self.again(b, [words; 2], self.mask.iter().zip(0..).map(place))
        })
    }

    /// For each half of the result, the two doublewords that its words are in. `None` if they are
    /// in more.
    fn doublewords_to_bring(&self) -> Option<[i32; 4]> {
        let mut brought = [-1; 4];
        for (from, to) in self.moves() {
            let (places, wanted) = (&mut brought[to as usize / 4 * 2..][..2], from / 2);
            if !places.contains(&wanted) {
                let own = wanted as usize % 2;
                let place = [own, 1 - own].into_iter().find(|&place| places[place] < 0)?;
                places[place] = wanted;
            }
        }
        Some(brought)
    }

    fn words_by_halves(&self, b: &mut Builder) -> VirtReg {
        let placed = [0, 1].map(|half| {
            let own = |&from: &i32| if from >= 0 && from / 4 == half { from } else { -1 };
            self.again(b, self.sources, self.mask.iter().map(own))
        });
        let blend = |(&from, to): (&i32, i32)| if from < 0 { -1 } else { from / 4 * 8 + to };
        self.again(b, placed, self.mask.iter().zip(0..).map(blend))
    }

    /// Any order of one source's bytes with SSE2: widen them, shuffle words, and pack those.
    fn bytes_as_words(&self, b: &mut Builder) -> VirtReg {
        let zero = b.constant(self.ty, 0);
        let words = [0, 8].map(|start| {
            self.again(b, [self.sources[0], zero], (0..16).map(|to| start + to / 2 + to % 2 * 16))
        });
        let halves = [0, 8].map(|start| {
            Operand::from(self.again(b, words, self.mask[start..][..8].iter().copied()))
        });
        self.emit(b, PACKUSWBRR, halves)
    }
}

/// Whether a pair of doublewords in a chunk's mask draws on one source.
fn is_from_one_source(pair: &[i32]) -> bool {
    pair[0] < 0 || pair[1] < 0 || pair[0] / 4 == pair[1] / 4
}
