//! Reads an intrinsic's signature: its types, and the values that its immediates may have.

use lanewright_mir::Type;
use lanewright_support::ElementCount;

use crate::lines::number;
use crate::rules::simple_type;

/// What `T` and `U` stand for, and the features that this choice needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Bindings {
    types: [Type; 2],
    pub features: u128,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Parameter {
    pub ty: Type,
    /// If there are any, the argument is a constant in one of these closed ranges.
    pub allowed: Vec<[i32; 2]>,
    /// If older signatures lack it, the value that it then has, unless that is undefined.
    pub missing: Option<Option<i8>>,
}

/// Stands for a pointer of any width.
const POINTER: Type = Type::pointer(64);

impl Bindings {
    pub const NONE: Self = Self { types: [Type::NONE; 2], features: 0 };

    pub fn with(mut self, variable: &str, ty: Type) -> Self {
        self.types[usize::from(variable == "U")] = ty;
        self
    }

    pub fn needing(self, more: u128) -> Self {
        Self { features: self.features | more, ..self }
    }

    pub fn first(self) -> Type {
        self.types[0]
    }

    /// A type or a variable, and then any modifiers.
    pub fn ty(self, text: &str) -> Result<Type, String> {
        let mut words = text.split('.');
        let base = match words.next().unwrap_or_default() {
            "T" => Some(self.types[0]),
            "U" => Some(self.types[1]),
            name => named(name),
        };
        let ty = base.filter(|&ty| ty != Type::NONE).and_then(|ty| words.try_fold(ty, modified));
        ty.ok_or_else(|| format!("`{text}` is not a type when T is {}", self.types[0]))
    }

    /// A number, or `bits`, their logarithm `scale`, or `lanes` of a type, perhaps negated and
    /// perhaps less a number.
    fn bound(self, text: &str) -> Result<i32, String> {
        if let Some(rest) = text.strip_prefix('-') {
            return self.bound(rest).map(|value| -value);
        }
        let (text, less) = text.split_once('-').unwrap_or((text, "0"));
        let value = match text.rsplit_once('.') {
            Some((ty, "bits")) => self.ty(ty)?.lane_bits() as i32,
            Some((ty, "scale")) => self.ty(ty)?.lane_bits().ilog2() as i32,
            Some((ty, "lanes")) => self.ty(ty)?.count().min as i32,
            _ => number(text)?,
        };
        Ok(value - number::<i32>(less)?)
    }

    fn parameters(self, text: &str) -> Result<Vec<Parameter>, String> {
        let mut parameters = Vec::new();
        for word in text.split_whitespace() {
            let (word, count) = word.split_once('*').unwrap_or((word, "1"));
            let (word, missing) = match word.split_once('?') {
                Some((word, "")) => (word, Some(None)),
                Some((word, value)) => (word, Some(Some(number(value)?))),
                None => (word, None),
            };
            let (ty, ranges) = word.split_once('=').unwrap_or((word, ""));
            let range = |text: &str| {
                let (low, high) = text.split_once("..").unwrap_or((text, text));
                Ok([self.bound(low)?, self.bound(high)?])
            };
            let allowed = ranges.split_terminator('/').map(range).collect::<Result<_, String>>()?;
            parameters
                .extend(vec![Parameter { ty: self.ty(ty)?, allowed, missing }; number(count)?]);
        }
        Ok(parameters)
    }
}

fn named(name: &str) -> Option<Type> {
    if name == "ptr" { Some(POINTER) } else { simple_type(name) }
}

fn modified(ty: Type, modifier: &str) -> Option<Type> {
    let (lanes, bits) = (ty.count().min, ty.lane_bits());
    let of_width = |is_float: bool, bits: u32| {
        let element = simple_type(&format!("{}{bits}", if is_float { 'f' } else { 'i' }))?;
        Some(ty.with_element(element))
    };
    let vector = |min, element| Type::try_vector(ElementCount { min, ..ty.count() }, element);
    match modifier {
        "lane" => Some(ty.element()),
        "mask" => of_width(false, 1),
        "flags" => Some(Type::int(lanes.max(8))),
        "int" => of_width(false, bits),
        "float" => of_width(true, bits),
        "wide" => of_width(ty.is_float(), bits * 2),
        "narrow" => of_width(ty.is_float(), bits / 2),
        "twice" => vector(lanes * 2, ty.element()),
        "thrice" => vector(lanes * 3, ty.element()),
        "half" => vector(lanes / 2, ty.element()),
        _ => match (modifier.strip_prefix("as_"), modifier.strip_prefix("to")) {
            (Some(name), _) => vector(ty.min_bits() / named(name)?.lane_bits(), named(name)?),
            (_, Some(size)) => vector(size.parse::<u32>().ok()? / bits, ty.element()),
            _ => Some(ty.with_element(named(modifier)?)),
        },
    }
}

/// The results and the arguments.
pub(super) fn parse(text: &str, bindings: Bindings) -> Result<[Vec<Parameter>; 2], String> {
    let spaced = format!(" {text} ");
    let (results, arguments) = spaced.split_once(" = ").ok_or("a signature has a lone `=`")?;
    Ok([bindings.parameters(results)?, bindings.parameters(arguments)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_and_bounds_follow_the_variable() {
        let bindings = Bindings::NONE.with("T", Type::I16.times(4));
        let [results, arguments] =
            parse("T.wide*2 = T.as_i8 T.to128 i32=-T.bits..-1/T.lanes-1", bindings).unwrap();
        let types: Vec<Type> = results.iter().chain(&arguments).map(|each| each.ty).collect();
        let wide = Type::I32.times(4);
        assert_eq!(types, [wide, wide, Type::I8.times(8), Type::I16.times(8), Type::I32]);
        assert_eq!(arguments[2].allowed, [[-16, -1], [3, 3]]);
        assert!(parse("U = T", bindings).is_err());
    }
}
