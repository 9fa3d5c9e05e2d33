//! A target's own intrinsics: the table that is generated from its `intrinsics.def`.
//!
//! A pair in the table is the start and the length of a run in one of its pools, and a type is
//! packed as [`Type::raw`] has it. `docs/intrinsics.md` explains the notation.

mod expand;
mod listing;
mod rows;

use std::ops::Range;

pub use expand::Call;
use lanewright_mir::{Features, Machine, Type, Unsupported, VirtReg};
pub use rows::Values;

use crate::{Builder, Result, Results};

pub struct Intrinsics {
    pub names: &'static str,
    /// Sorted by name, and then in the order in which they are tried.
    pub declarations: &'static [Declaration],
    /// Indices into `parameters`: for each signature, its results and then its arguments.
    pub signatures: &'static [u16],
    pub parameters: &'static [Parameter],
    /// Closed ranges of immediates.
    pub ranges: &'static [[i32; 2]],
    pub steps: &'static [Step],
    pub features: &'static [u128],
    /// Calls the Rust function with this number.
    pub function: fn(u16, &mut Builder, &Call) -> Result<Results>,
}

pub struct Declaration {
    /// Without `llvm.` and without types.
    pub name: (u32, u8),
    /// Its length counts whole signatures.
    pub signatures: (u32, u16),
    pub results: u8,
    pub arguments: u8,
    pub steps: (u32, u8),
    pub features: u8,
    /// Whether only older versions of LLVM have it.
    pub is_old: bool,
}

pub struct Parameter {
    pub ty: u32,
    /// If there are any, the argument is a constant in one of these `ranges`.
    pub allowed: (u16, u8),
    /// If older signatures lack it, the value that it then has, unless that is undefined.
    pub missing: Option<Option<i8>>,
}

/// One step of a machine whose stack holds operands. What is left on it are the call's results.
#[derive(Clone, Copy)]
pub enum Step {
    Argument(u8),
    /// The negation of a constant argument, as an immediate.
    Negated(u8),
    Number(i32),
    Absent,
    /// Makes the top a value of this type: a number a constant, nothing an undefined value, and a
    /// register its own bits.
    Typed(u32),
    /// Makes the top a member of a sequence of this class.
    Member(u8),
    /// Starts the operands of the matching `Emit` or `Call`.
    Open,
    /// Gives the definition `first` and, outside other expressions, those after it that the call
    /// still needs. Without a type, they have the types of those results.
    Emit {
        opcode: u16,
        first: u8,
        members: Option<u8>,
        ty: u32,
    },
    Call {
        function: u16,
        ty: u32,
    },
}

/// A declaration and one of its signatures.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    declaration: &'static Declaration,
    signature: &'static [u16],
    /// A bit for each position in the signature that the call has no argument for.
    omitted: u32,
}

fn run((start, len): (impl Into<u32>, u8)) -> Range<usize> {
    let start = start.into() as usize;
    start..start + usize::from(len)
}

/// `name` without the type that ends it, if one does.
fn without_type(name: &str) -> Option<&str> {
    let (rest, last) = name.rsplit_once('.')?;
    // The name of a target extension type has dots of its own, and stands between two `t`.
    if last.contains('_') && last.ends_with('t') {
        return rest.rfind(".t").map(|end| &rest[..end]);
    }
    let digits = |each: char| each.is_ascii_digit();
    let lanes = last.strip_prefix("nxv").or(last.strip_prefix('v'));
    let element = lanes.map_or(last, |lanes| lanes.trim_start_matches(digits));
    let (letters, width) = element.split_at(element.find(digits)?);
    // Before pointers were opaque, what they point to followed their address space.
    // The reader numbers undeclared functions that differ only in their types.
    (letters == "p" || matches!(letters, "" | "i" | "f" | "bf") && width.chars().all(digits))
        .then_some(rest)
}

fn is_same(declared: u32, ty: Type) -> bool {
    let declared = Type::from_raw(declared);
    declared == ty
        || declared.is_pointer()
            && ty.is_pointer()
            && (declared.is_vector(), declared.count()) == (ty.is_vector(), ty.count())
}

