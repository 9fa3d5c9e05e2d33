//! A generic instruction copied out of its function, for code that replaces it.

use lanewright_mir::{
    Function, InstFlags, InstId, MemAccess, Opcode, Operand, OperandKind, Type, VirtReg,
};
use smallvec::SmallVec;

use super::{Builder, Operands};

/// The registers that stand for an instruction's definitions.
pub type Results = SmallVec<[VirtReg; 2]>;

#[derive(Clone, Debug)]
pub struct Op {
    pub opcode: Opcode,
    pub flags: InstFlags,
    pub memory: MemAccess,
    /// The types of the letters `a` and `b` in the opcode's shape, or `Type::NONE`.
    pub a: Type,
    pub b: Type,
    pub outputs: Results,
    /// The registers that it uses, in order.
    pub inputs: SmallVec<[VirtReg; 4]>,
    pub operands: SmallVec<[Operand; 6]>,
}

/// For each shared opcode, the positions of the first `a` and the first `b` in its shape.
const TYPE_POSITIONS: [[u8; 2]; Opcode::SHARED_COUNT] = {
    let mut table = [[u8::MAX; 2]; Opcode::SHARED_COUNT];
    let mut opcode = 0;
    while opcode < table.len() {
        let shape = Opcode(opcode as u16).shape().as_bytes();
        let (mut letter, mut position) = (0, 0);
        while letter < shape.len() {
            let which = shape[letter].wrapping_sub(b'a') as usize;
            if which < 2 && table[opcode][which] == u8::MAX {
                table[opcode][which] = position;
            }
            position += (shape[letter] != b'=') as u8;
            letter += 1;
        }
        opcode += 1;
    }
    table
};

/// Where the operands are whose types decide legality; out of range if there is none.
#[inline]
pub(crate) fn type_positions(opcode: Opcode) -> [usize; 2] {
    TYPE_POSITIONS[opcode.index()].map(usize::from)
}

impl Op {
    pub(crate) fn read(function: &Function, id: InstId) -> Self {
        let (inst, operands) = (&function.insts[id], function.operands_of(id));
        let [a, b] = type_positions(inst.opcode).map(|position| match position {
            0xff => Type::NONE,
            _ => function.type_of(operands[position].virt()),
        });
        Self {
            opcode: inst.opcode,
            flags: inst.flags,
            memory: inst.memory,
            a,
            b,
            outputs: operands.iter().filter_map(|operand| operand.as_def()).collect(),
            inputs: operands.iter().filter_map(|operand| operand.as_use()).collect(),
            operands: SmallVec::from_slice(operands),
        }
    }

    /// The first `N` inputs.
    pub fn take<const N: usize>(&self) -> [VirtReg; N] {
        std::array::from_fn(|index| self.inputs[index])
    }

    /// The immediates, such as a shuffle's mask.
    pub fn immediates(&self) -> impl Iterator<Item = i32> {
        let immediates = self.operands.iter().filter(|operand| operand.kind == OperandKind::Imm);
        immediates.map(|operand| operand.small_imm())
    }
}

impl Builder<'_> {
    /// Appends `op` again, with other inputs and with each result's type mapped.
    pub(crate) fn repeat(
        &mut self,
        op: &Op,
        inputs: &[VirtReg],
        result_type: impl Fn(Type) -> Type,
    ) -> Results {
        let types = op.outputs.iter().map(|&output| result_type(self.function.type_of(output)));
        let types: SmallVec<[Type; 2]> = types.collect();
        let results: Results = types.into_iter().map(|ty| self.register(ty)).collect();
        let mut registers = results.iter().chain(inputs);
        let operands = op.operands.iter().map(|&operand| match operand.kind {
            OperandKind::Virt => operand.renamed(*registers.next().expect("one for each register")),
            _ => operand,
        });
        let inst = self.emit(op.opcode, &operands.collect::<Operands>());
        self.function.insts[inst].memory = op.memory;
        results
    }
}
