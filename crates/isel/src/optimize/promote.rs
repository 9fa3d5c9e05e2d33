//! Keeps a stack object in registers if it is only ever loaded and stored, in parts that do not
//! overlap.
//!
//! Values are looked up backwards from each load, and phis are made where paths meet, after Braun
//! et al., "Simple and Efficient Construction of Static Single Assignment Form" (2013).

use lanewright_mir::opcode::*;
use lanewright_mir::{
    BlockFlags, BlockId, Function, FunctionFlags, InstId, Location, Operand, OperandKind, SlotId,
    SlotKind, Type, VirtReg,
};
use lanewright_support::{IdVec, Span};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::census;
use crate::renames::Renames;
use crate::{Builder, Context};

const MOST_FIELDS: usize = 16;
/// Parts times blocks bounds the work, so objects are left alone once that passes this for each
/// instruction.
const STEPS_PER_INSTRUCTION: usize = 64;
const FREE_STEPS: usize = 1 << 16;
const MOST_ROUNDS: usize = 4;

/// A part of an object: its slot, where it starts, and what it holds.
type Field = (SlotId, i32, Type);

struct Promoter<'a> {
    b: Builder<'a>,
    renames: Renames,
    /// What each field holds at the end of the blocks that store it, and at the start of some.
    at_end: FxHashMap<(Field, BlockId), VirtReg>,
    at_start: FxHashMap<(Field, BlockId), VirtReg>,
    phis: Vec<(VirtReg, Field, BlockId)>,
}

/// An object whose address was kept in another one is only seen in the next round.
#[inline(never)]
pub fn promote_slots(function: &mut Function, context: Context) {
    if function.flags.contains(FunctionFlags::RETURNS_TWICE) {
        return;
    }
    let mut has_changed = false;
    for _ in 0..MOST_ROUNDS {
        let Some(is_promoted) = choose(function) else { break };
        has_changed = true;
        let mut steps = Vec::new();
        let b = Builder::new(function, context, &mut steps);
        let (at_end, at_start) = Default::default();
        Promoter { b, renames: Renames::default(), at_end, at_start, phis: Vec::new() }
            .run(&is_promoted);
    }
    // A variable that is only ever updated has become a dead cycle of phis.
    if has_changed {
        census::take(function, context.machine);
    }
}

fn slot_of(function: &Function, value: VirtReg) -> Option<(SlotId, i32)> {
    match function.registers[value].floats.then(|| function.definition(value))? {
        (G_FRAME_INDEX, &[_, slot, offset]) => Some((slot.slot(), offset.small_imm())),
        _ => None,
    }
}

/// The field that a plain load or store accesses.
fn field_of(function: &Function, id: InstId) -> Option<Field> {
    let inst = &function.insts[id];
    let (G_LOAD | G_STORE, &[value, address]) = (inst.opcode, function.operands_of(id)) else {
        return None;
    };
    // In another address space, the address of a slot names other memory.
    let is_ordinary = inst.memory.is_plain() && inst.memory.space == 0;
    let (slot, offset) = slot_of(function, address.virt()).filter(|_| is_ordinary)?;
    Some((slot, offset, function.type_of(value.virt())))
}

/// Which slots to promote, if any.
fn choose(function: &Function) -> Option<IdVec<SlotId, bool>> {
    let slots = &function.frame.slots;
    let mut fields: IdVec<SlotId, Option<SmallVec<[Field; 2]>>> = slots
        .values()
        .iter()
        .map(|slot| (slot.kind == SlotKind::Local).then(SmallVec::new))
        .collect();
    fields.values().iter().flatten().next()?;
    let bytes =
        |&(_, start, ty): &Field| i64::from(start)..i64::from(start) + ty.store_size().fixed;
    // For each slot, the one block that accesses it, which spares the search.
    let mut blocks: IdVec<SlotId, (BlockId, bool)> =
        slots.ids().map(|_| (BlockId::NONE, false)).collect();
    for &block in &function.layout {
        for &inst in &function.block(block).insts {
            let field = field_of(function, inst);
            let operands = function.operands_of(inst);
            for operand in &operands[..if field.is_some() { 1 } else { operands.len() }] {
                let named = operand.as_use().and_then(|it| slot_of(function, it)).map(|it| it.0);
                let named = named.or((operand.kind == OperandKind::Slot).then(|| operand.slot()));
                named.into_iter().for_each(|slot| fields[slot] = None);
            }
            let Some(field @ (slot, _, ty)) = field else { continue };
            blocks[slot] =
                (block, blocks[slot].1 || blocks[slot].0.some().is_some_and(|it| it != block));
            let Some(known) = fields[slot].as_mut().filter(|known| !known.contains(&field)) else {
                continue;
            };
            let meets = |other: &Field| {
                bytes(other).start < bytes(&field).end && bytes(&field).start < bytes(other).end
            };
            if ty.is_scalable() && (field.1 != 0 || !known.is_empty())
                || known.len() == MOST_FIELDS
                || known.iter().any(|it| it.2.is_scalable() || meets(it))
            {
                fields[slot] = None;
            } else {
                known.push(field);
            }
        }
    }
    // The address of an object can also hide in a constant vector.
    for inst in function
        .insts
        .values()
        .iter()
        .filter(|it| matches!(it.opcode, G_BUILD_VECTOR | G_SPLAT_VECTOR))
    {
        let lanes = inst.operands.of(&function.operands).iter().filter_map(|it| it.as_use());
        lanes.filter_map(|it| slot_of(function, it)).for_each(|(slot, _)| fields[slot] = None);
    }
    for block in beyond_shared_pads(function) {
        let accessed = function.block(block).insts.iter().filter_map(|&it| field_of(function, it));
        accessed.for_each(|(slot, ..)| fields[slot] = None);
    }
    let mut budget = Some(FREE_STEPS + STEPS_PER_INSTRUCTION * function.insts.len());
    let chosen = fields.iter().map(|(slot, fields)| {
        let count = fields.as_ref().map_or(0, |it| it.len());
        let cost = if blocks[slot].1 { count * function.layout.len() } else { 0 };
        budget = budget.and_then(|left| left.checked_sub(cost));
        count > 0 && (cost == 0 || budget.is_some())
    });
    Some(chosen.collect::<IdVec<_, _>>()).filter(|all| all.values().contains(&true))
}

