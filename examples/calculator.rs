//! A small language, compiled through the builder and run by the JIT.
//!
//! ```sh
//! cargo run --example calculator -- 'def fib(n) if n < 2 then n else fib(n - 1) + fib(n - 2); fib(30)'
//! ```
//!
//! A program is definitions and then one expression, all of doubles. A function that is called and
//! not defined, such as `sqrt`, comes from the C library.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::error::Error;

use lanewright::Options;
use lanewright::builder::{
    BinaryOp, Builder, CastOp, FloatPredicate, Function, Linkage, Module, Type, Value,
};
use lanewright::jit::Jit;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*", "/"]];

fn main() -> Result<()> {
    let program = std::env::args().nth(1).ok_or("usage: calculator PROGRAM")?;
    println!("{}", evaluate(&program)?);
    Ok(())
}

fn evaluate(program: &str) -> Result<f64> {
    let module = translate(program)?;
    // SAFETY: the module has no constructors, and its `main` has this type. The program's author
    // answers for the functions that it calls.
    unsafe {
        let code = Jit::new(Options::default()).load(module.as_bytes())?;
        Ok(code.function::<extern "C" fn() -> f64>("calculator.main")?())
    }
}

fn translate(program: &str) -> Result<Module> {
    let spaced = "(),;<+-*/"
        .chars()
        .fold(program.to_owned(), |text, sign| text.replace(sign, &format!(" {sign} ")));
    let mut b = Builder::new();
    let main = b.function("calculator.main", Type::DOUBLE, &[]);
    let tokens = spaced.split_whitespace().rev().collect();
    let mut parser =
        Parser { tokens, b, current: main, functions: HashMap::new(), names: HashMap::new() };
    while parser.eat("def") {
        parser.definition()?;
    }
    parser.body(main, &[])?;
    match parser.tokens.pop() {
        Some(token) => Err(format!("expected the end, not '{token}'").into()),
        None => Ok(parser.b.finish()?),
    }
}

/// Builds IR as it reads.
struct Parser<'a> {
    /// The next is last.
    tokens: Vec<&'a str>,
    b: Builder,
    current: Function,
    functions: HashMap<&'a str, Function>,
    names: HashMap<&'a str, Value>,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Result<&'a str> {
        Ok(self.tokens.pop().ok_or("the program ends too soon")?)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected '{token}'").into()) }
    }

    /// The rest of a list, after its opening bracket.
    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn function(&mut self, name: &'a str, arity: usize) -> Function {
        let declare = || self.b.function(name, Type::DOUBLE, &vec![Type::DOUBLE; arity]);
        *self.functions.entry(name).or_insert_with(declare)
    }

    fn definition(&mut self) -> Result<()> {
        let name = self.next()?;
        self.expect("(")?;
        let parameters = self.list(Self::next)?;
        let function = self.function(name, parameters.len());
        self.b.set_linkage(function, Linkage::Internal);
        self.body(function, &parameters)?;
        self.expect(";")
    }

    fn body(&mut self, function: Function, parameters: &[&'a str]) -> Result<()> {
        let values = (0..parameters.len()).map(|position| self.b.parameter(function, position));
        (self.current, self.names) = (function, parameters.iter().copied().zip(values).collect());
        let entry = self.b.block(function);
        self.b.switch_to(entry);
        let result = self.expression()?;
        self.b.ret(Some(result));
        Ok(())
    }

    fn expression(&mut self) -> Result<Value> {
        self.operation(0)
    }

    fn operation(&mut self, level: usize) -> Result<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.primary() };
        let mut left = self.operation(level + 1)?;
        while let Some(operator) = self.tokens.pop_if(|next| operators.contains(next)) {
            let right = self.operation(level + 1)?;
            left = match operator {
                "+" => self.b.binary(BinaryOp::FAdd, left, right),
                "-" => self.b.binary(BinaryOp::FSub, left, right),
                "*" => self.b.binary(BinaryOp::FMul, left, right),
                "/" => self.b.binary(BinaryOp::FDiv, left, right),
                _ => {
                    let is_less = self.b.fcmp(FloatPredicate::Olt, left, right);
                    self.b.cast(CastOp::UiToFp, is_less, Type::DOUBLE)
                }
            };
        }
        Ok(left)
    }

    fn primary(&mut self) -> Result<Value> {
        let token = self.next()?;
        if let Ok(number) = token.parse() {
            return Ok(self.b.float(Type::DOUBLE, number));
        }
        match token {
            "if" => self.conditional(),
            "(" => self.expression().and_then(|value| self.expect(")").map(|()| value)),
            "-" => self.primary().map(|value| self.b.fneg(value)),
            _ if self.eat("(") => {
                let arguments = self.list(Self::expression)?;
                let callee = self.function(token, arguments.len());
                Ok(self.b.call(callee, &arguments))
            }
            _ => Ok(*self.names.get(token).ok_or_else(|| format!("unknown name '{token}'"))?),
        }
    }

    fn conditional(&mut self) -> Result<Value> {
        let (test, zero) = (self.expression()?, self.b.zero(Type::DOUBLE));
        let holds = self.b.fcmp(FloatPredicate::Une, test, zero);
        let [yes, no, join] = [(); 3].map(|()| self.b.block(self.current));
        self.b.branch(holds, yes, no);
        self.b.switch_to(join);
        let result = self.b.phi(Type::DOUBLE);
        for (keyword, arm) in [("then", yes), ("else", no)] {
            self.expect(keyword)?;
            self.b.switch_to(arm);
            let value = self.expression()?;
            // The arm may have branched, and so have ended in another block than it began in.
            self.b.add_incoming(result, value, self.b.current_block().unwrap_or(arm));
            self.b.jump(join);
        }
        self.b.switch_to(join);
        Ok(result)
    }
}

#[test]
fn programs_give_their_values() {
    let fib = "def fib(n) if n < 2 then n else fib(n - 1) + fib(n - 2); fib(20)";
    let parity =
        "def even(n) if n then odd(n - 1) else 1; def odd(n) if n then even(n - 1) else 0;";
    assert_eq!(evaluate(fib).unwrap(), 6765.0);
    assert_eq!(evaluate(&format!("{parity} even(10) * 2 + odd(10)")).unwrap(), 2.0);
    assert_eq!(evaluate("hypot(3, -4) - (1 + 2) / 4").unwrap(), 4.25);
    assert_eq!(evaluate("if 1 then if 0 then 1 else 2 else 3").unwrap(), 2.0);
    assert_eq!(evaluate("nowhere(1)").unwrap_err().to_string(), "undefined symbol 'nowhere'");
}
