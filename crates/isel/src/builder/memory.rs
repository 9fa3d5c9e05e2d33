//! Addresses, loads and stores, and the sequences that are made of them.

use lanewright_mir::opcode::*;
use lanewright_mir::{
    AtomicOrdering, FunctionFlags, MemAccess, MemFlags, Operand, SlotKind, Symbol, Type, VirtReg,
};
use lanewright_support::Align;
use smallvec::SmallVec;

use super::Builder;
use crate::Result;

/// The most loads or stores that replace a call to `memcpy`, `memmove` or `memset`.
const MAX_INLINE_ACCESSES: usize = 8;

impl Builder<'_> {
    /// `base` plus `offset` bytes. The address of a slot or a symbol still floats afterwards.
    #[inline]
    pub fn offset(&mut self, base: VirtReg, offset: i64) -> VirtReg {
        if offset == 0 {
            return base;
        }
        if self.floats(base) {
            match self.function.definition(base) {
                (G_FRAME_INDEX, &[_, slot, before]) => {
                    // Half the range is left for the slot's own distance from its base register.
                    let total = offset.wrapping_add(before.small_imm().into());
                    if total.unsigned_abs() < 1 << 30 {
                        return self.slot_address(slot.slot(), total as i32);
                    }
                }
                (G_GLOBAL_VALUE, &[_, symbol]) => {
                    let symbol = self.function.symbols[symbol.symbol()];
                    let offset = symbol.offset.wrapping_add(offset);
                    return self.symbol_address(Symbol { offset, ..symbol });
                }
                _ => {}
            }
        }
        let offset = self.constant(self.type_of(base).as_int(), offset);
        self.ptr_add(base, offset)
    }

    #[inline]
    pub fn ptr_add(&mut self, base: VirtReg, offset: VirtReg) -> VirtReg {
        self.value(G_PTR_ADD, self.type_of(base), [base.into(), offset.into()])
    }

    #[inline]
    pub fn load(&mut self, address: VirtReg, memory: MemAccess) -> VirtReg {
        let value = self.value(G_LOAD, memory.ty, [address.into()]);
        self.accessing(memory);
        value
    }

    #[inline]
    pub fn store(&mut self, value: VirtReg, address: VirtReg, memory: MemAccess) {
        self.emit_inline(G_STORE, &[value.into(), address.into()]);
        self.accessing(memory);
    }

    /// Loads the part of `whole` that has type `ty` and starts `offset` bytes in.
    pub fn load_part(&mut self, ty: Type, base: VirtReg, offset: i64, whole: MemAccess) -> VirtReg {
        let address = self.offset(base, offset);
        self.load(address, whole.part(ty, offset))
    }

    pub fn store_part(&mut self, value: VirtReg, base: VirtReg, offset: i64, whole: MemAccess) {
        let address = self.offset(base, offset);
        self.store(value, address, whole.part(self.type_of(value), offset));
    }

    /// A new place on the stack for a value of `ty`: its address, and an access to all of it.
    pub fn temporary(&mut self, ty: Type) -> (VirtReg, MemAccess) {
        let align = ty.natural_align().min(self.context.target.stack_align());
        let address = self.stack_object(SlotKind::Local, ty.store_size(), align);
        (address, MemAccess { flags: MemFlags::PRIVATE, ..MemAccess::new(ty, align) })
    }

    /// Like [`temporary`](Self::temporary), with `value` stored in it.
    pub fn spill(&mut self, value: VirtReg) -> (VirtReg, MemAccess) {
        let (address, memory) = self.temporary(self.type_of(value));
        self.store(value, address, memory);
        (address, memory)
    }

    /// The types and offsets that cover `size` bytes, each as wide as it can be.
    pub(crate) fn chunks(
        &self,
        size: u64,
        align: Align,
    ) -> impl Iterator<Item = (Type, i64)> + use<> {
        let mut word = u64::from(self.context.machine.pointer_bits / 8);
        if self.context.legality.strict_alignment {
            word = word.min(align.bytes());
        }
        // Longer vectors than these are slow to wake up on some processors.
        let is_allowed = !self.function.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT);
        let vectors = [32, 16].map(|bytes| {
            Some(Type::I8.times(bytes)).filter(|&ty| is_allowed && self.context.legality.holds(ty))
        });
        let mut offset = 0;
        std::iter::from_fn(move || {
            let rest = size - offset;
            let ty = match vectors.into_iter().flatten().find(|ty| rest >= ty.count().min.into()) {
                Some(ty) => ty,
                None => Type::int(8 << rest.min(word).checked_ilog2()?),
            };
            let start = offset;
            offset += u64::from(ty.min_bits() / 8);
            Some((ty, start as i64))
        })
    }

    /// Whether copying or filling `size` bytes is better done in place than by a call.
    pub(crate) fn is_short(&self, size: u64, align: Align) -> bool {
        self.chunks(size, align).nth(MAX_INLINE_ACCESSES).is_none()
    }

    /// Copies with loads and stores. A short copy loads everything first, so it may overlap.
    pub(crate) fn copy_inline(
        &mut self,
        (to, writing): (VirtReg, MemAccess),
        (from, reading): (VirtReg, MemAccess),
        size: u64,
    ) {
        let mut chunks = self.chunks(size, writing.align.min(reading.align)).peekable();
        while chunks.peek().is_some() {
            let batch = chunks.by_ref().take(MAX_INLINE_ACCESSES);
            let values: SmallVec<[_; MAX_INLINE_ACCESSES]> =
                batch.map(|(ty, at)| (self.load_part(ty, from, at, reading), at)).collect();
            for (value, at) in values {
                self.store_part(value, to, at, writing);
            }
        }
    }

    /// Copies `size` bytes between objects that do not overlap.
    pub fn copy_memory(
        &mut self,
        to: VirtReg,
        from: VirtReg,
        size: u64,
        align: Align,
    ) -> Result<()> {
        if self.is_short(size, align) {
            let memory = MemAccess::new(Type::NONE, align);
            self.copy_inline((to, memory), (from, memory), size);
            return Ok(());
        }
        let size = self.index(size as i64);
        self.runtime_procedure("memcpy", &[to, from, size])
    }

    /// Sets `size` bytes to `byte` with stores.
    pub(crate) fn fill_inline(&mut self, to: VirtReg, memory: MemAccess, byte: VirtReg, size: u64) {
        let mut pattern = byte;
        for (ty, at) in self.chunks(size, memory.align) {
            if self.type_of(pattern) != ty {
                pattern = if ty.is_vector() {
                    self.splat(ty, byte)
                } else {
                    let wide = self.zext(ty, byte);
                    self.mul(wide, 0x0101_0101_0101_0101_i64)
                };
            }
            self.store_part(pattern, to, at, memory);
        }
    }

    /// The old value, and whether it was `expected` and so was replaced.
    pub fn compare_exchange(
        &mut self,
        address: VirtReg,
        [expected, new]: [VirtReg; 2],
        memory: MemAccess,
    ) -> [VirtReg; 2] {
        let results = [memory.ty, Type::I1].map(|ty| self.register(ty));
        let [old, replaced] = results.map(Operand::def);
        self.emit(G_ATOMIC_CMPXCHG, &[old, replaced, address.into(), expected.into(), new.into()]);
        self.accessing(memory);
        results
    }

    /// Repeats `attempt`, which gets a guess at the value in memory and says whether its
    /// compare-and-exchange succeeded. Returns the guess that was right.
    pub(crate) fn until_exchanged(
        &mut self,
        address: VirtReg,
        memory: MemAccess,
        attempt: impl FnOnce(&mut Self, VirtReg) -> Result<VirtReg>,
    ) -> Result<VirtReg> {
        let [again, done] = self.new_blocks();
        self.fall_into(again);
        // A torn guess only costs another round, so this load need not be atomic.
        let flags = memory.flags | MemFlags::VOLATILE;
        let old =
            self.load(address, MemAccess { ordering: AtomicOrdering::NotAtomic, flags, ..memory });
        let exchanged = attempt(self, old)?;
        self.branch_if(exchanged, done, again);
        self.begin(done);
        Ok(old)
    }
}
