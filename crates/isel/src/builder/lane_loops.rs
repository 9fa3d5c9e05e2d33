//! Loops over the lanes of scalable vectors: the last resort, as scalarizing is for fixed ones.
//!
//! The vectors and the counter are on the stack, so a body may make calls and blocks of its own.

use lanewright_mir::{IntPredicate, MemAccess, Opcode, Type, VirtReg};
use lanewright_support::ByteSize;
use smallvec::SmallVec;

use super::{Active, Builder, Results};
use crate::Result;

/// `ty` with lanes that have addresses of their own.
pub(crate) fn addressable(ty: Type) -> Type {
    match ty.is_int() {
        true => ty.with_element(Type::int(ty.lane_bits().next_power_of_two().max(8))),
        false => ty,
    }
}

/// A vector on the stack, in [`addressable`] lanes.
#[derive(Clone, Copy)]
pub struct LaneArray {
    ty: Type,
    base: VirtReg,
    memory: MemAccess,
}

impl LaneArray {
    /// Room for a vector of `ty`.
    pub fn new(b: &mut Builder, ty: Type) -> Self {
        let (base, memory) = b.vector_temporary(addressable(ty), ByteSize::ZERO);
        Self { ty, base, memory }
    }

    pub fn of(b: &mut Builder, vector: VirtReg) -> Self {
        let array = Self::new(b, b.type_of(vector));
        let wide = b.anyext(array.memory.ty, vector);
        b.store(wide, array.base, array.memory);
        array
    }

    pub fn get(self, b: &mut Builder, index: VirtReg) -> VirtReg {
        let address = b.lane_address(self.base, self.memory.ty, index);
        let lane = b.load_part(self.memory.ty.element(), address, 0, self.memory);
        b.trunc(self.ty.element(), lane)
    }

    pub fn set(self, b: &mut Builder, index: VirtReg, lane: VirtReg) {
        let address = b.lane_address(self.base, self.memory.ty, index);
        let lane = b.anyext(self.memory.ty.element(), lane);
        b.store_part(lane, address, 0, self.memory);
    }

    pub fn whole(self, b: &mut Builder) -> VirtReg {
        let wide = b.load(self.base, self.memory);
        b.trunc(self.ty, wide)
    }
}

impl Builder<'_> {
    /// Runs `body` for each index below `count`, which may be zero.
    pub fn for_each_index(
        &mut self,
        count: VirtReg,
        body: impl FnOnce(&mut Self, VirtReg) -> Result<()>,
    ) -> Result<()> {
        let zero = self.index(0);
        let (counter, memory) = self.spill(zero);
        let [test, again, done] = self.new_blocks();
        self.fall_into(test);
        let index = self.load(counter, memory);
        let more = self.icmp(IntPredicate::Ult, index, count);
        self.branch_if(more, again, done);
        self.begin(again);
        let next = self.add(index, 1);
        self.store(next, counter, memory);
        body(self, index)?;
        self.jump(test);
        self.begin(done);
        Ok(())
    }

    /// The vectors of the types `results` whose lanes `body` computes from those of `inputs`. An
    /// input that is a scalar is passed as it is.
    pub(crate) fn map_lanes(
        &mut self,
        inputs: &[VirtReg],
        results: &[Type],
        body: impl FnOnce(&mut Self, &[VirtReg]) -> Result<Results>,
    ) -> Result<Results> {
        let spill = |&x: &VirtReg| self.type_of(x).is_vector().then(|| LaneArray::of(self, x));
        let sources: SmallVec<[_; 4]> = inputs.iter().map(spill).collect();
        let arrays: SmallVec<[_; 2]> = results.iter().map(|&ty| LaneArray::new(self, ty)).collect();
        let count = self.lane_count(results[0].count());
        self.for_each_index(count, |b, index| {
            let lane = |(&input, source): (&VirtReg, Option<LaneArray>)| {
                source.map_or(input, |source| source.get(b, index))
            };
            let lanes: SmallVec<[VirtReg; 4]> = inputs.iter().zip(sources).map(lane).collect();
            for (array, lane) in arrays.iter().zip(body(b, &lanes)?) {
                array.set(b, index, lane);
            }
            Ok(())
        })?;
        Ok(arrays.into_iter().map(|array| array.whole(self)).collect())
    }

    /// Combines `start` with each active lane of `vector` in turn, by the operation `step`.
    pub(crate) fn reduce_in_a_loop(
        &mut self,
        step: Opcode,
        [start, vector]: [VirtReg; 2],
        active: Active,
    ) -> Result<VirtReg> {
        let lanes = LaneArray::of(self, vector);
        self.fold_active_lanes(start, active, |b, total, index| {
            let lane = lanes.get(b, index);
            b.binary(step, total, lane)
        })
    }

    /// Carries a scalar from `start` through `step`, for each lane that is `active`, in order.
    pub fn fold_active_lanes(
        &mut self,
        start: VirtReg,
        active: Active,
        step: impl FnOnce(&mut Self, VirtReg, VirtReg) -> VirtReg,
    ) -> Result<VirtReg> {
        let (carried, memory) = self.spill(start);
        let count = self.counted(active.length, self.type_of(active.mask).count());
        let is_partial = self.uniform_value(active.mask) != Some(-1);
        let mask = is_partial.then(|| LaneArray::of(self, active.mask));
        self.for_each_index(count, |b, index| {
            let advance = |b: &mut Self| {
                let before = b.load(carried, memory);
                let after = step(b, before, index);
                b.store(after, carried, memory);
            };
            match mask.map(|mask| mask.get(b, index)) {
                Some(is_on) => b.when(is_on, advance),
                None => advance(b),
            }
            Ok(())
        })?;
        Ok(self.load(carried, memory))
    }
}
