//! Compiles `select.rules` into Rust functions that match generic instructions.
//!
//! A matcher switches on the opcode and then on a type, and tries the rules that remain from the
//! most specific down. The order of the file never decides: two rules that are equally specific
//! and can match the same instruction are an error.

mod generate;
mod order;
mod parse;

use lanewright_mir::{Opcode, Type};
pub(crate) use parse::simple_type;

use crate::{Error, Instructions, Line};

/// Recognises an operand in Rust, and yields machine operands for it.
#[derive(Clone, Debug, PartialEq)]
struct Extractor {
    name: String,
    operands: usize,
    /// How much it adds to a rule's specificity.
    weight: u32,
}

/// Some types or, if empty, any type.
type Types = Vec<Type>;

#[derive(Clone, Debug, PartialEq)]
enum Pattern {
    /// An instruction, which below the root is folded into its user.
    Node { opcode: Opcode, types: Types, operands: Vec<Pattern> },
    /// Any operand. A name that stands twice wants the same operand twice.
    Name { name: String, types: Types, extractor: Option<Extractor> },
    /// A constant with this value in every lane.
    Number(i64),
}

#[derive(Clone, Debug)]
enum Expression {
    Name(String),
    Number(i64),
    /// An instruction, whose value is its definition number `result`.
    Row {
        name: String,
        result: usize,
        ty: Option<Type>,
        operands: Vec<Expression>,
    },
    /// A call of a Rust function that emits instructions.
    Call {
        name: String,
        operands: Vec<Expression>,
    },
}

#[derive(Clone, Debug)]
enum Replacement {
    /// In order; the value of the last is the root's.
    Expressions(Vec<Expression>),
    /// A Rust function that does everything, or says that it cannot.
    Function(String),
}

#[derive(Clone, Debug)]
struct Rule {
    line: Line,
    /// Zero for the pattern as written, then one for each way to commute it.
    variant: usize,
    pattern: Pattern,
    /// Rust predicates on the root.
    guards: Vec<String>,
    /// What the rule and its rows need.
    features: u128,
    replacement: Replacement,
}

/// Rules that one function tries. Only those of `select` define their root's result.
#[derive(Debug)]
struct Matcher {
    name: String,
    rules: Vec<Rule>,
}

/// The source of one function for each matcher in `lines`.
pub fn compile(lines: &[Line], instructions: &Instructions) -> Result<String, Error> {
    let mut source = String::new();
    for mut matcher in parse::matchers(lines, instructions)? {
        order::add_commuted(&mut matcher.rules);
        order::sort(&mut matcher.rules)?;
        source += &generate::matcher(&matcher, lines, instructions)?;
    }
    Ok(source)
}

/// The source of a constant that gives each rule's number its file, its line and its text.
pub fn listing(lines: &[Line], directory: &str) -> String {
    let entry = |Line { file, number, text }: &Line| {
        let words: Vec<_> = text.split_whitespace().collect();
        format!("{directory}/{file}:{number} {}\n", words.join(" "))
    };
    let entries: String = lines.iter().map(entry).collect();
    format!(
        "/// A line for each number that a rule can have: `file:line`, a space and the rule.\n\
         pub const SELECTION_RULES: &str = {entries:?};\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Registers, lines};

    fn compiled(rules: &str) -> Result<String, String> {
        let registers = "target toy pointer 32\nbank b\nregister r{0..1} encoding {0..1}\n\
                         class r bank b size 4 align 4 = r0 r1";
        let rows = "operand i = immediate\nadd | def d:r, a:r, b:r | add | 0 |\n\
                    addi | def d:r, a:r, k:i | addi | 0 |";
        let parse = |name, text| lines::parse(name, text).unwrap();
        let registers = Registers::parse(&parse("registers.def", registers)).unwrap();
        let instructions =
            Instructions::parse(&parse("instructions.def", rows), &registers).unwrap();
        let rules = format!("extractor small operands 1 weight 4\nmatcher select\n{rules}");
        compile(&parse("select.rules", &rules), &instructions).map_err(|error| error.0)
    }

    #[test]
    fn the_more_specific_rule_is_tried_first() {
        let source =
            compiled("(add:i32 x y) => (add x y)\n(add:i32 x k:small) => (addi x k)").unwrap();
        assert!(source.find("inst::ADDI").unwrap() < source.find("inst::ADD,").unwrap());
    }

    #[test]
    fn equally_specific_rules_that_overlap_are_refused() {
        let error =
            compiled("(sub:i32 x (mul y z)) => (add x y)\n(sub:i32 (mul y z) x) => (add x y)");
        assert_eq!(
            error.unwrap_err(),
            "select.rules:4: this rule is as specific as the one on line 3, and both can match"
        );
        assert!(
            compiled("(sub:i32 x (mul y z)) => (add x y)\n(sub:i32 x (shl y z)) => (add x y)")
                .is_ok()
        );
    }

    #[test]
    fn rules_are_checked_against_opcodes_and_rows() {
        for (rule, message) in [
            ("(add:i32 x) => (add x x)", "G_ADD has 2 operands, not 1"),
            ("(add:i32 x y) => (add x)", "`add` takes 2 operands, not 1"),
            ("(add:i32 x y) => (add x z)", "the pattern has no `z`"),
            ("(add:i32 x y) => (add x 1)", "`add` wants a register where the rule has a number"),
            ("(add:i32 x y) => (mul x y)", "there is no row `mul`"),
            ("(plus:i32 x y) => (add x y)", "there is no opcode `plus`"),
        ] {
            assert_eq!(compiled(rule).unwrap_err(), format!("select.rules:3: {message}"));
        }
    }
}
