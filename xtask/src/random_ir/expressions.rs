//! Random expressions. Each guards its own operands, so its value is never poison.

use super::builder::{Builder, Role, index_type, number};
use super::lanes::{is_division, is_shift};
use super::program::{Op, Operand, int};
use crate::matrix::float::{Format, Real};
use crate::matrix::inputs;
use crate::matrix::types::{Bits, Element, Type, is_set, ones};
use crate::random::Random;

const INTEGER: &[&str] = &[
    "add", "add", "add", "sub", "sub", "mul", "and", "and", "or", "or", "xor", "xor", "shl", "shl",
    "lshr", "lshr", "ashr", "sdiv", "udiv", "srem", "urem", "smin", "smax", "umin", "umax",
];
const RARE_INTEGER: &[&str] = &[
    "abs",
    "ctpop",
    "ctlz",
    "cttz",
    "bswap",
    "bitreverse",
    "fshl",
    "fshr",
    "sadd.sat",
    "uadd.sat",
    "ssub.sat",
    "usub.sat",
];
const FLOAT: &[&str] = &["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", "fneg", "fabs"];
const RARE_FLOAT: &[&str] =
    &["sqrt", "fma", "copysign", "minimum", "maximum", "floor", "ceil", "trunc", "round", "frem"];
const OVERFLOWING: &[&str] = &["sadd", "uadd", "ssub", "usub", "smul", "umul"];
const PREDICATES: &[&str] =
    &["eq", "eq", "ne", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: &[&str] = &[
    "oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge",
    "uno",
];
const REDUCTIONS: &[&str] =
    &["add", "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];

/// `is_uniform` makes all lanes equal.
pub fn constant(random: &mut Random, ty: Type, is_uniform: bool) -> Operand {
    let mut lanes = vec![inputs::any(random, ty.element); ty.count()];
    if !is_uniform {
        lanes.fill_with(|| inputs::any(random, ty.element));
    }
    Operand::Constant(ty, lanes)
}

fn float(ty: Type, format: Format, value: i64) -> Operand {
    Operand::Constant(ty, vec![format.encode(&Real::scaled(value, 0)); ty.count()])
}

impl Builder<'_> {
    pub fn any_type(&mut self) -> Type {
        self.random.pick(&self.style.types)
    }

    pub fn integer_type(&mut self) -> Type {
        Some(self.any_type()).filter(|ty| ty.is_int() && ty.lanes.is_none()).unwrap_or(int(32))
    }

    /// One of the program's types with the lanes of `ty`, which need not be a mask.
    fn type_like(&mut self, ty: Type) -> Type {
        let alike: Vec<_> =
            self.style.types.iter().copied().filter(|it| it.lanes == ty.lanes).collect();
        if alike.is_empty() { ty.of(Element::Int(32)) } else { self.random.pick(&alike) }
    }

    fn constant(&mut self, ty: Type) -> Operand {
        if ty.is_int() && self.random.one_in(3) {
            return number(ty, self.random.pick(&[0, 0, 1, -1, 2, 3, 8, 255, 10, -3, -7]));
        }
        let is_uniform = self.style.vscale.is_some() || self.random.one_in(2);
        constant(self.random, ty, is_uniform)
    }

    pub fn expression(&mut self, ty: Type, depth: usize) -> Operand {
        let value = match depth.checked_sub(1) {
            Some(depth) if !self.random.one_in(6) => self.operation(ty, depth),
            _ => self.leaf(ty),
        };
        if matches!(value, Operand::Value(_)) {
            self.scope.known.push((value.clone(), 0));
        }
        value
    }

    fn expression_or_constant(&mut self, ty: Type, depth: usize) -> Operand {
        if self.random.below(5) < 2 { self.constant(ty) } else { self.expression(ty, depth) }
    }

    fn leaf(&mut self, ty: Type) -> Operand {
        let known = self.scope.known.iter().filter(|it| self.type_of(&it.0) == ty);
        let known: Vec<_> = known.map(|it| it.0.clone()).collect();
        let is_number = |role: &Role| matches!(role, Role::Data | Role::Counter { .. });
        let numbers: Vec<_> =
            (0..self.variables.len()).filter(|&it| is_number(&self.variables[it].role)).collect();
        let alike: Vec<_> =
            numbers.iter().copied().filter(|&it| self.variables[it].ty == ty).collect();
        match self.random.below(16) {
            0 => self.constant(ty),
            1..4 if ty.width().is_multiple_of(8) => self.load(ty),
            1..7 if !known.is_empty() => {
                let reach = self.random.pick(&[3, known.len()]).min(known.len());
                known[known.len() - 1 - self.random.below(reach)].clone()
            }
            1..14 if !alike.is_empty() => {
                let variable = self.random.pick(&alike);
                self.read(variable)
            }
            _ if numbers.is_empty() => known.last().cloned().unwrap_or_else(|| self.constant(ty)),
            _ => {
                let variable = self.random.pick(&numbers);
                let value = self.read(variable);
                self.convert(value, ty)
            }
        }
    }

    fn operation(&mut self, ty: Type, depth: usize) -> Operand {
        let is_rare = self.style.has_rare_operations && self.random.one_in(4);
        match self.random.below(16) {
            0..12 if ty.width() == 1 => self.condition(ty, depth),
            0 | 1 => {
                let mask = if self.random.one_in(4) { int(1) } else { ty.mask() };
                let truth = self.condition(mask, depth.min(1));
                let [mut x, y] = [(); 2].map(|()| self.expression_or_constant(ty, depth));
                if ty.is_int() && self.random.one_in(4) {
                    x = self.binary("add", y.clone(), x);
                }
                self.select(truth, x, y)
            }
            2..5 => {
                let from = match self.random.below(6) {
                    0 => ty.mask(),
                    1 | 2 => self.any_type(),
                    _ => self.type_like(ty),
                };
                let mut value = self.expression(from, depth);
                if self.random.one_in(4) {
                    let between = self.type_like(from);
                    value = self.convert(value, between);
                }
                self.convert(value, ty)
            }
            5 if is_rare => {
                let value = self.expression(ty, depth);
                let fits = ty == int(32) || ty == index_type();
                self.emit(if fits { Op::Opaque } else { Op::Freeze }, ty, [value])
            }
            6 if is_rare && ty.is_int() => {
                let [value, overflows] = self.overflowing(ty, depth);
                let other = self.constant(ty);
                self.select(overflows, other, value)
            }
            7 | 8 if ty.lanes.is_some() => self.rearrangement(ty, depth),
            9 if ty.is_int() && ty.width() <= 32 && ty.element.is_native() => {
                self.widened(ty, depth)
            }
            _ => {
                let names = match ty.is_int() {
                    true => [INTEGER, RARE_INTEGER],
                    false => [FLOAT, RARE_FLOAT],
                };
                let name = self.random.pick(names[usize::from(is_rare)]);
                self.arithmetic(name, ty, depth)
            }
        }
    }

    fn arithmetic(&mut self, name: &'static str, ty: Type, depth: usize) -> Operand {
        let x = self.expression(ty, depth);
        let mut operands = vec![x.clone()];
        match name {
            _ if is_shift(name) => return self.shift(name, x, depth),
            _ if is_division(name) && ty.width() == 1 => return x,
            _ if is_division(name) => operands.push(self.divisor(ty, depth)),
            "bswap" if !ty.width().is_multiple_of(16) => return x,
            "frem" | "fma" if self.style.vscale.is_some() || ty.width() == 16 => return x,
            "abs" | "ctpop" | "ctlz" | "cttz" | "bswap" | "bitreverse" => {}
            "fneg" | "fabs" | "sqrt" | "floor" | "ceil" | "trunc" | "round" => {}
            "fshl" | "fshr" | "fma" => {
                operands.push(if self.random.one_in(2) { x } else { self.expression(ty, depth) });
                operands.push(self.expression_or_constant(ty, 0));
            }
            "copysign" => {
                let sign = self.expression(ty, depth);
                operands.push(self.without_nans(sign));
            }
            _ => {
                operands.push(self.expression_or_constant(ty, depth));
                operands.rotate_left(usize::from(self.random.one_in(5)));
            }
        }
        self.emit(Op::Arithmetic(name), ty, operands)
    }

    fn shift(&mut self, name: &'static str, x: Operand, depth: usize) -> Operand {
        let ty = self.type_of(&x);
        let width = ty.width() as i64;
        if width == 1 || !self.random.one_in(3) {
            let any = self.random.below(ty.width()) as i64;
            let count = self.random.pick(&[1, 2, 3, 8, width / 2, width - 1, any, any]);
            return self.with_number(name, x, count % width);
        }
        let count = self.expression(ty, depth);
        let count = match self.random.below(4) {
            0 => self.with_number("umin", count, width - 1),
            1 => {
                let shifted = self.binary(name, x, count.clone());
                let fits = self.compare("ult", count, number(ty, width));
                return self.select(fits, shifted, number(ty, 0));
            }
            _ => self.with_number("and", count, (1 << width.ilog2()) - 1),
        };
        self.binary(name, x, count)
    }

    /// Neither 0 nor -1.
    fn divisor(&mut self, ty: Type, depth: usize) -> Operand {
        let traps = |bits: &Bits| !is_set(bits) || *bits == ones(ty.width());
        let value = self.expression_or_constant(ty, depth);
        if let Operand::Constant(_, lanes) = &value
            && !lanes.iter().any(traps)
        {
            return value;
        }
        let next = self.with_number("add", value.clone(), 1);
        let traps = self.compare("ule", next, number(ty, 1));
        self.select(traps, number(ty, 1), value)
    }

    /// Arithmetic in wider lanes and back, as in averages, high products and saturation.
    fn widened(&mut self, ty: Type, depth: usize) -> Operand {
        let factor = if ty.width() <= 16 && self.random.one_in(3) { 4 } else { 2 };
        let (width, wide) = (ty.width() as i64, ty.of(Element::Int(factor * ty.width())));
        let mut extension = self.random.pick(&["zext", "sext"]);
        let [x, y] = [(); 2].map(|()| {
            let value = self.expression(ty, depth.min(1));
            extension = self.random.pick(&[extension, extension, extension, "zext", "sext"]);
            let value = self.emit(Op::Cast(extension), wide, [value]);
            match self.random.below(8) {
                0 => self.with_number("ashr", value, 1),
                1 => self.with_number("lshr", value, width),
                _ => value,
            }
        });
        let name = self.random.pick(&["add", "sub", "mul"]);
        let mut value = self.binary(name, x, y);
        if name == "sub" && self.random.one_in(2) {
            value = self.emit(Op::Arithmetic("abs"), wide, [value]);
        }
        let half = 1 << (width - 1);
        let steps: [&[_]; 8] = [
            &[],
            &[("lshr", width)],
            &[("ashr", width - 1)],
            &[("add", 1), ("lshr", 1)],
            &[("ashr", 1)],
            &[("smin", half - 1), ("smax", -half)],
            &[("smax", 0), ("smin", 2 * half - 1)],
            &[("umin", 2 * half - 1)],
        ];
        for &(name, operand) in self.random.pick(&steps) {
            value = self.with_number(name, value, operand);
        }
        self.emit(Op::Cast("trunc"), ty, [value])
    }

    fn overflowing(&mut self, ty: Type, depth: usize) -> [Operand; 2] {
        let operands = [self.expression(ty, depth), self.expression_or_constant(ty, depth)];
        let name = self.random.pick(OVERFLOWING);
        let pair = self.emit(Op::Overflowing(name), ty, operands);
        let value = self.emit(Op::Field(0), ty, [pair.clone()]);
        self.scope.known.push((value.clone(), 0));
        [value, self.emit(Op::Field(1), ty.mask(), [pair])]
    }

    pub fn condition(&mut self, mask: Type, depth: usize) -> Operand {
        let ty = self.type_like(mask);
        let truth = match self.random.below(12) {
            0..3 if depth > 0 => {
                let [x, y] = [(); 2].map(|()| self.condition(mask, depth - 1));
                match self.random.pick(&["and", "or", "xor", "&&", "||"]) {
                    "&&" => self.select(x, y, number(mask, 0)),
                    "||" => self.select(x, number(mask, 1), y),
                    name => self.binary(name, x, y),
                }
            }
            3 => self.leaf(mask),
            7 if mask.lanes.is_none() && self.style.has_rare_operations => self.bytes_differ(),
            4 if ty.is_int() && self.style.has_rare_operations => {
                self.overflowing(ty, 0)[1].clone()
            }
            8 | 9 if ty.is_int() => {
                // Both sides lie around one number, so that the boundary is met.
                let middle = self.random.pick(&[0, 0, 0, 127, 255, 4096, i32::MAX.into()]);
                let any = self.expression(ty, depth);
                let low = self.with_number("and", any, 3);
                let x = self.with_number("add", low, middle - 1);
                let y = number(ty, middle - 1 + self.random.below(3) as i64);
                let predicate = self.random.pick(PREDICATES);
                self.compare(predicate, x, y)
            }
            5 | 6 if ty.is_int() => {
                let (value, bit) =
                    (self.expression(ty, depth), self.random.below(ty.width().min(64)));
                let bits = self.random.pick(&[1 << bit, 1, 3, 0x180]);
                let (bits, predicate) =
                    (self.with_number("and", value, bits), self.random.pick(&["eq", "ne"]));
                self.compare(predicate, bits, number(ty, 0))
            }
            _ => {
                let (x, y) = (self.expression(ty, depth), self.expression_or_constant(ty, 0));
                let predicate =
                    self.random.pick(if ty.is_int() { PREDICATES } else { FLOAT_PREDICATES });
                self.compare(predicate, x, y)
            }
        };
        self.scope.known.push((truth.clone(), 0));
        truth
    }

    fn lane_index(&mut self, lanes: usize) -> Operand {
        if !self.random.one_in(4) {
            return number(int(32), self.random.below(lanes) as i64);
        }
        let index = self.expression(int(32), 0);
        self.with_number("and", index, (1 << lanes.ilog2()) - 1)
    }

    fn rearrangement(&mut self, ty: Type, depth: usize) -> Operand {
        let x = self.expression(ty, depth);
        if self.style.vscale.is_some() || self.random.one_in(3) {
            let operands =
                [x, self.expression(ty.element.scalar(), depth), self.lane_index(ty.count())];
            return self.emit(Op::Insert, ty, operands);
        }
        let y = self.expression_or_constant(ty, depth);
        self.shuffle(x, y, ty.count())
    }

    fn shuffle(&mut self, x: Operand, y: Operand, lanes: usize) -> Operand {
        let from = self.type_of(&x);
        let (count, pattern) = (from.count(), self.random.below(6));
        let start = self.random.below(count);
        let source = |lane: usize| match pattern {
            0 => start + lane,
            1 => 2 * lane + start % 2,
            2 => lane / 2 + lane % 2 * count,
            3 => lane + self.random.below(2) * count,
            _ => self.random.below(2 * count),
        };
        let mask = (0..lanes).map(source).map(|it| it % (2 * count)).collect();
        self.emit(Op::Shuffle(mask), from.element.times(lanes), [x, y])
    }

    /// The reference leaves the sign and the payload of a NaN open.
    pub fn without_nans(&mut self, value: Operand) -> Operand {
        let ty = self.type_of(&value);
        let Element::Float(format) = ty.element else { return value };
        let is_nan = self.compare("uno", value.clone(), value.clone());
        self.select(is_nan, float(ty, format, 3), value)
    }

    pub fn bits_of(&mut self, value: Operand) -> Operand {
        let ty = self.type_of(&value);
        if ty.is_int() {
            return value;
        }
        let value = self.without_nans(value);
        self.emit(Op::Cast("bitcast"), ty.of(Element::Int(ty.width())), [value])
    }

    /// Some value of type `to` that depends on `value`.
    pub fn convert(&mut self, value: Operand, to: Type) -> Operand {
        let from = self.type_of(&value);
        let is_fixed = self.style.vscale.is_none();
        let value = match (from.lanes, to.lanes) {
            (these, those) if these == those => value,
            _ if is_fixed
                && to.is_int()
                && from.count() * from.width() == to.count() * to.width() =>
            {
                let bits = self.bits_of(value);
                return self.emit(Op::Cast("bitcast"), to, [bits]);
            }
            (Some(_), Some(lanes)) if is_fixed => self.shuffle(value.clone(), value, lanes),
            (None, _) => {
                let lane = self.cast(value, to.element.scalar());
                return self.emit(Op::Splat, to, [lane]);
            }
            (Some(lanes), _) => {
                let scalar = if from.is_int() && self.random.one_in(2) {
                    let name = self.random.pick(REDUCTIONS);
                    self.emit(Op::Reduce(name), from.element.scalar(), [value])
                } else {
                    let index = self.lane_index(lanes);
                    self.emit(Op::Extract, from.element.scalar(), [value, index])
                };
                return self.convert(scalar, to);
            }
        };
        self.cast(value, to)
    }

    fn cast(&mut self, mut value: Operand, to: Type) -> Operand {
        let from = self.type_of(&value);
        let name = match (from.element, to.element) {
            _ if from == to => return value,
            (Element::Int(_), Element::Int(_)) if from.width() > to.width() => "trunc",
            (Element::Int(_), Element::Int(_)) => self.random.pick(&["zext", "sext"]),
            (Element::Int(_), _) => self.random.pick(&["sitofp", "uitofp"]),
            (Element::Float(format), Element::Int(8..)) if self.random.one_in(2) => {
                let result = self.emit(Op::Cast("fptosi"), to, [value.clone()]);
                let size = self.emit(Op::Arithmetic("fabs"), from, [value]);
                let limit = float(from, format, 1 << (to.width() - 1).min(62));
                let fits = self.compare("olt", size, limit);
                return self.select(fits, result, number(to, 1));
            }
            (_, Element::Int(_)) => self.random.pick(&["fptosi.sat", "fptoui.sat"]),
            _ if from.width() < to.width() => "fpext",
            _ => {
                if from.width() == to.width() {
                    value = self.cast(value, to.of(Element::Float(Format::SINGLE)));
                }
                "fptrunc"
            }
        };
        self.emit(Op::Cast(name), to, [value])
    }
}
