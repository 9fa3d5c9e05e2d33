//! Operations that make, move or combine lanes.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{MemAccess, MemFlags, Opcode, Operand, Type, VirtReg};
use lanewright_support::ElementCount;

use super::forms::{Forms, SIGNED, UNSIGNED, scalar_or_immediate, three};
use super::{compute, emit, emit_with, limited, scalar_operand, setting_of};
use crate::inst::*;
use crate::vector::setting::{BLOCK_BITS, Length, Setting, is_only_stored};

const SLIDE_UP: Forms = scalar_or_immediate(VSLIDEUP_VX, VSLIDEUP_VI);
const SLIDE_DOWN: Forms = scalar_or_immediate(VSLIDEDOWN_VX, VSLIDEDOWN_VI);
const MOVE: Forms = three(VMV_V_V, VMV_V_X, VMV_V_I);

pub(super) fn select(s: &mut Selector, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    let result = operands[0];
    let ty = s.type_of(result);
    match (opcode, &operands[1..]) {
        (G_BITCAST, &[x]) if ty.is_vector() != s.type_of(x).is_vector() => {
            let scalar = if ty.is_vector() { s.type_of(x) } else { ty };
            let row = if ty.is_vector() { VMV_S_X } else { VMV_X_S };
            emit(s, row, &[result, x], one_lane(s, scalar));
        }
        (G_BITCAST | G_RESIZE_VECTOR, &[x]) => drop(s.b.emit(COPY, &[result, x])),
        (G_STEP_VECTOR, []) => emit(s, VID_V, &[result], setting_of(s, result)),
        (G_SPLAT_VECTOR, &[scalar]) => splat(s, result, scalar.virt())?,
        (G_BUILD_VECTOR, lanes) => build(s, result, lanes),
        (G_EXTRACT_VECTOR_ELT, &[mut vector, index]) => {
            let setting = Setting { length: Length::Count(1), ..setting_of(s, vector) };
            if !s.is_number(index, 0) {
                let (row, index) = SLIDE_DOWN.of_scalar(s, index.virt(), UNSIGNED)?;
                vector = compute(s, row, s.type_of(vector), &[vector, index], setting);
            }
            if is_only_stored(s.b.function.features, ty) {
                let bits = compute(s, VMV_X_S, ty.as_int(), &[vector], setting);
                s.b.emit(G_BITCAST, &[result, bits]);
            } else {
                emit(s, if ty.is_float() { VFMV_F_S } else { VMV_X_S }, &[result, vector], setting);
            }
        }
        (G_INSERT_VECTOR_ELT, &[vector, element, index]) => {
            insert(s, [result, vector, element, index])?
        }
        (G_SLIDE_DOWN, &[vector, distance]) => {
            let (row, distance) = SLIDE_DOWN.of_scalar(s, distance.virt(), UNSIGNED)?;
            emit(s, row, &[result, vector, distance], setting_of(s, result));
        }
        (G_SLIDE_UP, &[vector, part, start, end]) => {
            let (row, start) = SLIDE_UP.of_scalar(s, start.virt(), UNSIGNED)?;
            emit(s, row, &[result, vector, part, start], up_to(s, result, end));
        }
        (G_VP_MERGE, &[on, off, mask, length]) => {
            let setting = up_to(s, result, length);
            if s.is_number(mask, -1) {
                emit_with(s, VMV_V_V, &[result, on], setting, Some(off), None);
            } else {
                emit_with(s, VMERGE_VVM, &[result, off, on, mask], setting, Some(off), None);
            }
        }
        (G_PERMUTE, &[vector, indices]) => {
            let is_same = s.type_of(indices).lane_bits() == ty.lane_bits();
            let row = if is_same { VRGATHER_VV } else { VRGATHEREI16_VV };
            emit(s, row, operands, setting_of(s, vector));
        }
        (G_COUNT_BEFORE, _) => emit(s, VIOTA_M, operands, setting_of(s, result)),
        (G_COMPRESS, _) => emit(s, VCOMPRESS_VM, operands, setting_of(s, result)),
        (G_COUNT_ACTIVE | G_FIRST_ACTIVE, &[mask, length]) => {
            let row = if opcode == G_COUNT_ACTIVE { VCPOP_M } else { VFIRST_M };
            emit(s, row, &[result, mask], limited(s, mask, length));
        }
        (_, &[start, vector, mask, length]) => {
            let (row, setting) = (reduction_row(opcode)?, limited(s, vector, length));
            let first = if setting.length.is_nonzero() { setting } else { one_lane(s, ty) };
            let (start, total) =
                (to_first_lane(s, register_of(ty), start, first), s.b.register(register_of(ty)));
            let old = Some(start).filter(|_| !setting.length.is_nonzero());
            emit_with(s, row, &[total.into(), vector, start], setting, old, Some(mask));
            emit(s, if ty.is_float() { VFMV_F_S } else { VMV_X_S }, &[result, total.into()], first);
        }
        _ => return None,
    }
    Some(())
}

fn reduction_row(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        G_REDUCE_ADD => VREDSUM_VS,
        G_REDUCE_AND => VREDAND_VS,
        G_REDUCE_OR => VREDOR_VS,
        G_REDUCE_XOR => VREDXOR_VS,
        G_REDUCE_SMIN => VREDMIN_VS,
        G_REDUCE_SMAX => VREDMAX_VS,
        G_REDUCE_UMIN => VREDMINU_VS,
        G_REDUCE_UMAX => VREDMAXU_VS,
        G_REDUCE_FADD => VFREDUSUM_VS,
        G_REDUCE_FADD_ORDERED => VFREDOSUM_VS,
        G_REDUCE_FMIN => VFREDMIN_VS,
        G_REDUCE_FMAX => VFREDMAX_VS,
        _ => return None,
    })
}

