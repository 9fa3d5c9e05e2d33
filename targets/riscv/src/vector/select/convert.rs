//! Conversions. One runs under the setting of its narrower side, except for an integer extension.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Operand};

use super::{emit, setting_of};
use crate::inst::*;

pub(super) fn select(s: &mut Selector, opcode: Opcode, result: Operand, x: Operand) -> Option<()> {
    let step =
        s.type_of(result).lane_bits().ilog2() as i32 - s.type_of(x).lane_bits().ilog2() as i32;
    let narrow = setting_of(s, if step < 0 { result } else { x });
    let rows = match opcode {
        G_ZEXT | G_ANYEXT | G_SEXT => {
            let rows = match opcode {
                G_SEXT => [VSEXT_VF2, VSEXT_VF4, VSEXT_VF8],
                _ => [VZEXT_VF2, VZEXT_VF4, VZEXT_VF8],
            };
            let row = *rows.get(usize::try_from(step - 1).ok()?)?;
            emit(s, row, &[result, x], setting_of(s, result));
            return Some(());
        }
        G_TRUNC => {
            emit(s, VNSRL_WI, &[result, x, Operand::imm(0)], narrow);
            return Some(());
        }
        G_FPEXT => [VFWCVT_F_F_V; 3],
        G_FPTRUNC => [VFNCVT_F_F_W; 3],
        G_SITOFP => [VFNCVT_F_X_W, VFCVT_F_X_V, VFWCVT_F_X_V],
        G_UITOFP => [VFNCVT_F_XU_W, VFCVT_F_XU_V, VFWCVT_F_XU_V],
        G_FPTOSI => [VFNCVT_RTZ_X_F_W, VFCVT_RTZ_X_F_V, VFWCVT_RTZ_X_F_V],
        G_FPTOUI => [VFNCVT_RTZ_XU_F_W, VFCVT_RTZ_XU_F_V, VFWCVT_RTZ_XU_F_V],
        _ => return None,
    };
    emit(s, *rows.get(usize::try_from(step + 1).ok()?)?, &[result, x], narrow);
    Some(())
}
