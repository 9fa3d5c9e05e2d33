//! The instructions that many operations are built from, each added with its expected lanes.

use super::function::{Function, Value, list};
use super::types::{Bits, Element, HALF, Type, is_set, pack, small, unpack};
use super::{inputs, oracle};
use crate::random::Random;

const INTEGER_PREDICATES: [&str; 10] =
    ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_PREDICATES: [&str; 16] = [
    "oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge",
    "uno", "true", "false",
];
const BINARY_OPERATORS: [&str; 18] = [
    "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem",
    "fadd", "fsub", "fmul", "fdiv", "frem",
];

/// How an operand is given, since each way has its own instructions.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Variable,
    Splat,
    UniformConstant,
    Constant,
}

pub const FORMS: [Form; 4] = [Form::Variable, Form::UniformConstant, Form::Constant, Form::Splat];

pub fn predicates(element: Element) -> &'static [&'static str] {
    if element.is_float() { &FLOAT_PREDICATES } else { &INTEGER_PREDICATES }
}

impl Function {
    pub fn operand_with(
        &mut self,
        ty: Type,
        form: Form,
        mut lane: impl FnMut(&mut Random) -> Bits,
    ) -> Value {
        match form {
            Form::Splat if ty.lanes.is_some() => {
                let scalar = self.input_with(ty.element.scalar(), |random, _| lane(random));
                self.splat(&scalar, ty)
            }
            Form::Variable | Form::Splat => self.input_with(ty, |random, _| lane(random)),
            Form::UniformConstant => {
                let lane = lane(&mut self.random);
                self.uniform(ty, lane)
            }
            Form::Constant => {
                let lanes: Vec<_> = (0..ty.count()).map(|_| lane(&mut self.random)).collect();
                self.constant(ty, &lanes)
            }
        }
    }

    pub fn operand(&mut self, ty: Type, form: Form) -> Value {
        self.operand_with(ty, form, |random| inputs::any(random, ty.element))
    }

    /// A variable with some lanes that are equal, or nearly so, to those of `other`.
    pub fn input_like(&mut self, other: &Value) -> Value {
        let element = other.ty.element;
        self.input_with(other.ty, |random, position| match random.below(4) {
            0 => inputs::close_to(random, element, &other.lanes[position]),
            _ => inputs::any(random, element),
        })
    }

    /// A compare of two new variables.
    pub fn condition(&mut self, ty: Type) -> Value {
        let a = self.input(ty);
        let b = self.input_like(&a);
        let predicate = self.random.pick(predicates(ty.element));
        self.compare(predicate, &a, &b)
    }

    /// Lanes for a mask. The first trials have none, all and one of them set.
    pub fn mask_lanes(&mut self, ty: Type) -> Vec<Bits> {
        let only = self.random.below(ty.count());
        self.draw(ty, |random, position| match position / ty.count() {
            0 => false.into(),
            1 => true.into(),
            2 => (position % ty.count() == only).into(),
            _ => random.one_in(2).into(),
        })
    }

    /// A mask of the shape of `ty` with these lanes, from memory or from a compare of some width.
    pub fn mask_of(&mut self, ty: Type, lanes: Vec<Bits>) -> Value {
        if self.random.one_in(4) {
            return self.input_of(ty.mask(), lanes);
        }
        let own = ty.width().next_power_of_two().clamp(8, 64);
        let width = self.random.pick(&[own, own, own, own, 8, 16, 32, 64]);
        let wide = ty.of(Element::Int(width));
        let signs = self.input_with(wide, |random, position| {
            (&lanes[position] << (width - 1)) | inputs::uniform(random, width - 1)
        });
        self.compare("slt", &signs, &self.uniform(wide, 0u8))
    }

    pub fn mask(&mut self, ty: Type) -> Value {
        let lanes = self.mask_lanes(ty);
        self.mask_of(ty, lanes)
    }

    /// An operator or intrinsic whose result has the type of its first operand.
    pub fn apply(&mut self, name: &str, operands: &[&Value]) -> Value {
        let ty = operands[0].ty;
        let text = match name {
            "fneg" => format!("fneg {}", operands[0]),
            _ if BINARY_OPERATORS.contains(&name) => {
                format!("{name} {}, {}", operands[0], operands[1].name)
            }
            _ => self.call(ty, name, &[ty], operands),
        };
        self.computed(text, name, operands)
    }

