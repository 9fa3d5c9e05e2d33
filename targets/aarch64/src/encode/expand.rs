//! Instructions that take several steps, which the encoder and the printer both follow: wide
//! constants, and offsets in the frame that turn out to be too far. The latter go through x16.

use lanewright_arm_family::sibling;
use lanewright_mir::{Function, Opcode, Operand, OperandKind};
use smallvec::{SmallVec, smallvec};

use super::{Form, first_word};
use crate::operands::{is_addend, is_offset, is_scaled_offset};
use crate::{inst, reg};

const SCRATCH: Operand = Operand::phys(reg::X16);

type Steps = SmallVec<[(Opcode, SmallVec<[Operand; 4]>); 4]>;

/// What stands for the instruction, or nothing if it stands for itself.
pub(crate) fn steps(function: &Function, opcode: Opcode, operands: &[Operand]) -> Steps {
    match first_word(opcode).form {
        Form::Expanded => constant(operands[0], function.imm_value(operands[1]) as u64),
        Form::Addend { at } if !is_addend(operands[usize::from(at)].small_imm().into()) => {
            far_sum(operands[0], operands[1], operands[2].small_imm())
        }
        Form::Memory { at, scale } => match operands[at.into()..] {
            [_, offset, Operand::NONE, ..]
                if offset.kind == OperandKind::Imm
                    && !is_offset(offset.small_imm().into(), scale.into()) =>
            {
                far_access(opcode, operands, at.into(), scale.into())
            }
            _ => Steps::new(),
        },
        _ => Steps::new(),
    }
}

/// Starts from all zeros or all ones, whichever leaves fewer pieces of 16 bits to change.
pub(crate) fn constant(to: Operand, value: u64) -> Steps {
    let is_wide = u32::from(value >> 32 != 0);
    let pieces = || (0..32 << is_wide).step_by(16).map(|at| (at, (value >> at) as i32 & 0xffff));
    let count = |wanted| pieces().filter(|&(_, piece)| piece == wanted).count();
    let (first, background) =
        if count(0xffff) > count(0) { (inst::MOVN_W, 0xffff) } else { (inst::MOVZ_W, 0) };
    let mut changed = pieces().filter(|&(_, piece)| piece != background);
    let (at, piece) = changed.next().unwrap_or((0, background));
    let start = smallvec![to, Operand::imm(piece ^ background), Operand::imm(at)];
    let mut steps: Steps = smallvec![(sibling(first, is_wide), start)];
    steps.extend(changed.map(|(at, piece)| {
        (sibling(inst::MOVK_W, is_wide), smallvec![to, to, Operand::imm(piece), Operand::imm(at)])
    }));
    steps
}

/// `to` changes in one step, because it may be the stack pointer.
fn far_sum(to: Operand, from: Operand, amount: i32) -> Steps {
    let low = amount % 4096;
    if is_addend((amount - low).into()) {
        return smallvec![
            (inst::ADDI_X, smallvec![SCRATCH, from, Operand::imm(amount - low)]),
            (inst::ADDI_X, smallvec![to, SCRATCH, Operand::imm(low)]),
        ];
    }
    let mut steps = constant(SCRATCH, amount as u64);
    steps.push((inst::ADD_TO_STACK, smallvec![to, from, SCRATCH]));
    steps
}

fn far_access(opcode: Opcode, operands: &[Operand], at: usize, scale: u32) -> Steps {
    let offset = operands[at + 1].small_imm();
    let low = Some(offset & 0xfff).filter(|&low| is_scaled_offset(low.into(), scale)).unwrap_or(0);
    let mut access = SmallVec::from_slice(operands);
    (access[at], access[at + 1]) = (SCRATCH, Operand::imm(low));
    smallvec![
        (inst::ADDI_X, smallvec![SCRATCH, operands[at], Operand::imm(offset - low)]),
        (opcode, access),
    ]
}

#[test]
fn the_steps_compute_the_constant() {
    let patterns = [0, 1, 0xffff, 0xffff_0000, 0x1234_5678_9abc_def1, 0xffff_1234_ffff, u64::MAX];
    let variants = |bits: u64| (0..64).flat_map(move |n| [bits << n, bits >> n, !(bits << n)]);
    for value in patterns.into_iter().flat_map(variants) {
        let run = |old: u64, (opcode, operands): (Opcode, SmallVec<[Operand; 4]>)| {
            let [piece, at] = [2, 1].map(|back| operands[operands.len() - back].small_imm() as u64);
            match opcode {
                inst::MOVZ_W | inst::MOVZ_X => piece << at,
                inst::MOVN_W => !(piece << at) & 0xffff_ffff,
                inst::MOVN_X => !(piece << at),
                _ => old & !(0xffff << at) | piece << at,
            }
        };
        assert_eq!(constant(SCRATCH, value).into_iter().fold(0, run), value);
    }
}
