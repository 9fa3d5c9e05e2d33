//! Takes apart the arguments of a vector intrinsic, whose order `intrinsics/vector.def` explains.

use lanewright_isel::intrinsics::Call;
use lanewright_isel::{Builder, Result, Results};
use lanewright_mir::opcode::G_VSCALE_TIMES;
use lanewright_mir::{Opcode, Operand, Role, Type, Unsupported, VirtReg};
use lanewright_support::ElementCount;
use smallvec::{SmallVec, smallvec};

use crate::vector::segments::{access_row, tuple_class};
use crate::vector::setting::{
    BLOCK_BITS, Kept, Length, Setting, VectorType, least_length, tie_old_values, under,
    widest_element,
};
use crate::{MACHINE, XLEN_INT, inst, reg};

/// The rounding mode that stands for the one in `frm`.
const DYNAMIC: i32 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rounding {
    None,
    FixedPoint,
    Float,
}

/// One instruction, before its row is final.
struct Operation<'a> {
    /// The types of the vectors or the scalar that the instruction defines.
    results: &'a [Type],
    old: &'a [VirtReg],
    sources: SmallVec<[Operand; 4]>,
    mask: Option<VirtReg>,
    rounding: (Rounding, i32),
    setting: Setting,
}

fn is_tied(row: Opcode) -> bool {
    MACHINE.info(row).is_some_and(|info| MACHINE.operands_of(info)[0].role.contains(Role::TIED))
}

fn immediate(b: &Builder, argument: VirtReg) -> i32 {
    b.uniform_value(argument).expect("a declared immediate") as i32
}

fn length(b: &Builder, lanes: ElementCount, length: VirtReg) -> Length {
    match b.function.definition(length) {
        (G_VSCALE_TIMES, &[_, factor]) if factor.small_imm() as u32 == lanes.min => Length::Whole,
        _ => Length::of(b, length),
    }
}

impl<'a> Operation<'a> {
    /// `row` says how many sources there are, and `ty` what the setting is for.
    fn read(b: &Builder, call: &Call<'a>, row: Opcode, ty: Type, rounding: Rounding) -> Self {
        let operands = MACHINE.operands_of(MACHINE.info(row).expect("a row"));
        let operands = &operands[..operands.len() - Setting::OPERANDS];
        let results = &call.results[..operands.partition_point(|it| it.role.contains(Role::DEF))];
        let sources = operands.iter().filter(|operand| operand.role.is_empty()).count();

        let (is_masked, makes_mask) = (call.name.ends_with(".mask"), call.ty.lane_bits() == 1);
        let has_old = call.ty.is_vector() && (is_masked || !makes_mask);
        let (old, rest) = call.arguments.split_at(if has_old { results.len() } else { 0 });
        let (sources, rest) = rest.split_at(sources);
        let mut rest = rest.iter().copied();
        let mut next_if = |is_there: bool| if is_there { rest.next() } else { None };
        let mask = next_if(is_masked).filter(|&mask| b.uniform_value(mask) != Some(-1));
        let mode = next_if(rounding != Rounding::None).map_or(DYNAMIC, |mode| immediate(b, mode));
        let length = next_if(true).map_or(Length::Whole, |count| length(b, ty.count(), count));
        let agnostic = next_if(true).map_or(0, |policy| immediate(b, policy));

        // The tail of a mask is always agnostic.
        let mut kept = Kept::NOTHING;
        for (lanes, exist) in [(Kept::TAIL, !makes_mask), (Kept::INACTIVE, mask.is_some())] {
            if exist && agnostic & lanes.0 == 0 && old.iter().any(|&old| !b.is_undefined(old)) {
                kept = kept.with(lanes);
            }
        }
        let vtype = VectorType { kept, ..VectorType::of(b.function.features, ty) };
        let sources = sources.iter().map(|&source| source.into()).collect();
        let setting = Setting { length, vtype };
        Self { results, old, sources, mask, rounding: (rounding, mode), setting }
    }

    /// Of `rows`, which are as the description lists them, the one that suits the last source.
    fn choose(&mut self, b: &Builder, rows: &[Operand]) -> Opcode {
        let row = |index: usize| Opcode(rows[index.min(rows.len() - 1)].small_imm() as u16);
        let is_data = |source: &&mut Operand| b.type_of(source.virt()).lane_bits() > 1;
        let Some(last) = self.sources.iter_mut().rfind(is_data) else { return row(0) };
        let ty = b.type_of(last.virt());
        let number = b.uniform_value(last.virt()).filter(|_| ty.is_int());
        let least = rows.get(3).map(|least| i64::from(least.small_imm()));
        match (number, least) {
            _ if ty.is_vector() => return row(0),
            (Some(number), Some(least)) if (least..least + 32).contains(&number) => {
                *last = Operand::imm(number as i32);
                return row(2);
            }
            (Some(0), _) => *last = reg::ZERO.into(),
            _ => {}
        }
        row(1)
    }

