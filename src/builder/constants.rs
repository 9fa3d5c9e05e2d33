//! Constants and global variables.

use std::fmt::{Arguments, Write as _};

use super::types::Shape;
use super::{Builder, Linkage, Type, Value, quote};

impl Builder {
    /// The low bits of `value` as an integer, or in each lane of a vector.
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        let name = self.name_of(self.lane_type(ty));
        let Some(bits @ 1..) = name.strip_prefix('i').and_then(|bits| bits.parse().ok()) else {
            return self.refuse("an integer constant has another type");
        };
        let unused = 128u32.saturating_sub(bits);
        self.splat(ty, format_args!("{}", value << unused >> unused))
    }

    /// `value` rounded to a float or a double, or that in each lane of a vector.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        let rounded = match self.lane_type(ty) {
            Type::FLOAT => f64::from(value as f32),
            Type::DOUBLE => value,
            _ => return self.refuse("a floating-point constant has another type"),
        };
        self.splat(ty, format_args!("0x{:016X}", rounded.to_bits()))
    }

    /// Zero, null, or an aggregate of those.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.value(ty, |text| *text += "zeroinitializer")
    }

    /// A value that must not matter, such as one whose every part will be replaced.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.value(ty, |text| *text += "poison")
    }

    /// A vector, an array or a structure of constants and addresses of globals.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        let [open, close] = match self.shape(ty) {
            Shape::Scalar => return self.refuse("an aggregate constant has a scalar type"),
            Shape::Vector { .. } => ["<", ">"],
            Shape::Array(_) => ["[", "]"],
            Shape::Struct(_) => ["{", "}"],
        };
        let mut list = String::new();
        self.check_values(members);
        self.write_arguments(members, false, &mut list);
        self.value(ty, |text| text.extend([open, &list, close]))
    }

    /// A pointer to a read-only copy of `bytes`. No zero is added to them.
    pub fn bytes(&mut self, bytes: &[u8]) -> Value {
        let address = self.named(&format!("lanewright.bytes.{}", self.values.len()));
        let name = self.spelling(address).1;
        let mut line = format!("{name} = private unnamed_addr constant [{} x i8] c", bytes.len());
        quote(bytes, &mut line);
        self.variables.extend([&line, "\n"]);
        address
    }

    /// A pointer to a new variable, which starts as the constant `initial`.
    pub fn variable(&mut self, name: &str, linkage: Linkage, initial: Value) -> Value {
        let address = self.named(name);
        let mut line = format!("{} = {}global ", self.spelling(address).1, linkage.keyword());
        self.check_values(&[initial]);
        self.write_arguments(&[initial], false, &mut line);
        self.variables.extend([&line, "\n"]);
        address
    }

    /// A pointer to a variable that something else defines.
    pub fn external_variable(&mut self, name: &str, ty: Type) -> Value {
        self.check_type(ty);
        let address = self.named(name);
        let line = format!("{} = external global {}\n", self.spelling(address).1, self.name_of(ty));
        self.variables += &line;
        address
    }

    fn splat(&mut self, ty: Type, lane: Arguments) -> Value {
        let element = self.lane_type(ty);
        if element == ty {
            return self.value(ty, |text| _ = text.write_fmt(lane));
        }
        let spelled = format!("splat ({} {lane})", self.name_of(element));
        self.value(ty, |text| *text += &spelled)
    }
}