/// The blocks whose loads could need a phi in a landing pad, which cannot have one.
fn beyond_shared_pads(function: &Function) -> Vec<BlockId> {
    let is_shared_pad = |&id: &BlockId| {
        let block = function.block(id);
        block.flags.contains(BlockFlags::LANDING_PAD) && block.predecessors.len() > 1
    };
    let mut pending: Vec<BlockId> = function.layout.iter().copied().filter(is_shared_pad).collect();
    let (mut found, mut is_seen) = (Vec::new(), vec![false; function.block_count()]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_seen[block.index()], true) {
            found.push(block);
            pending.extend(&function.block(block).successors);
        }
    }
    found
}

impl Promoter<'_> {
    fn run(mut self, is_promoted: &IdVec<SlotId, bool>) {
        let mut loads = Vec::new();
        for position in 0..self.b.function.layout.len() {
            let function = &mut *self.b.function;
            let block = function.layout[position];
            let mut insts = std::mem::take(&mut function.block_mut(block).insts);
            insts.retain(|&inst| {
                let Some(field) = field_of(function, inst).filter(|it| is_promoted[it.0]) else {
                    return true;
                };
                let value = function.operands_of(inst)[0].virt();
                match (function.insts[inst].opcode, self.at_end.get(&(field, block))) {
                    (G_STORE, _) => _ = self.at_end.insert((field, block), value),
                    (_, Some(&stored)) => self.renames.insert(value, self.renames.resolve(stored)),
                    (_, None) => loads.push((value, field, block)),
                }
                false
            });
            function.block_mut(block).insts = insts;
        }
        for (value, field, block) in loads {
            let found = self.on_entry(field, block);
            self.renames.insert(value, self.renames.resolve(found));
        }
        let mut done = 0;
        while let Some(&(phi, field, block)) = self.phis.get(done) {
            self.complete(phi, field, block);
            done += 1;
        }
        self.drop_trivial_phis();
        let function = &mut *self.b.function;
        self.phis.sort_by_key(|it| it.2);
        for phis in self.phis.chunk_by(|x, y| x.2 == y.2) {
            let insts: Vec<InstId> = phis.iter().map(|it| function.registers[it.0].def).collect();
            function.block_mut(phis[0].2).insts.splice(..0, insts);
        }
        for position in 0..function.layout.len() {
            for index in 0..function.block(function.layout[position]).insts.len() {
                self.renames
                    .apply(function, function.block(function.layout[position]).insts[index]);
            }
        }
        self.renames.finish(function, self.b.context);
    }

    /// What `field` holds as `block` starts.
    fn on_entry(&mut self, field: Field, mut block: BlockId) -> VirtReg {
        let mut path = SmallVec::<[BlockId; 8]>::new();
        let value = loop {
            if let Some(&known) = self.at_start.get(&(field, block)) {
                break known;
            }
            path.push(block);
            match self.b.function.block(block).predecessors[..] {
                [] => break self.b.undefined(field.2),
                [only] => block = only,
                _ => {
                    let phi = self.b.register(field.2);
                    self.b.function.add_inst(G_PHI, Location::default(), &[Operand::def(phi)]);
                    self.phis.push((phi, field, block));
                    break phi;
                }
            }
            if let Some(&stored) = self.at_end.get(&(field, block)) {
                break stored;
            }
        };
        self.at_start.extend(path.into_iter().map(|block| ((field, block), value)));
        value
    }

    fn complete(&mut self, phi: VirtReg, field: Field, block: BlockId) {
        let mut operands: SmallVec<[Operand; 8]> = SmallVec::from_slice(&[Operand::def(phi)]);
        for from in self.b.function.block(block).predecessors.clone() {
            let stored = self.at_end.get(&(field, from)).copied();
            operands
                .extend([stored.unwrap_or_else(|| self.on_entry(field, from)).into(), from.into()]);
        }
        let function = &mut *self.b.function;
        function.insts[function.registers[phi].def].operands =
            Span::push(&mut function.operands, operands);
    }

    /// A phi that only ever sees one other value is that value. In the order of the blocks, a
    /// round settles one level of loops.
    fn drop_trivial_phis(&mut self) {
        let function = &*self.b.function;
        let mut positions: IdVec<BlockId, usize> = IdVec::default();
        positions.reset(function.block_count(), 0);
        function
            .layout
            .iter()
            .enumerate()
            .for_each(|(position, &block)| positions[block] = position);
        self.phis.sort_by_key(|it| positions[it.2]);
        for _ in 0..8 * MOST_ROUNDS {
            let count = self.phis.len();
            self.phis.retain(|&(phi, ..)| {
                let inputs = function.definition(phi).1.iter().filter_map(|it| it.as_use());
                let mut others = inputs.map(|it| self.renames.resolve(it)).filter(|&it| it != phi);
                let only = others.next().filter(|&first| others.all(|it| it == first));
                only.inspect(|&only| self.renames.insert(phi, only)).is_none()
            });
            if self.phis.len() == count {
                break;
            }
        }
    }
}
