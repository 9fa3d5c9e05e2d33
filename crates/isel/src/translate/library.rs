//! Functions of the C library whose usual case is quicker in place.

use lanewright_ir::{self as ir, CallingConv, Inst, TailKind, Value};
use lanewright_mir::opcode::{G_FSQRT, G_PHI};
use lanewright_mir::{BlockFlags, FloatPredicate, IntPredicate, MemAccess, Type, VirtReg};
use lanewright_support::Align;

use super::Translation;
use crate::Result;

/// The most words that take the place of a call of `bcmp`.
const MOST_COMPARED: u64 = 4;

impl Translation<'_, '_> {
    /// Says whether it has translated the call.
    pub(super) fn library_call(
        &mut self,
        inst: &Inst,
        call: &ir::Call,
        callee: &ir::Global,
    ) -> Result<bool> {
        if !callee.is_declaration()
            || call.conv != CallingConv::C
            || call.tail == TailKind::MustTail
            || inst.result.some().is_none()
        {
            return Ok(false);
        }
        let result = match (&callee.name[..], self.ir.operands(call.args)) {
            (b"sqrt" | b"sqrtf" | b"bcmp", _) if !self.may_replace(callee) => None,
            (b"sqrt", &[x]) => self.square_root("sqrt", Type::F64, inst, x)?,
            (b"sqrtf", &[x]) => self.square_root("sqrtf", Type::F32, inst, x)?,
            (b"bcmp", &[x, y, size]) => self.difference(inst, [x, y], size)?,
            _ => None,
        };
        Ok(result.inspect(|&result| self.tables.locals[inst.result] = result).is_some())
    }

    /// Whether the caller's attributes let `callee` be taken for the library's function.
    fn may_replace(&self, callee: &ir::Global) -> bool {
        let attributes = self.ir.attributes();
        let mut strings = attributes.strings(attributes.function(self.ir.function().attrs).strings);
        !strings.any(|(key, _)| {
            key == "no-builtins"
                || key.strip_prefix("no-builtin-").is_some_and(|it| *it.as_bytes() == *callee.name)
        })
    }

    fn has_type(&mut self, value: Value, ty: Type) -> bool {
        let own = self.ir.type_of(value);
        !self.ir.types().has_leaves(own) && self.ty(own).ok() == Some(ty)
    }

    /// Only a negative number needs the call, which sets `errno`.
    fn square_root(
        &mut self,
        name: &str,
        ty: Type,
        inst: &Inst,
        argument: Value,
    ) -> Result<Option<VirtReg>> {
        if ![argument, Value::local(inst.result)].into_iter().all(|it| self.has_type(it, ty))
            || !self.b.context.legality.supports(G_FSQRT, ty)
        {
            return Ok(None);
        }
        let (value, b) = (self.value(argument)?, &mut self.b);
        let (root, zero, here) = (b.unary(G_FSQRT, value), b.constant(ty, 0), b.current_block());
        let (is_negative, [slow, done]) =
            (b.fcmp(FloatPredicate::Olt, value, zero), b.new_blocks());
        b.branch_if(is_negative, slow, done);
        b.begin(slow);
        b.function.block_mut(slow).flags |= BlockFlags::COLD;
        let called = b.runtime_function(name, ty, &[value])?;
        b.fall_into(done);
        Ok(Some(b.value(G_PHI, ty, [root.into(), here.into(), called.into(), slow.into()])))
    }

    /// Compares a few bytes as words, of which the last may overlap the one before it.
    fn difference(
        &mut self,
        inst: &Inst,
        operands: [Value; 2],
        size: Value,
    ) -> Result<Option<VirtReg>> {
        let (pointer, word) =
            (self.b.pointer_type(), u64::from(self.b.context.machine.pointer_bits / 8));
        let Some(size) = self.ir.int(size).filter(|size| (1..=MOST_COMPARED * word).contains(size))
        else {
            return Ok(None);
        };
        if self.b.context.legality.strict_alignment
            || !self.has_type(Value::local(inst.result), Type::I32)
            || !operands.into_iter().all(|it| self.has_type(it, pointer) && self.space_of(it) == 0)
        {
            return Ok(None);
        }
        let (addresses, step): ([_; 2], u64) =
            (self.values(&operands)?, 1 << size.min(word).ilog2());
        let (b, ty) = (&mut self.b, Type::int(8 * step as u32));
        let mut differing = b.constant(ty, 0);
        for start in (0..size).step_by(step as usize).map(|start| start.min(size - step) as i64) {
            let [x, y] =
                addresses.map(|it| b.load_part(ty, it, start, MemAccess::new(ty, Align::ONE)));
            let bits = b.xor(x, y);
            differing = if start == 0 { bits } else { b.or(differing, bits) };
        }
        let differs = b.icmp(IntPredicate::Ne, differing, 0);
        Ok(Some(b.zext(Type::I32, differs)))
    }
}