impl Intrinsics {
    fn name(&self, declaration: &Declaration) -> &'static str {
        &self.names[run(declaration.name)]
    }

    fn parameter(&self, index: u16) -> &'static Parameter {
        &self.parameters[usize::from(index)]
    }

    fn forms(&self, declaration: &'static Declaration) -> impl Iterator<Item = Form> + use<> {
        let (pool, (start, count)) = (self.signatures, declaration.signatures);
        let size = usize::from(declaration.results + declaration.arguments);
        (0..usize::from(count)).map(move |index| Form {
            declaration,
            signature: &pool[start as usize + index * size..][..size],
            omitted: 0,
        })
    }

    /// The declarations of the function `name`, which are none if it is unknown.
    pub(crate) fn named(&self, name: &str) -> &'static [Declaration] {
        let names = std::iter::successors(name.strip_prefix("llvm."), |name| without_type(name));
        let mut runs = names.map(|name| {
            let all = self.declarations;
            let rest = &all[all.partition_point(|each| self.name(each) < name)..];
            &rest[..rest.partition_point(|each| self.name(each) == name)]
        });
        runs.find(|run| !run.is_empty()).unwrap_or_default()
    }

    /// The forms of `declarations` that have these types, of which the first are `results`.
    pub(crate) fn with_types(
        &self,
        declarations: &'static [Declaration],
        types: &[Type],
        results: usize,
    ) -> Vec<Form> {
        let fits = |form: &Form| {
            let given = (0..).zip(form.signature).filter(|(at, _)| form.omitted >> at & 1 == 0);
            let declared = given.map(|(_, &index): (u32, _)| self.parameter(index).ty);
            form.signature.len() == types.len() + form.omitted.count_ones() as usize
                && usize::from(form.declaration.results) == results
                && declared.zip(types).all(|(declared, &ty)| is_same(declared, ty))
        };
        let forms = || declarations.iter().flat_map(|each| self.forms(each));
        let exact: Vec<Form> = forms().filter(fits).collect();
        if !exact.is_empty() {
            return exact;
        }
        forms().flat_map(|form| self.older_forms(form)).find(fits).into_iter().collect()
    }

    /// `form` without some of its optional parameters, the earlier ones first.
    fn older_forms(&self, form: Form) -> impl Iterator<Item = Form> + use<> {
        let is_optional = |&index: &u16| u32::from(self.parameter(index).missing.is_some());
        let optional = form.signature.iter().rfold(0, |bits, index| bits << 1 | is_optional(index));
        let next =
            move |&set: &u32| Some(set.wrapping_sub(optional) & optional).filter(|&it| it != 0);
        std::iter::successors(next(&0), next).map(move |omitted| Form { omitted, ..form })
    }

    /// `given`, with values for the parameters that `form` says are omitted.
    fn completed(&self, b: &mut Builder, form: Form, given: &[VirtReg]) -> Values {
        let (mut arguments, results) = (Values::from_slice(given), form.declaration.results.into());
        for at in (results..form.signature.len()).filter(|at| form.omitted >> at & 1 != 0) {
            let parameter = self.parameter(form.signature[at]);
            let value = match (Type::from_raw(parameter.ty), parameter.missing.flatten()) {
                (ty, Some(number)) => b.constant(ty, number.into()),
                (ty, None) => b.undefined(ty),
            };
            arguments.insert(at - results, value);
        }
        arguments
    }

    /// The position of the first argument that is not the immediate that `form` asks for.
    fn bad_immediate(&self, b: &Builder, form: Form, arguments: &[VirtReg]) -> Option<usize> {
        let declared = &form.signature[form.declaration.results.into()..];
        declared.iter().zip(arguments).position(|(&index, &argument)| {
            let ranges = &self.ranges[run(self.parameter(index).allowed)];
            let allows = |value: i64| {
                ranges.iter().any(|&[low, high]| (low.into()..=high.into()).contains(&value))
            };
            let unused = 64u32.saturating_sub(b.type_of(argument).lane_bits());
            let either_way =
                |value: i64| allows(value) || allows(((value as u64) << unused >> unused) as i64);
            !ranges.is_empty() && !b.immediate_value(argument).is_some_and(either_way)
        })
    }

    fn missing_features(&self, b: &Builder, form: Form) -> Features {
        Features(self.features[usize::from(form.declaration.features)] & !b.function.features.0)
    }

    /// Expands the first of `forms`, of which there is one at least, that suits the call of `name`.
    pub(crate) fn translate(
        &self,
        b: &mut Builder,
        forms: &[Form],
        name: impl std::fmt::Display,
        arguments: &[VirtReg],
        results: &[Type],
    ) -> Result<Values> {
        let arguments = &self.completed(b, forms[0], arguments);
        let mut lacking = None;
        for &form in forms.iter().filter(|&&form| self.bad_immediate(b, form, arguments).is_none())
        {
            match self.missing_features(b, form) {
                Features(0) => return self.expand(b, form.declaration, arguments, results),
                missing => _ = lacking.get_or_insert(missing),
            }
        }
        let position =
            forms.iter().filter_map(|&form| self.bad_immediate(b, form, arguments)).max();
        Err(match lacking {
            Some(missing) => {
                let missing = feature_list(b.context.machine, missing);
                Unsupported::new(format_args!("the intrinsic {name} without {missing}"))
            }
            None => Unsupported::new(format_args!(
                "the intrinsic {name}, whose argument {} is not a constant in its range,",
                position.unwrap_or(0) + 1
            )),
        })
    }
}

/// As `-mattr` takes them.
fn feature_list(machine: &Machine, features: Features) -> String {
    let present = machine.features.iter().enumerate().filter(|(bit, _)| features.0 >> bit & 1 != 0);
    present.map(|(_, &name)| format!("+{}", machine.text(name))).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::without_type;

    #[test]
    fn only_types_are_taken_off_a_name() {
        for suffix in ["v4i32", "nxv2bf16", "f64", "p0", "p0v8i8", "v2p0", "ta.b.c_nxv8i8_2t"] {
            assert_eq!(without_type(&format!("x.y.{suffix}")), Some("x.y"), "{suffix}");
        }
        for suffix in ["u", "f32i64", "b64", "rot90"] {
            assert_eq!(without_type(&format!("x.y.{suffix}")), None, "{suffix}");
        }
    }
}