    /// The first `fields` operands are those of a segment, if there are several.
    fn emit(self, b: &mut Builder, row: Opcode, fields: usize) -> Results {
        let results: Results = self.results.iter().map(|&ty| b.register(ty)).collect();
        let (before, after) = match is_tied(row) {
            true => (self.old, &[][..]),
            false if self.setting.vtype.kept == Kept::NOTHING => (&[][..], &[][..]),
            false => (&[][..], self.old),
        };
        let mut operands: SmallVec<[Operand; 16]> =
            results.iter().chain(before).map(|&value| value.into()).collect();
        operands.extend(self.sources.into_iter().chain(self.setting.operands()));
        operands.extend(after.iter().map(|&old| old.into()).chain(self.mask.map(under)));

        let (rounding, mode) = (self.rounding.0, Operand::imm(self.rounding.1));
        if rounding == Rounding::FixedPoint {
            b.emit_target(inst::CSRWI_VXRM, &[mode]);
        }
        let is_static = rounding == Rounding::Float && self.rounding.1 != DYNAMIC;
        let saved = is_static.then(|| b.value(inst::FSRMI, XLEN_INT, [mode]));
        let inst = b.emit_target(row, &operands);
        if let Some(saved) = saved {
            b.emit_target(inst::SET_FRM, &[saved.into()]);
        }
        tie_old_values(b.function, inst, after.len());
        if let Some(class) = tuple_class(self.setting.vtype, fields) {
            let members = &mut b.function.operands_mut(inst)[..fields];
            members.iter_mut().for_each(|member| *member = member.member_of(class));
        }
        results
    }
}

/// The type that the first operand from the description gives the setting.
fn setting_type(b: &Builder, call: &Call) -> Type {
    match call.operands[0].as_virt().map(|like| b.type_of(like)) {
        Some(ty) if ty.is_vector() => ty,
        Some(scalar) => call.ty.with_element(scalar),
        None => call.ty,
    }
}

fn compute(b: &mut Builder, call: &Call, rounding: Rounding) -> Result<Results> {
    let first = call.opcode(if call.operands[1] == Operand::NONE { 2 } else { 1 });
    let mut operation = Operation::read(b, call, first, setting_type(b, call), rounding);
    // A multiply-add names first the factor that may be a scalar.
    if is_tied(first) && first != inst::VSLIDEUP_VX {
        operation.sources.swap(0, 1);
    }
    let row = operation.choose(b, &call.operands[1..]);
    Ok(operation.emit(b, row, 1))
}

pub(super) fn plain(b: &mut Builder, call: &Call) -> Result<Results> {
    compute(b, call, Rounding::None)
}

pub(super) fn fixed_point(b: &mut Builder, call: &Call) -> Result<Results> {
    compute(b, call, Rounding::FixedPoint)
}

pub(super) fn rounded(b: &mut Builder, call: &Call) -> Result<Results> {
    compute(b, call, Rounding::Float)
}

pub(super) fn exchanged(b: &mut Builder, call: &Call) -> Result<Results> {
    let (ty, row) = (setting_type(b, call), call.opcode(1));
    let mut operation = Operation::read(b, call, row, ty, Rounding::None);
    let second = operation.sources[1].virt();
    if !b.type_of(second).is_vector() {
        operation.sources[1] = b.splat(ty, second).into();
    }
    operation.sources.swap(0, 1);
    Ok(operation.emit(b, row, 1))
}

fn transfer(b: &mut Builder, call: &Call, field: Type) -> Result<Results> {
    let (fields, first) = (call.number(b, 0) as usize, call.opcode(1));
    let is_indexed = first.0 >= inst::VLUXEI8_V.0;
    let named = if is_indexed { b.type_of(call.arguments[fields + 1]) } else { field };
    let row = access_row(first, fields, named.lane_bits());
    let mut results = Operation::read(b, call, row, field, Rounding::None).emit(b, row, fields);
    if first == inst::VLE8FF_V {
        results.push(b.value(inst::CSRR_VL, XLEN_INT, []));
    }
    Ok(results)
}

/// A load or a store of some number of fields, given the row for one of bytes.
pub(super) fn access(b: &mut Builder, call: &Call) -> Result<Results> {
    transfer(b, call, b.type_of(call.arguments[0]))
}

/// The same for a tuple, whose SEW is the last argument.
pub(super) fn segments(b: &mut Builder, call: &Call) -> Result<Results> {
    let (&scale, arguments) = call.arguments.split_last().expect("a declared argument");
    let (bits, bytes) = (1 << immediate(b, scale), b.type_of(arguments[0]));
    let field = Type::vector(ElementCount::scalable(bytes.min_bits() / bits), Type::int(bits));
    transfer(b, &Call { arguments, ..*call }, field)
}

pub(super) fn field(b: &mut Builder, call: &Call) -> Result<Results> {
    let index = immediate(b, call.arguments[call.arguments.len() - 1]);
    Ok(smallvec![call.arguments[index as usize]])
}

pub(super) fn with_field(b: &mut Builder, call: &Call) -> Result<Results> {
    let (fields, rest) = call.arguments.split_at(call.results.len());
    let mut fields = Results::from_slice(fields);
    fields[immediate(b, rest[1]) as usize] = rest[0];
    Ok(fields)
}

/// Given SEW and LMUL as `vtype` holds them, and the length that is asked for unless it is VLMAX.
pub(super) fn set_length(b: &mut Builder, call: &Call) -> Result<Results> {
    let features = b.function.features;
    let fields = Operand::imm((call.number(b, 0) << 3 | call.number(b, 1)) as i32);
    let vtype = VectorType { kept: Kept::NOTHING, ..VectorType::decode(fields) };
    if vtype.ratio.max(vtype.element_bits) > widest_element(features) {
        let construct = format_args!("the intrinsic llvm.{} for {vtype}", call.name);
        return Err(Unsupported::new(construct));
    }
    let wanted = call.operands.get(2).map(|wanted| wanted.virt());
    let least = i64::from(least_length(features) / vtype.ratio);
    Ok(smallvec![match wanted.map(|wanted| (wanted, b.uniform_value(wanted))) {
        None | Some((_, Some(-1))) => {
            b.lane_count(ElementCount::scalable(BLOCK_BITS / vtype.ratio))
        }
        Some((wanted, Some(count))) if (0..=least).contains(&count) => wanted,
        Some((wanted, _)) => b.value(inst::VSETVLI, XLEN_INT, [wanted.into(), vtype.encode()]),
    }])
}
