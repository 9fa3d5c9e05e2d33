//! Writes the C for a batch of signatures: one file that calls them, and one that defines them.
//!
//! The callee checks every scalar of every argument and the caller checks every scalar of the
//! result. A failed check prints the function and the expression.

use super::types::{Leaf, Mix, Type};
use crate::random::Random;
use crate::target::Target;

const PRELUDE: &str = "\
#include <stdarg.h>
void wrong(const char *function, const char *place);
#define CHECK(place, value) if ((place) != (value)) wrong(__func__, #place)
";

/// Counts a function's failures as one, so that the report reaches every broken signature.
const REPORTER: &str = r#"
int dprintf(int, const char *, ...);
static const char *last_wrong;
void wrong(const char *function, const char *place) {
  if (function != last_wrong)
    dprintf(2, "%s: wrong %s\n", function, place);
  last_wrong = function;
}
"#;

pub struct Sources {
    pub caller: String,
    pub callee: String,
}

/// An argument or a result.
struct Value {
    name: String,
    type_name: String,
    definition: String,
    leaves: Vec<Leaf>,
}

struct Signature {
    name: String,
    arguments: Vec<Value>,
    /// For a variadic function, how many arguments come before `...`.
    named: Option<usize>,
    result: Option<Value>,
}

pub fn generate(target: &Target, mut random: Random, count: usize) -> Sources {
    let (mut caller, mut callee) = (format!("{PRELUDE}{REPORTER}"), PRELUDE.to_string());
    let mut main = String::from("\nint main(void) {\n");
    for index in 0..count {
        let signature = Signature::random(target, &mut random, format!("f{index}"));
        caller += &signature.caller();
        callee += &signature.callee();
        main += &format!("  call_f{index}();\n");
    }
    Sources { caller: caller + &main + "  return last_wrong != 0;\n}\n", callee }
}

impl Value {
    fn new(random: &mut Random, function: &str, name: String, of: &Type) -> Self {
        let type_name = format!("{function}_{name}");
        let definition = format!("typedef {};\n", of.declare(&type_name));
        Self { leaves: of.value(random, &name), name, type_name, definition }
    }

    fn declaration(&self) -> String {
        format!("{} {}", self.type_name, self.name)
    }

    fn assignments(&self) -> String {
        let line = |Leaf { place, literal }: &Leaf| format!("  {place} = {literal};\n");
        format!("  {};\n{}", self.declaration(), self.leaves.iter().map(line).collect::<String>())
    }

    fn checks(&self) -> String {
        let line = |Leaf { place, literal }: &Leaf| format!("  CHECK({place}, {literal});\n");
        self.leaves.iter().map(line).collect()
    }
}

impl Signature {
    fn random(target: &Target, random: &mut Random, name: String) -> Self {
        let mix = random.pick(&[Mix::Integers, Mix::Floats, Mix::Anything, Mix::Anything]);
        let limit = random.pick(&[4, 10, 10, 25]);
        let count = random.below(limit);
        let named = (count > 0 && random.one_in(4)).then(|| 1 + random.below(count.min(9)));
        let mut arguments = Vec::new();
        while arguments.len() < count {
            let of = Type::random(target, random, mix);
            // `va_start` also asks that the last named argument needs no promotion.
            if named.is_none_or(|named| arguments.len() + 1 < named) || of.can_be_variadic() {
                arguments.push(Value::new(random, &name, format!("a{}", arguments.len()), &of));
            }
        }
        let result = (!random.one_in(12)).then(|| {
            let of = Type::random(target, random, Mix::Anything);
            Value::new(random, &name, "result".into(), &of)
        });
        Self { name, arguments, named, result }
    }

    /// The type definitions, then the head of the function.
    fn prototype(&self) -> String {
        let values = self.arguments.iter().chain(&self.result);
        let definitions: String = values.map(|value| value.definition.as_str()).collect();
        let named = &self.arguments[..self.named.unwrap_or(self.arguments.len())];
        let mut parameters: Vec<_> = named.iter().map(Value::declaration).collect();
        parameters.extend(self.named.map(|_| "...".into()));
        let parameters = if named.is_empty() { "void".into() } else { parameters.join(", ") };
        let result = self.result.as_ref().map_or("void", |result| &result.type_name);
        format!("\n{definitions}{result} {}({parameters})", self.name)
    }

    fn caller(&self) -> String {
        let mut text = format!("{};\nvoid call_{}(void) {{\n", self.prototype(), self.name);
        text.extend(self.arguments.iter().map(Value::assignments));
        let names: Vec<_> = self.arguments.iter().map(|argument| argument.name.as_str()).collect();
        let call = format!("{}({})", self.name, names.join(", "));
        text += &match &self.result {
            Some(result) => format!("  {} = {call};\n{}", result.declaration(), result.checks()),
            None => format!("  {call};\n"),
        };
        text + "}\n"
    }

    fn callee(&self) -> String {
        let mut text = format!("{} {{\n", self.prototype());
        // Asking for the frame's address forces a frame pointer, so only gcc's side does it.
        text += "#ifndef __clang__\n";
        text += "  void *volatile frame = __builtin_frame_address(0);\n";
        text += "  CHECK((unsigned long)frame % _Alignof(long double), 0);\n#endif\n";
        if let Some(named) = self.named {
            text += &format!("  va_list rest;\n  va_start(rest, a{});\n", named - 1);
            for value in &self.arguments[named..] {
                text +=
                    &format!("  {} = va_arg(rest, {});\n", value.declaration(), value.type_name);
            }
            text += "  va_end(rest);\n";
        }
        text.extend(self.arguments.iter().map(Value::checks));
        if let Some(result) = &self.result {
            text += &format!("{}  return result;\n", result.assignments());
        }
        text + "}\n"
    }
}