    /// An instruction with any text, which computes `name` on `operands`.
    pub fn computed(&mut self, text: String, name: &str, operands: &[&Value]) -> Value {
        let ty = operands[0].ty;
        let rounds = matches!(name, "fadd" | "fsub" | "fmul" | "fdiv" | "fma" | "sqrt");
        self.rounds_to_half |= rounds && ty.element == HALF;
        let lanes_at = |position| -> Vec<_> {
            operands.iter().map(|operand| operand.broadcast(position, ty.count())).collect()
        };
        let lane = |position| oracle::arithmetic(name, ty.element, &lanes_at(position));
        let mut value = self.define(ty, text, lane);
        if let ("minnum" | "maxnum", Element::Float(format)) = (name, ty.element) {
            let are_zeros = |&position: &usize| {
                lanes_at(position).iter().all(|lane| format.decode(lane).is_zero())
            };
            value.open = (0..value.lanes.len()).filter(are_zeros).collect();
        }
        value
    }

    pub fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        let element = a.ty.element;
        let name = if element.is_float() { "fcmp" } else { "icmp" };
        self.define(a.ty.mask(), format_args!("{name} {predicate} {a}, {}", b.name), |position| {
            oracle::compare(predicate, element, &a.lanes[position], &b.lanes[position]).into()
        })
    }

    pub fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        self.define(a.ty, format_args!("select {condition}, {a}, {b}"), |position| {
            let chosen = if is_set(condition.broadcast(position, a.ty.count())) { a } else { b };
            chosen.lanes[position].clone()
        })
    }

    /// `name` may be followed by flags.
    pub fn cast(&mut self, name: &str, value: &Value, to: Element) -> Value {
        let ty = value.ty.of(to);
        self.rounds_to_half |= to == HALF;
        self.define(ty, format_args!("{name} {value} to {ty}"), |position| {
            oracle::cast(name, value.ty.element, to, &value.lanes[position])
        })
    }

    pub fn bitcast(&mut self, value: &Value, ty: Type) -> Value {
        let trials = value.lanes.chunks(value.ty.count());
        let recut = |trial| unpack(&pack(trial, value.ty.width()), ty.width(), ty.count());
        let name = self.instruction(format_args!("bitcast {value} to {ty}"));
        Value { ty, name, lanes: trials.flat_map(recut).collect(), open: Vec::new() }
    }

    pub fn poison(&self, ty: Type) -> Value {
        let lanes = vec![Bits::ZERO; self.trials * ty.count()];
        Value { ty, name: "poison".into(), open: (0..lanes.len()).collect(), lanes }
    }

    pub fn index(&self, index: usize) -> Value {
        self.uniform(Element::Int(32).scalar(), index)
    }

    pub fn insert(&mut self, vector: &Value, scalar: &Value, index: &Value) -> Value {
        let count = vector.ty.count();
        let is_hit = |position: usize| small(&index.lanes[position / count]) == position % count;
        let text = format_args!("insertelement {vector}, {scalar}, {index}");
        let value = self.define(vector.ty, text, |position| {
            (if is_hit(position) { scalar } else { vector }).broadcast(position, count).clone()
        });
        Value { open: vector.open.iter().copied().filter(|&open| !is_hit(open)).collect(), ..value }
    }

    pub fn extract(&mut self, vector: &Value, index: &Value) -> Value {
        let text = format_args!("extractelement {vector}, {index}");
        self.define(vector.ty.element.scalar(), text, |trial| {
            vector.trial(trial)[small(&index.lanes[trial])].clone()
        })
    }

    pub fn splat(&mut self, scalar: &Value, ty: Type) -> Value {
        let poison = self.poison(ty);
        let first = self.insert(&poison, scalar, &self.index(0));
        self.shuffle(&first, &poison, &vec![Some(0); ty.count()])
    }

    /// `None` in the mask is a poison lane.
    pub fn shuffle(&mut self, a: &Value, b: &Value, mask: &[Option<usize>]) -> Value {
        let lane =
            |index: &Option<usize>| index.map_or("i32 poison".into(), |i| format!("i32 {i}"));
        let indices = list(mask.iter().map(lane));
        let text = format!("shufflevector {a}, {b}, <{} x i32> <{indices}>", mask.len());
        self.permuted(text, &[a, b], mask)
    }

    /// An instruction with any text, which picks lanes from `sources` laid end to end.
    pub fn permuted(&mut self, text: String, sources: &[&Value], mask: &[Option<usize>]) -> Value {
        let Type { element, .. } = sources[0].ty;
        let value = self.define(element.times(mask.len()), text, |position| {
            let index = mask[position % mask.len()].unwrap_or(0);
            let mut lanes = sources.iter().flat_map(|source| source.trial(position / mask.len()));
            lanes.nth(index).expect("the mask is in range").clone()
        });
        let open = (0..value.lanes.len()).filter(|position| mask[position % mask.len()].is_none());
        Value { open: open.collect(), ..value }
    }
}
