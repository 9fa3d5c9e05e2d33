//! Vectors whose number of lanes, or of lanes in use, is only known at run time.

use lanewright_mir::opcode::*;
use lanewright_mir::{MemAccess, MemFlags, Opcode, Operand, SlotKind, Type, VirtReg};
use lanewright_support::{ByteSize, ElementCount};

use super::{Builder, Operands, Results};

/// The lanes that an operation works on: those below a length whose bit in a mask is set.
#[derive(Clone, Copy)]
pub struct Active {
    pub mask: VirtReg,
    pub length: VirtReg,
}

impl Builder<'_> {
    /// The length that stands for all lanes, however many there are.
    pub fn whole_length(&mut self) -> VirtReg {
        self.index(-1)
    }

    pub fn is_whole_length(&self, length: VirtReg) -> bool {
        self.uniform_value(length) == Some(-1)
    }

    /// The lanes of `mask` that are set, with no limit.
    pub fn lanes_under(&mut self, mask: VirtReg) -> Active {
        Active { mask, length: self.whole_length() }
    }

    pub fn all_lanes(&mut self, ty: Type) -> Active {
        let mask = self.constant(ty.with_element(Type::I1), -1);
        self.lanes_under(mask)
    }

    /// `G_LANE_MASK` for the lanes of `ty`.
    pub fn lane_mask(&mut self, ty: Type, base: VirtReg, end: VirtReg) -> VirtReg {
        self.value(G_LANE_MASK, ty.with_element(Type::I1), [base.into(), end.into()])
    }

    /// `count` as an index.
    pub fn lane_count(&mut self, count: ElementCount) -> VirtReg {
        match count.fixed() {
            Some(count) => self.index(count.into()),
            None => self.value(G_VSCALE_TIMES, self.index_type(), [Operand::imm(count.min as i32)]),
        }
    }

    /// `length` as a true number of lanes, for a vector that has `count`.
    pub fn counted(&mut self, length: VirtReg, count: ElementCount) -> VirtReg {
        if self.is_whole_length(length) { self.lane_count(count) } else { length }
    }

    /// The address of lane `index` of a vector of `ty` at `base`.
    pub fn lane_address(&mut self, base: VirtReg, ty: Type, index: VirtReg) -> VirtReg {
        let offset = self.shl(index, (ty.lane_bits() / 8).ilog2());
        self.ptr_add(base, offset)
    }

    /// Room on the stack for a vector of `ty` and `extra` bytes, and an access to the vector.
    pub fn vector_temporary(&mut self, ty: Type, extra: ByteSize) -> (VirtReg, MemAccess) {
        let align = ty.element().natural_align();
        let address = self.stack_object(SlotKind::Local, ty.store_size() + extra, align);
        (address, MemAccess { flags: MemFlags::PRIVATE, ..MemAccess::new(ty, align) })
    }

    /// Like [`vector_temporary`](Self::vector_temporary), with `vector` stored in it.
    pub fn spill_vector(&mut self, vector: VirtReg, extra: ByteSize) -> (VirtReg, MemAccess) {
        let (address, memory) = self.vector_temporary(self.type_of(vector), extra);
        self.store(vector, address, memory);
        (address, memory)
    }

    /// Appends one of the accesses from `G_VP_LOAD` on, for vectors of `ty`, and returns what it
    /// loads. `inputs` are its operands up to the mask.
    pub fn access_lanes(
        &mut self,
        opcode: Opcode,
        ty: Type,
        inputs: &[VirtReg],
        active: Active,
        memory: MemAccess,
    ) -> Results {
        let count = opcode.shape().find('=').expect("a regular shape");
        let results: Results = (0..count).map(|_| self.register(ty)).collect();
        let mut operands: Operands = results.iter().map(|&result| Operand::def(result)).collect();
        operands.extend(inputs.iter().chain(&[active.mask, active.length]).map(|&x| x.into()));
        self.emit(opcode, &operands);
        self.accessing(MemAccess { ty: ty.element(), ..memory });
        results
    }

    pub fn merge_lanes(&mut self, active: Active, on: VirtReg, off: VirtReg) -> VirtReg {
        let operands = [on, off, active.mask, active.length].map(Operand::from);
        self.value(G_VP_MERGE, self.type_of(on), operands)
    }

    pub fn reduce_lanes(
        &mut self,
        opcode: Opcode,
        [start, vector]: [VirtReg; 2],
        active: Active,
    ) -> VirtReg {
        let operands = [start, vector, active.mask, active.length].map(Operand::from);
        self.value(opcode, self.type_of(start), operands)
    }

    /// `G_COUNT_ACTIVE` or `G_FIRST_ACTIVE`.
    pub fn inspect_lanes(&mut self, opcode: Opcode, active: Active) -> VirtReg {
        self.value(opcode, self.index_type(), [active.mask.into(), active.length.into()])
    }

    pub fn slide_down(&mut self, vector: VirtReg, distance: VirtReg) -> VirtReg {
        if self.uniform_value(distance) == Some(0) {
            return vector;
        }
        self.value(G_SLIDE_DOWN, self.type_of(vector), [vector.into(), distance.into()])
    }

    /// `vector` with the first lanes of `part` in its lanes from `start` up to `end`.
    pub fn slide_up(
        &mut self,
        vector: VirtReg,
        part: VirtReg,
        [start, end]: [VirtReg; 2],
    ) -> VirtReg {
        let ty = self.type_of(vector);
        let part = self.resize(ty.count(), part);
        self.value(G_SLIDE_UP, ty, [vector, part, start, end].map(Operand::from))
    }

    /// `G_MERGE_VALUES` into a vector of `ty`, as a slide.
    pub fn join_by_slide(&mut self, ty: Type, [low, high]: [VirtReg; 2]) -> VirtReg {
        let span = [self.lane_count(ty.count().halved()), self.whole_length()];
        let low = self.resize(ty.count(), low);
        self.slide_up(low, high, span)
    }

    /// `G_UNMERGE_VALUES` of a vector, as a slide.
    pub fn split_by_slide(&mut self, vector: VirtReg) -> [VirtReg; 2] {
        let half = self.type_of(vector).count().halved();
        let distance = self.lane_count(half);
        [vector, self.slide_down(vector, distance)].map(|whole| self.resize(half, whole))
    }
}