/// The vector of `element` that fills one register.
fn register_of(element: Type) -> Type {
    Type::vector(ElementCount::scalable(BLOCK_BITS / element.lane_bits()), element)
}

fn one_lane(s: &Selector, element: Type) -> Setting {
    Setting { length: Length::Count(1), ..Setting::of(s.b.function.features, register_of(element)) }
}

/// For the lanes of `vector` below `end`, keeping any others.
fn up_to(s: &Selector, vector: Operand, end: Operand) -> Setting {
    let setting = limited(s, vector, end);
    if setting == setting_of(s, vector) { setting } else { setting.keeping_tail() }
}

/// A float goes through a general register, as its bits, if it is a constant or no row takes it.
fn as_bits(s: &mut Selector, scalar: VirtReg) -> VirtReg {
    let ty = s.b.type_of(scalar);
    match s.b.bits_of(scalar).filter(|_| ty.is_float()) {
        Some(bits) => s.b.constant(ty.as_int(), bits.word(0) as i64),
        None if is_only_stored(s.b.function.features, ty) => s.b.as_int(scalar),
        None => scalar,
    }
}

/// The one of the rows for integers and for floats that takes `scalar`, and the operand for it.
fn by_bank(s: &mut Selector, [int, float]: [Opcode; 2], scalar: Operand) -> (Opcode, Operand) {
    let scalar = as_bits(s, scalar.virt());
    (if s.b.type_of(scalar).is_float() { float } else { int }, scalar_operand(s, scalar))
}

fn to_first_lane(s: &mut Selector, ty: Type, scalar: Operand, setting: Setting) -> Operand {
    let (row, scalar) = by_bank(s, [VMV_S_X, VFMV_S_F], scalar);
    compute(s, row, ty, &[scalar], setting)
}

fn splat(s: &mut Selector, result: Operand, scalar: VirtReg) -> Option<()> {
    let (setting, scalar) = (setting_of(s, result), as_bits(s, scalar));
    match s.b.type_of(scalar) {
        // Any other than a literal was legalized.
        Type::I1 if s.b.uniform_value(scalar) == Some(-1) => emit(s, VMSET_M, &[result], setting),
        Type::I1 => emit(s, VMCLR_M, &[result], setting),
        ty if ty.is_float() => emit(s, VFMV_V_F, &[result, scalar.into()], setting),
        _ => {
            let (row, scalar) = MOVE.of_scalar(s, scalar, SIGNED)?;
            emit(s, row, &[result, scalar], setting);
        }
    }
    Some(())
}

/// A constant is loaded. Any other vector has its lanes slid in from the top.
fn build(s: &mut Selector, result: Operand, lanes: &[Operand]) {
    let (ty, setting) = (s.type_of(result), setting_of(s, result));
    if lanes.iter().all(|lane| s.b.is_literal(lane.virt())) {
        let bit = |byte: u8, lane: &Operand| byte << 1 | u8::from(s.is_number(*lane, -1));
        let bytes = match ty.lane_bits() {
            1 => lanes.chunks(8).map(|lanes| lanes.iter().rev().fold(0, bit)).collect(),
            _ => s.b.constant_bytes(result.virt()),
        };
        let memory = MemAccess {
            flags: MemFlags::INVARIANT,
            ..MemAccess::new(ty, ty.element().natural_align())
        };
        let data = s.b.function.constant_data(&bytes, memory.align);
        let address = s.b.symbol_address(data);
        s.will_access(memory);
        super::memory::select(s, G_LOAD, &[result, address.into()]);
        return;
    }
    let mut vector = Operand::from(s.b.undefined(ty));
    let first = lanes.iter().position(|lane| !s.b.is_undefined(lane.virt())).unwrap_or(0);
    for &lane in &lanes[first..] {
        let (row, lane) = by_bank(s, [VSLIDE1DOWN_VX, VFSLIDE1DOWN_VF], lane);
        vector = compute(s, row, ty, &[vector, lane], setting);
    }
    s.b.emit(COPY, &[result, vector]);
}

fn insert(s: &mut Selector, [result, vector, element, index]: [Operand; 4]) -> Option<()> {
    let (ty, whole) = (s.type_of(result), setting_of(s, result));
    if s.is_number(index, 0) {
        let (row, element) = by_bank(s, [VMV_S_X, VFMV_S_F], element);
        match s.b.is_undefined(vector.virt()) {
            true => emit(s, row, &[result, element], whole),
            false => {
                emit_with(s, row, &[result, element], whole.keeping_tail(), Some(vector), None)
            }
        }
        return Some(());
    }
    let end = match s.b.uniform_value(index.virt()) {
        Some(index) => s.b.index(index.wrapping_add(1)),
        None => s.b.add(index.virt(), 1),
    };
    let setting = up_to(s, result, end.into());
    let part =
        to_first_lane(s, ty, element, if setting.length.is_nonzero() { setting } else { whole });
    let (row, index) = SLIDE_UP.of_scalar(s, index.virt(), UNSIGNED)?;
    emit(s, row, &[result, vector, part, index], setting);
    Some(())
}
