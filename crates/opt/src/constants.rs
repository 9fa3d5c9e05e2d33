//! Makes a constant once: before the loops that use it, or for a stretch of a block with no call.
//!
//! The selector makes each constant beside its use. Moving it away costs a register, but little
//! is at stake: where there is none to spare, the allocator makes the constant again.

use lanewright_mir::flow::{Dominators, Loops};
use lanewright_mir::opcode::PHI;
use lanewright_mir::{
    BlockId, Effects, Function, FunctionFlags, InstFlags, InstId, Location, Machine, MemFlags,
    Opcode, Operand, OperandKind, RegClass, SlotKind, SymbolTarget, VirtReg,
};
use lanewright_support::{Align, IdVec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How much rarer the block before a loop must be than the use.
const LEAST_GAIN: f32 = 1.5;
/// The share of a loop's calls after which a constant is taken to be made again.
const CALL_COST: f32 = 0.5;

/// The most instructions of a block that share a constant.
const LONGEST_STRETCH: u32 = 1024;

/// What an instruction computes: its opcode and class, and its operands by value.
#[derive(PartialEq, Eq, Hash)]
struct Key(Opcode, RegClass, SmallVec<[Input; 4]>);

#[derive(PartialEq, Eq, Hash)]
enum Input {
    Written(Operand),
    Number(i64),
    Symbol(u32, u8, i64),
    Data(Vec<u8>, Align, u8, i64),
}

#[derive(Clone, Copy, Default)]
struct Value {
    /// Whether anything reads it in place. Being moved to another register is no better than
    /// being made there.
    is_read: bool,
    /// If it is a constant: the one that stands for it, and that one's block.
    shared: Option<(VirtReg, BlockId)>,
}

struct Pass<'a> {
    machine: &'a Machine,
    loops: Loops,
    dominators: Option<Dominators>,
    /// For each head, how often its loop calls.
    calls: IdVec<BlockId, f32>,
    values: IdVec<VirtReg, Value>,
    /// The constants of the current stretch.
    nearby: FxHashMap<Key, VirtReg>,
    /// Those that have left a loop, by the block that they are in now.
    moved: FxHashMap<(Key, BlockId), VirtReg>,
}

#[inline(never)]
pub fn share_constants(function: &mut Function, machine: &Machine) {
    if function.flags.contains(FunctionFlags::RETURNS_TWICE) {
        return;
    }
    let loops = Loops::new(function);
    let dominators = loops.heads().next().map(|_| Dominators::new(function));
    let (calls, values, nearby, moved) = Default::default();
    let mut pass = Pass { machine, loops, dominators, calls, values, nearby, moved };
    pass.survey(function);
    for position in 0..function.layout.len() {
        let (block, mut length) = (function.layout[position], 0);
        pass.nearby.clear();
        let mut insts = std::mem::take(&mut function.block_mut(block).insts);
        insts.retain(|&inst| {
            length += 1;
            let calls = machine.effects(function.insts[inst].opcode).contains(Effects::CALL);
            if calls || length == LONGEST_STRETCH {
                length = 0;
                pass.nearby.clear();
            }
            pass.stays(function, inst, block)
        });
        function.block_mut(block).insts = insts;
    }
}

