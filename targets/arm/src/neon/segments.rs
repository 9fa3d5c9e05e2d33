//! `vld1` to `vld4` and `vst1` to `vst4`, whose registers are the members of a sequence.

use std::ops::Range;

use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::{InstId, MemAccess, Opcode, Operand, RegClass, Type, VirtReg};
use smallvec::SmallVec;

use super::{for_lanes, is_full};
use crate::class;
use crate::inst::*;

type Operands = SmallVec<[Operand; 10]>;

/// For two, three and four members that are d registers, and then for q registers.
const CLASSES: [[RegClass; 3]; 2] = [
    [class::D_PAIRS, class::D_TRIPLES, class::D_QUADS],
    [class::Q_PAIRS, class::Q_TRIPLES, class::Q_QUADS],
];

fn make_members(b: &mut Builder, inst: InstId, members: Range<usize>) {
    if let Some(size) = members.len().checked_sub(2) {
        let first = b.function.operands_of(inst)[members.start];
        let class = CLASSES[usize::from(is_full(b, first))][size];
        for operand in &mut b.function.operands_mut(inst)[members] {
            *operand = operand.member_of(class);
        }
    }
}

/// Appends `row`, of whose operands the `members` must be in consecutive registers.
pub(super) fn emit_with_members(
    b: &mut Builder,
    row: Opcode,
    operands: &[Operand],
    members: Range<usize>,
) -> InstId {
    let inst = b.emit_target(row, operands);
    make_members(b, inst, members);
    inst
}

/// An access to as many registers of one type.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    /// What a store writes, or a load fills.
    pub registers: &'a [VirtReg],
    pub stores: bool,
    pub address: VirtReg,
    pub memory: MemAccess,
}

impl Access<'_> {
    fn ty(&self, b: &Builder) -> Type {
        b.type_of(self.registers[0])
    }

    fn members(&self) -> Operands {
        self.registers.iter().map(|&each| Operand::from(each)).collect()
    }

    /// Appends `row` with `operands` and the address. It touches `lanes` lanes of each register.
    fn emit(
        &self,
        b: &mut Builder,
        row: Opcode,
        mut operands: Operands,
        first_member: usize,
        lanes: u32,
    ) -> InstId {
        let count = self.registers.len();
        operands.push(self.address.into());
        let inst = emit_with_members(b, row, &operands, first_member..first_member + count);
        b.accessing(MemAccess {
            ty: self.ty(b).element().times(lanes * count as u32),
            ..self.memory
        });
        inst
    }

    /// The registers lie one after another in memory.
    pub fn consecutive(&self, b: &mut Builder) {
        let ty = self.ty(b);
        let rows: &[[Opcode; 2]] = match ty.min_bits() {
            64 => &[[VLD1_D1, VST1_D1], [VLD1_D2, VST1_D2], [VLD1_D3, VST1_D3], [VLD1_D4, VST1_D4]],
            _ => &[[VLD1_Q1, VST1_Q1], [VLD1_Q2, VST1_Q2]],
        };
        for (registers, offset) in self.registers.chunks(rows.len()).zip((0..).step_by(32)) {
            let (address, memory) = (b.offset(self.address, offset), self.memory.part(ty, offset));
            let (part, row) =
                (Access { registers, address, memory, ..*self }, rows[registers.len() - 1]);
            part.emit(b, row[usize::from(self.stores)], part.members(), 0, ty.count().min);
        }
    }

    /// Each register is a field of an array of structures.
    pub fn interleaved(&self, b: &mut Builder) {
        const ROWS: [[[Opcode; 2]; 3]; 2] = [
            [[VLD2_8B, VST2_8B], [VLD3_8B, VST3_8B], [VLD4_8B, VST4_8B]],
            [[VLD2_16B, VST2_16B], [VLD3_16B, VST3_16B], [VLD4_16B, VST4_16B]],
        ];
        let (ty, fields, mut operands) = (self.ty(b), self.registers.len(), self.members());
        let is_full = ty.min_bits() > 64;
        let advances = is_full && fields > 2;
        if advances {
            let after = b.register(b.pointer_type());
            operands.insert(if self.stores { 0 } else { fields }, after.into());
        }
        let row = ROWS[usize::from(is_full)][fields - 2][usize::from(self.stores)];
        self.emit(
            b,
            for_lanes(row, ty),
            operands,
            usize::from(advances && self.stores),
            ty.count().min,
        );
    }

    /// Loads one structure into all lanes of d registers.
    pub fn to_all_lanes(self, b: &mut Builder) {
        let row = [VLD2_DUP_8B, VLD3_DUP_8B, VLD4_DUP_8B][self.registers.len() - 2];
        self.emit(b, for_lanes(row, self.ty(b)), self.members(), 0, 1);
    }

    /// One structure is in this `lane` of d registers. A load takes the others from `kept`.
    pub fn one_lane(&self, b: &mut Builder, lane: i32, kept: &[VirtReg]) {
        const ROWS: [[Opcode; 2]; 3] =
            [[VLD2_LANE_B, VST2_LANE_B], [VLD3_LANE_B, VST3_LANE_B], [VLD4_LANE_B, VST4_LANE_B]];
        let (fields, mut operands) = (self.registers.len(), self.members());
        operands.extend(kept.iter().map(|&each| each.into()).chain([Operand::imm(lane)]));
        let row = for_lanes(ROWS[fields - 2][usize::from(self.stores)], self.ty(b));
        let inst = self.emit(b, row, operands, 0, 1);
        make_members(b, inst, fields..fields + kept.len());
    }
}

/// Only an access to all lanes has an instruction.
pub(super) fn segment_access(b: &mut Builder, op: &Op) -> Option<Results> {
    let &[ref stored @ .., address, mask, length] = &op.inputs[..] else { return None };
    if !b.is_whole_length(length) || b.uniform_value(mask) != Some(-1) {
        return None;
    } else if op.a.lane_bits() == 64 {
        return Some(by_doublewords(b, op, stored, address));
    }
    let loaded: Results = op.outputs.iter().map(|_| b.register(op.a)).collect();
    let registers = if loaded.is_empty() { stored } else { &loaded };
    Access { registers, stores: loaded.is_empty(), address, memory: op.memory }.interleaved(b);
    Some(loaded)
}

/// A lane of 64 bits is a d register, so each has an access of its own.
fn by_doublewords(b: &mut Builder, op: &Op, stored: &[VirtReg], address: VirtReg) -> Results {
    let (fields, half) = (stored.len() + op.outputs.len(), Type::I32.times(2));
    let offset = |field: usize, lane: usize| 8 * (lane * fields + field) as i64;
    for (field, &vector) in stored.iter().enumerate() {
        let words = b.bitcast(Type::I32.times(4), vector);
        for (lane, value) in b.unmerge(words).into_iter().enumerate() {
            b.store_part(value, address, offset(field, lane), op.memory);
        }
    }
    let load = |field| {
        let [lower, upper] =
            [0, 1].map(|lane| b.load_part(half, address, offset(field, lane), op.memory));
        let words = b.merge(lower, upper);
        b.bitcast(op.a, words)
    };
    (0..op.outputs.len()).map(load).collect()
}
