//! Dynamic allocation as arithmetic on the stack pointer.

use lanewright_mir::opcode::{G_FREEZE, G_STACKRESTORE, G_STACKSAVE};
use lanewright_mir::{IntPredicate, MemAccess, MemFlags, SlotKind, Type, VirtReg};
use lanewright_support::Align;

use crate::{Builder, Op};

pub(super) fn allocate(b: &mut Builder, op: &Op) -> VirtReg {
    let align =
        Align::from_log2(op.operands[2].small_imm() as u8).max(b.function.frame.outgoing_align);
    let top = stack_pointer(b);
    let bottom = b.sub(top, op.inputs[0]);
    let bottom = b.and(bottom, -(align.bytes() as i64));
    if let Some(interval) = b.function.frame.probe_interval {
        // The intervals count from here, and a small frame's prologue may not have touched it.
        touch(b, top);
        let [test, descend, done] = b.new_blocks();
        b.fall_into(test);
        let reached = stack_pointer(b);
        let next = b.sub(reached, interval);
        let above = b.icmp(IntPredicate::Ugt, next, bottom);
        b.branch_if(above, descend, done);
        b.begin(descend);
        move_stack_pointer(b, next);
        b.jump(test);
        b.begin(done);
    }
    move_stack_pointer(b, bottom);
    // The area's address follows the stack pointer, so it is fixed here rather than left floating.
    let start = b.frame_area(SlotKind::Dynamic);
    b.unary(G_FREEZE, start)
}

fn stack_pointer(b: &mut Builder) -> VirtReg {
    let pointer = b.value(G_STACKSAVE, b.pointer_type(), []);
    b.as_int(pointer)
}

/// With probes, also touches the new top, so that a guard page is hit rather than jumped over.
fn move_stack_pointer(b: &mut Builder, to: VirtReg) {
    let to = b.bitcast(b.pointer_type(), to);
    b.emit(G_STACKRESTORE, &[to.into()]);
    if b.function.frame.probe_interval.is_some() {
        touch(b, to);
    }
}

fn touch(b: &mut Builder, address: VirtReg) {
    let at = b.bitcast(b.pointer_type(), address);
    b.load(at, MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::new(Type::I8, Align::ONE) });
}
