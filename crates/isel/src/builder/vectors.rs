//! Putting vectors and wide integers together and taking them apart.

use lanewright_mir::opcode::*;
use lanewright_mir::{Operand, Type, VirtReg};
use lanewright_support::ElementCount;
use smallvec::{SmallVec, smallvec};

use super::{Builder, Operands};

impl Builder<'_> {
    /// Whether `register` floats and is no address, so that it can be a lane of a constant.
    pub fn is_literal(&self, register: VirtReg) -> bool {
        self.floats(register)
            && !matches!(self.function.definition(register).0, G_FRAME_INDEX | G_GLOBAL_VALUE)
    }

    pub fn splat(&mut self, ty: Type, scalar: VirtReg) -> VirtReg {
        if self.is_literal(scalar) {
            self.floating(G_SPLAT_VECTOR, ty, &mut [Operand::NONE, scalar.into()])
        } else {
            self.value(G_SPLAT_VECTOR, ty, [scalar.into()])
        }
    }

    /// The scalar in every lane of `vector`, if that is a splat.
    #[inline]
    pub fn splat_source(&self, vector: VirtReg) -> Option<VirtReg> {
        match self.function.definition(vector) {
            (G_SPLAT_VECTOR, &[_, scalar]) => Some(scalar.virt()),
            _ => None,
        }
    }

    pub fn build_vector(&mut self, lanes: &[VirtReg]) -> VirtReg {
        let ty = self.type_of(lanes[0]).times(lanes.len() as u32);
        let mut operands: Operands = smallvec![Operand::NONE];
        operands.extend(lanes.iter().map(|&lane| Operand::from(lane)));
        if !lanes.iter().all(|&lane| self.is_literal(lane)) {
            let result = self.register(ty);
            operands[0] = Operand::def(result);
            self.emit(G_BUILD_VECTOR, &operands);
            return result;
        }
        let value = |lane| self.function.constant_value(lane);
        let same = |&lane: &VirtReg| {
            lane == lanes[0] || value(lane).is_some() && value(lane) == value(lanes[0])
        };
        if lanes.iter().all(same) {
            return if self.is_undefined(lanes[0]) {
                self.undefined(ty)
            } else {
                self.splat(ty, lanes[0])
            };
        }
        self.floating(G_BUILD_VECTOR, ty, &mut operands)
    }

    /// A fixed vector of `count` lanes that `lane` makes.
    pub fn build_lanes(
        &mut self,
        count: u32,
        mut lane: impl FnMut(&mut Self, u32) -> VirtReg,
    ) -> VirtReg {
        let lanes: SmallVec<[VirtReg; 16]> = (0..count).map(|index| lane(self, index)).collect();
        self.build_vector(&lanes)
    }

    /// The register that a vector was built from, for one of its lanes. A scalar is its own lane.
    pub fn known_lane(&self, vector: VirtReg, lane: u32) -> Option<VirtReg> {
        match self.function.definition(vector) {
            _ if !self.type_of(vector).is_vector() => Some(vector),
            (G_SPLAT_VECTOR, operands) => Some(operands[1].virt()),
            (G_BUILD_VECTOR, operands) => Some(operands.get(1 + lane as usize)?.virt()),
            _ => None,
        }
    }

    pub fn extract(&mut self, vector: VirtReg, lane: u32) -> VirtReg {
        let (ty, index) = (self.type_of(vector).element(), self.index(lane.into()));
        self.value(G_EXTRACT_VECTOR_ELT, ty, [vector.into(), index.into()])
    }

    pub fn insert(&mut self, vector: VirtReg, element: VirtReg, lane: u32) -> VirtReg {
        let (ty, index) = (self.type_of(vector), self.index(lane.into()));
        self.value(G_INSERT_VECTOR_ELT, ty, [vector.into(), element.into(), index.into()])
    }

    /// A vector of `ty` whose first lane is `element`; the others are undefined.
    pub fn first_lane(&mut self, ty: Type, element: VirtReg) -> VirtReg {
        let undefined = self.undefined(ty);
        self.insert(undefined, element, 0)
    }

    pub fn shuffle(
        &mut self,
        first: VirtReg,
        second: VirtReg,
        mask: impl IntoIterator<Item = i32>,
    ) -> VirtReg {
        let mut operands: Operands = smallvec![Operand::NONE, first.into(), second.into()];
        operands.extend(mask.into_iter().map(Operand::imm));
        let result = self.register(self.type_of(first).element().times(operands.len() as u32 - 3));
        operands[0] = Operand::def(result);
        self.emit(G_SHUFFLE_VECTOR, &operands);
        result
    }

    /// A shuffle of one vector.
    pub fn permute(&mut self, vector: VirtReg, mask: impl IntoIterator<Item = i32>) -> VirtReg {
        let undefined = self.undefined(self.type_of(vector));
        self.shuffle(vector, undefined, mask)
    }

    /// The first `count` lanes of `vector`; lanes that it lacks are undefined.
    pub fn resize(&mut self, count: ElementCount, vector: VirtReg) -> VirtReg {
        self.cast(G_RESIZE_VECTOR, self.type_of(vector).with_count(count), vector)
    }

    /// An integer or a vector from its halves.
    pub fn merge(&mut self, low: VirtReg, high: VirtReg) -> VirtReg {
        let half = self.type_of(low);
        let ty = match half.is_vector() {
            true => half.with_count(half.count().with_min(half.count().min * 2)),
            false => Type::int(half.lane_bits() * 2),
        };
        self.value(G_MERGE_VALUES, ty, [low.into(), high.into()])
    }

    /// An integer or a vector from its parts, lowest first, whose number is a power of two.
    pub fn merge_all(&mut self, mut parts: Vec<VirtReg>) -> VirtReg {
        while parts.len() > 1 {
            parts = parts.chunks(2).map(|pair| self.merge(pair[0], pair[1])).collect();
        }
        parts[0]
    }

    /// The halves of an integer or a vector, the low one first.
    pub fn unmerge(&mut self, value: VirtReg) -> [VirtReg; 2] {
        let half = self.type_of(value).halved();
        let [low, high] = [half; 2].map(|ty| self.register(ty));
        self.emit(G_UNMERGE_VALUES, &[Operand::def(low), Operand::def(high), value.into()]);
        [low, high]
    }
}
