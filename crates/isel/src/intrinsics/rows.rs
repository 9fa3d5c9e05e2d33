//! Writes an instruction on the values of an intrinsic, which may not be where it wants them.
//!
//! The legalizer leaves target instructions alone. So a value whose type no register of the
//! operand's bank holds is bitcast to one that does, and a result is bitcast back.

use lanewright_mir::opcode::G_BUILD_VECTOR;
use lanewright_mir::{Opcode, Operand, RegClass, Role, Type, Unsupported, VirtReg};
use smallvec::SmallVec;

use super::expand::typed;
use crate::builder::Operands;
use crate::{Builder, Result};

pub type Values = SmallVec<[VirtReg; 4]>;

impl Builder<'_> {
    /// Appends an instruction of either kind, and gives its first definition, which has type `ty`.
    pub fn row(&mut self, opcode: Opcode, ty: Type, uses: &[Operand]) -> Result<VirtReg> {
        Ok(self.instruction(opcode, &[ty], None, uses)?[0])
    }

    /// Appends an instruction of either kind, and gives its definitions. The first have `types`;
    /// the others have the type of the use that they are tied to, or else the first's. With
    /// `members`, they are a sequence of that class.
    pub fn instruction(
        &mut self,
        opcode: Opcode,
        types: &[Type],
        members: Option<RegClass>,
        uses: &[Operand],
    ) -> Result<Values> {
        let machine = self.context.machine;
        let Some(info) = machine.info(opcode) else { return self.generic(opcode, types, uses) };
        let row = machine.operands_of(info);
        let (defs, wanted) =
            row.split_at(row.partition_point(|each| each.role.contains(Role::DEF)));
        debug_assert_eq!(uses.len(), wanted.len(), "operands of {}", machine.name_of(opcode));

        let mut operands = Operands::from_elem(Operand::NONE, defs.len());
        let mut tied = SmallVec::<[Type; 4]>::new();
        for (&operand, wanted) in uses.iter().zip(wanted) {
            operands.push(match operand.as_virt() {
                None => operand,
                Some(value) if wanted.class == RegClass::NONE => self.immediate(value)?,
                Some(value) => {
                    let ty = self.held_in(wanted.class, self.type_of(value))?;
                    tied.extend(wanted.role.contains(Role::TIED).then_some(ty));
                    typed(self, operand, ty).into()
                }
            });
        }
        let mut tied = tied.into_iter();
        for (index, def) in defs.iter().enumerate() {
            let partner = if def.role.contains(Role::TIED) { tied.next() } else { None };
            let ty = types.get(index).copied().or(partner).unwrap_or_else(|| types[0]);
            let ty = self.held_in(def.class, ty)?;
            operands[index] = self.register(ty).into();
        }

        let inst = self.emit_target(opcode, &operands);
        let classes = defs.iter().map(|_| members).chain(uses.iter().map(|u| u.sequence_class()));
        for (operand, class) in self.function.operands_mut(inst).iter_mut().zip(classes) {
            *operand = class.map_or(*operand, |class| operand.member_of(class));
        }
        let result = |(index, &def): (usize, &Operand)| match types.get(index) {
            Some(&ty) => typed(self, def, ty),
            None => def.virt(),
        };
        Ok(operands[..defs.len()].iter().enumerate().map(result).collect())
    }

    /// A number in place of a register is a constant like the first use, or like the result.
    fn generic(&mut self, opcode: Opcode, types: &[Type], uses: &[Operand]) -> Result<Values> {
        let (defs, letters) = opcode.shape().split_once('=').expect("a fixed shape");
        let results: Values = types[..defs.len()].iter().map(|&ty| self.register(ty)).collect();
        let mut operands: Operands = results.iter().map(|&result| Operand::def(result)).collect();
        let like = uses.iter().find_map(|operand| operand.as_virt());
        let like = like.map_or_else(|| types[0], |first| self.type_of(first));
        for (&operand, letter) in uses.iter().zip(letters.chars().chain(std::iter::repeat('+'))) {
            operands.push(match (letter, operand.as_virt()) {
                ('i', Some(value)) => self.immediate(value)?,
                ('a'..='d', None) => typed(self, operand, like).into(),
                _ => operand,
            });
        }
        self.emit(opcode, &operands);
        Ok(results)
    }

    /// The value of a constant, or of all lanes of one that are defined.
    pub(super) fn immediate_value(&self, value: VirtReg) -> Option<i64> {
        self.uniform_value(value).or_else(|| {
            self.floats(value).then_some(())?;
            let (opcode, operands) = self.function.definition(value);
            let lanes = operands.iter().filter_map(|operand| operand.as_use());
            let mut defined = lanes.filter(|&lane| !self.is_undefined(lane));
            let first = self.uniform_value(defined.next().filter(|_| opcode == G_BUILD_VECTOR)?)?;
            defined.all(|lane| self.uniform_value(lane) == Some(first)).then_some(first)
        })
    }

    fn immediate(&mut self, value: VirtReg) -> Result<Operand> {
        let number = self.immediate_value(value);
        let number = number.ok_or_else(|| Unsupported::new("an immediate that is no constant"))?;
        Ok(self.function.imm(if self.type_of(value) == Type::I1 { number & 1 } else { number }))
    }

    /// `ty` or another type of its size, which the bank of `class` holds.
    fn held_in(&self, class: RegClass, ty: Type) -> Result<Type> {
        let (legality, bank) =
            (self.context.legality, self.context.machine.registers.class(class).bank);
        let is_held = |&ty: &Type| legality.holds(ty) && legality.home(ty).1 == bank;
        if is_held(&ty) {
            return Ok(ty);
        }
        let bits = ty.bits().unwrap_or(0);
        let scalars = [Type::int(bits), Type::HALF, Type::F32, Type::F64];
        let vectors =
            [Type::I32, Type::I1].map(|lane| lane.times((bits / lane.lane_bits()).max(2)));
        let mut others =
            vectors.into_iter().chain(scalars).filter(|other| other.min_bits() == bits);
        others
            .find(is_held)
            .ok_or_else(|| Unsupported::new(format_args!("an intrinsic on the type {ty}")))
    }
}