impl Pass<'_> {
    fn survey(&mut self, function: &Function) {
        self.calls.reset(function.block_count(), 0.0);
        self.values.reset(function.registers.len(), Value::default());
        let mut inputs = Vec::new();
        for &block in &function.layout {
            for &inst in &function.block(block).insts {
                let (opcode, operands) = (function.insts[inst].opcode, function.operands_of(inst));
                if opcode == PHI {
                    inputs.extend(operands.iter().filter_map(|it| it.as_use()));
                    continue;
                }
                if self.machine.effects(opcode).contains(Effects::CALL) {
                    self.calls[block] += self.loops.frequency(block);
                }
                for operand in
                    operands.iter().filter(|it| it.as_use().is_some() && it.pin().is_none())
                {
                    let is_made_there = || {
                        function.is_rematerializable(
                            function.registers[operand.virt()].def,
                            self.machine,
                        )
                    };
                    self.values[operand.virt()].is_read |=
                        operand.is_plain_use() || !is_made_there();
                }
            }
        }
        for &block in self.loops.order.iter().rev() {
            if let Some(head) = self.loops.around(block).some() {
                self.calls[head] += self.calls[block];
            }
        }
        // Phis are not renamed.
        inputs.into_iter().for_each(|input| self.values[input].is_read = false);
    }

    fn stays(&mut self, function: &mut Function, inst: InstId, block: BlockId) -> bool {
        if function.insts[inst].opcode == PHI {
            return true;
        }
        let mut has_variables = false;
        for operand in function.operands_mut(inst) {
            if let Some(value) = operand.as_use() {
                match self.values[value].shared {
                    Some((shared, _)) => *operand = operand.renamed(shared),
                    None => has_variables = true,
                }
            }
        }
        let Some(key) = (!has_variables).then(|| self.key_of(function, inst)).flatten() else {
            return true;
        };
        let (result, home) =
            (function.operands_of(inst)[0].virt(), self.home_of(function, inst, block));
        let shared = match home == block {
            true => *self.nearby.entry(key).or_insert(result),
            false => *self.moved.entry((key, home)).or_insert(result),
        };
        self.values[result].shared = Some((shared, home));
        if shared == result && home != block {
            let end = function.first_terminator(home, self.machine);
            function.insts[inst].location = Location::default();
            function.block_mut(home).insts.insert(end, inst);
        }
        shared == result && home == block
    }

    /// For an instruction that reads only constants, if it makes one.
    fn key_of(&self, function: &Function, id: InstId) -> Option<Key> {
        // A strict operation is no constant even if its operands are: the rounding mode may change,
        // and each one raises its exceptions anew.
        let inst = Some(&function.insts[id]).filter(|it| !it.flags.contains(InstFlags::STRICT))?;
        let (info, [result, uses @ ..]) =
            (self.machine.info(inst.opcode)?, function.operands_of(id))
        else {
            return None;
        };
        let result =
            result.as_def().filter(|&it| self.values[it].is_read && result.pin().is_none())?;
        let loads = if inst.memory.flags.contains(MemFlags::INVARIANT) {
            Effects::LOADS
        } else {
            Effects::empty()
        };
        let is_step = (Effects::OTHER_BANK | Effects::COMMUTES | loads).contains(info.effects)
            && (info.reads, info.writes) == Default::default()
            && uses.iter().any(|it| it.as_use().is_some())
            && uses.iter().all(|it| {
                !it.is_def() && it.sequence_class().is_none() && it.kind != OperandKind::Slot
            });
        if !is_step && !function.is_rematerializable(id, self.machine) {
            return None;
        }
        let input = |operand: &Operand| match operand.kind {
            OperandKind::WideImm => Some(Input::Number(function.imm_value(*operand))),
            // The area for arguments moves with each dynamic allocation.
            OperandKind::Slot
                if function.frame.slots[operand.slot()].kind == SlotKind::Outgoing =>
            {
                None
            }
            OperandKind::Symbol => {
                let symbol = function.symbols[operand.symbol()];
                match symbol.target {
                    SymbolTarget::Global(global) => {
                        Some(Input::Symbol(global.0, symbol.modifier.0, symbol.offset))
                    }
                    SymbolTarget::Constant(bytes, align) => Some(Input::Data(
                        bytes.of(&function.bytes).into(),
                        align,
                        symbol.modifier.0,
                        symbol.offset,
                    )),
                    SymbolTarget::JumpTable(_) => None,
                    _ => Some(Input::Written(*operand)),
                }
            }
            _ => Some(Input::Written(*operand)),
        };
        Some(Key(
            inst.opcode,
            function.registers[result].class,
            uses.iter().map(input).collect::<Option<_>>()?,
        ))
    }

    /// The block before the outermost loop that `inst` leaves with profit, or else its own.
    fn home_of(&self, function: &Function, inst: InstId, block: BlockId) -> BlockId {
        let (Some(dominators), loops) = (&self.dominators, &self.loops) else { return block };
        let (mut home, mut head) = (block, loops.blocks[block].head);
        while let Some(before) = head.some().and_then(|head| dominators.immediate(head)) {
            let is_ready = |value: VirtReg| {
                self.values[value].shared.is_some_and(|it| dominators.dominates(it.1, before))
            };
            if loops.frequency(before) * LEAST_GAIN + self.calls[head] * CALL_COST
                > loops.frequency(home)
                || !dominators.dominates(before, home)
                || !function.operands_of(inst).iter().filter_map(|it| it.as_use()).all(is_ready)
            {
                break;
            }
            (home, head) = (before, loops.blocks[before].head);
        }
        home
    }
}
