//! Writes random programs as a module that checks itself, in the form of a file in `tests/cases`.

use super::interpreter::Outcome;
use super::lanes::{is_division, is_shift};
use super::program::*;
use crate::matrix::types::{Element, Type};

const PERSONALITY: &str = "personality ptr @__gxx_personality_v0";
const CHECKSUM_FACTOR: u32 = 16_777_619;

const EXCEPTIONS: &str = "
@_ZTIi = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(ptr)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define void @throw() noreturn {
  %object = call ptr @__cxa_allocate_exception(ptr inttoptr (i32 4 to ptr))
  call void @__cxa_throw(ptr %object, ptr @_ZTIi, ptr null)
  unreachable
}
";

/// `main` returns 0, or the number from 1 of the first program that goes wrong.
pub fn module(programs: &[(Program, Outcome)]) -> String {
    let (mut text, mut main) = (String::new(), String::from("define i32 @main() {\n"));
    for (index, (program, outcome)) in programs.iter().enumerate() {
        let name = format!("p{}", index + 1);
        let bytes: String = program.memory.iter().map(|byte| format!("\\{byte:02X}")).collect();
        text += &format!(
            "@{name} = {} global [{MEMORY_BYTES} x i8] c\"{bytes}\", align 16\n\n",
            program.storage
        );
        let printer = |function| Printer { program, name: &name, function };
        for (number, is_used) in program.used_functions().into_iter().enumerate() {
            if is_used {
                text += &printer(&program.functions[number]).definition(number);
            }
        }
        text += &printer(&program.functions[0]).check(outcome);
        main += &format!(
            "  %{name} = call i1 @{name}.check()\n  br i1 %{name}, label %{name}.good, label %{name}.bad\n\
             {name}.bad:\n  ret i32 {}\n{name}.good:\n",
            index + 1
        );
    }
    if text.contains("@bcmp") {
        text += &format!("declare i32 @bcmp(ptr, ptr, i{})\n\n", POINTER.width());
    }
    let has_exceptions = text.contains("@throw") || text.contains(PERSONALITY);
    format!(
        "{text}{}{main}  ret i32 0\n}}\n{}",
        checksum(),
        if has_exceptions { EXCEPTIONS } else { "" }
    )
}

fn checksum() -> String {
    format!(
        "define i32 @checksum(ptr %memory) noinline optnone {{
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %old = phi i32 [0, %entry], [%sum, %loop]
  %address = getelementptr i8, ptr %memory, i32 %index
  %byte = load i8, ptr %address
  %wide = zext i8 %byte to i32
  %product = mul i32 %old, {CHECKSUM_FACTOR}
  %sum = add i32 %product, %wide
  %next = add i32 %index, 1
  %is.done = icmp eq i32 %next, {MEMORY_BYTES}
  br i1 %is.done, label %done, label %loop
done:
  ret i32 %sum
}}\n\n"
    )
}

struct Printer<'a> {
    program: &'a Program,
    /// Of the program's global object, and the start of its functions' names.
    name: &'a str,
    function: &'a Function,
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// The attributes of a parameter or a result.
fn extension(function: &Function, ty: Type) -> String {
    if ty == POINTER && function.takes_copies {
        return format!("byval([{PASSED_BYTES} x i8]) align {COPY_ALIGNMENT} ");
    }
    let is_narrow = ty.lanes.is_none() && matches!(ty.element, Element::Int(..=32));
    if is_narrow { function.extension.into() } else { String::new() }
}

impl Printer<'_> {
    fn ty(&self, ty: Type) -> String {
        match ty.lanes.zip(self.program.vscale) {
            Some((lanes, vscale)) => format!("<vscale x {} x {}>", lanes / vscale, ty.element),
            None => ty.to_string(),
        }
    }

    fn bare(&self, operand: &Operand) -> String {
        match operand {
            Operand::Value(id) => format!("%v{id}"),
            Operand::Memory => format!("@{}", self.name),
            Operand::Constant(Type { element, lanes: None }, lanes) => element.literal(&lanes[0]),
            Operand::Constant(Type { element, .. }, lanes) => {
                let lane = |bits| format!("{element} {}", element.literal(bits));
                match lanes.iter().all(|it| *it == lanes[0]) {
                    true => format!("splat ({})", lane(&lanes[0])),
                    false => format!("<{}>", list(lanes.iter().map(lane))),
                }
            }
        }
    }

    fn typed(&self, operand: &Operand) -> String {
        format!("{} {}", self.ty(self.function.type_of(operand)), self.bare(operand))
    }

    /// What follows `call` or `define`.
    fn signature(&self, callee: usize, arguments: &[Operand]) -> String {
        let function = &self.program.functions[callee];
        let arguments = arguments.iter().zip(&function.types).map(|(argument, &ty)| {
            format!("{} {}{}", self.ty(ty), extension(function, ty), self.bare(argument))
        });
        let (convention, result) = (function.convention, self.ty(function.result));
        let extension = extension(function, function.result);
        format!("{convention}{extension}{result} @{}.f{callee}({})", self.name, list(arguments))
    }

    fn check(&self, outcome: &Outcome) -> String {
        let (name, entry) = (self.name, self.program.functions.len() - 1);
        let mut text = format!("define i1 @{name}.check() {{\n");
        let mut truth = String::from("true");
        for (at, (arguments, result)) in self.program.calls.iter().zip(&outcome.results).enumerate()
        {
            text += &format!(
                "  %result{at} = call {}\n  %is.right{at} = icmp eq i64 %result{at}, {result}\n  \
                 %all{at} = and i1 {truth}, %is.right{at}\n",
                self.signature(entry, arguments)
            );
            truth = format!("%all{at}");
        }
        let step =
            |sum: u32, &byte: &u8| sum.wrapping_mul(CHECKSUM_FACTOR).wrapping_add(byte.into());
        format!(
            "{text}  %sum = call i32 @checksum(ptr @{name})\n  %is.same = icmp eq i32 %sum, {}\n  \
             %all = and i1 {truth}, %is.same\n  ret i1 %all\n}}\n\n",
            outcome.memory.iter().fold(0, step)
        )
    }

    fn definition(&self, number: usize) -> String {
        let function = self.function;
        let parameters: Vec<_> = (0..function.parameters).map(Operand::Value).collect();
        let pads: Vec<_> = function.blocks.iter().filter_map(Block::pad).collect();
        let personality = if pads.is_empty() { "" } else { PERSONALITY };
        let head = [&self.signature(number, &parameters), function.attributes, personality, "{"];
        let head: Vec<_> = head.into_iter().filter(|part| !part.is_empty()).collect();
        let mut text = format!("define {}\n", head.join(" "));
        for (id, _) in function.reachable().into_iter().enumerate().filter(|it| it.1) {
            let block = &function.blocks[id];
            let mut lines: Vec<_> = block.insts.iter().map(|it| self.instruction(id, it)).collect();
            if pads.contains(&id) {
                let catch = format!(
                    "%pad{id} = landingpad {{ptr, i32}} catch ptr null\n  \
                     %thrown{id} = extractvalue {{ptr, i32}} %pad{id}, 0\n  \
                     call ptr @__cxa_begin_catch(ptr %thrown{id})\n  call void @__cxa_end_catch()"
                );
                let phis = block.insts.iter().take_while(|it| matches!(it.op, Op::Phi(_)));
                lines.insert(phis.count(), catch);
            }
            lines.extend(block.pad().is_none().then(|| self.terminator(number, id)));
            text += &format!("b{id}:\n  {}\n", lines.join("\n  "));
        }
        text + "}\n\n"
    }

    fn terminator(&self, number: usize, id: BlockId) -> String {
        let Block { exit, operand, targets, .. } = &self.function.blocks[id];
        let labels = || list(targets.iter().map(|to| format!("label %b{to}")));
        let typed = operand.as_ref().map(|it| self.typed(it)).unwrap_or_default();
        match exit {
            Exit::Jump => format!("br {}", labels()),
            Exit::Branch(None) => format!("br {typed}, {}", labels()),
            Exit::Branch(Some([yes, no])) => {
                format!(
                    "br {typed}, {}, !prof !{{!\"branch_weights\", i32 {yes}, i32 {no}}}",
                    labels()
                )
            }
            Exit::Indirect => {
                let address = |to| format!("ptr blockaddress(@{}.f{number}, %b{to})", self.name);
                let addresses = list(targets.iter().map(address));
                format!(
                    "%to{id} = select {typed}, {addresses}\n  indirectbr ptr %to{id}, [{}]",
                    labels()
                )
            }
            Exit::Switch(cases) => {
                let ty = self.function.type_of(operand.as_ref().expect("a switch has one"));
                let cases = cases.iter().zip(&targets[1..]);
                let cases: String =
                    cases.map(|(it, to)| format!(" {ty} {it}, label %b{to}")).collect();
                format!("switch {typed}, label %b{} [{cases} ]", targets[0])
            }
            Exit::Return => format!("ret {typed}"),
            Exit::Throw => "call void @throw()\n  unreachable".into(),
            Exit::Unreachable => "unreachable".into(),
        }
    }

    fn instruction(&self, block: BlockId, inst: &Inst) -> String {
        let Inst { id, op, operands, promise } = inst;
        let own = self.function.types[*id];
        let (ty, all) = (self.ty(own), list(operands.iter().map(|it| self.typed(it))));
        let rest = operands.iter().skip(1).map(|it| self.bare(it));
        let alike = list(operands.first().map(|it| self.typed(it)).into_iter().chain(rest));
        let align = if promise.is_some() { alignment(own) } else { 1 };
        let promise = promise.map(|it| format!(" {it}")).unwrap_or_default();
        let pair = |ty: Type| format!("{{{}, {}}}", self.ty(ty), self.ty(ty.mask()));
        let marked = |volatile: bool| if volatile { " volatile" } else { "" };
        let value = match *op {
            Op::Arithmetic(name) if is_instruction(name) => format!("{name}{promise} {alike}"),
            Op::Arithmetic(name @ ("abs" | "ctlz" | "cttz")) => {
                format!("call {ty} @llvm.{name}({all}, i1 false)")
            }
            Op::Arithmetic(name) | Op::Cast(name @ ("fptosi.sat" | "fptoui.sat")) => {
                format!("call {ty} @llvm.{name}({all})")
            }
            Op::Overflowing(name) => {
                format!("call {} @llvm.{name}.with.overflow({all})", pair(own))
            }
            Op::Field(field) => {
                let pair = pair(self.function.type_of(&operands[0]));
                format!("extractvalue {pair} {}, {field}", self.bare(&operands[0]))
            }
            Op::Compare(predicate) if self.function.type_of(&operands[0]).element.is_float() => {
                format!("fcmp {predicate} {alike}")
            }
            Op::Compare(predicate) => format!("icmp{promise} {predicate} {alike}"),
            Op::Cast(name) => format!("{name}{promise} {all} to {ty}"),
            Op::Select => format!("select {all}"),
            Op::Vscale => format!("call {ty} @llvm.vscale()"),
            Op::Lifetime(which) => return format!("call void @llvm.lifetime.{which}({all})"),
            Op::Freeze => format!("freeze {all}"),
            Op::Extract => format!("extractelement {all}"),
            Op::Insert => format!("insertelement {all}"),
            Op::Splat => {
                let mask = self.ty(own.of(Element::Int(32)));
                return format!(
                    "%first{id} = insertelement {ty} poison, {all}, i32 0\n  \
                     %v{id} = shufflevector {ty} %first{id}, {ty} poison, {mask} zeroinitializer"
                );
            }
            Op::Shuffle(ref mask) => {
                let lanes = list(mask.iter().map(|it| format!("i32 {it}")));
                format!("shufflevector {all}, <{} x i32> <{lanes}>", mask.len())
            }
            Op::Reduce(name) => format!("call {ty} @llvm.vector.reduce.{name}({all})"),
            Op::Opaque => format!("call {ty} asm \"\", \"=r,0,~{{cc}}\"({all})"),
            Op::MaskedLoad => {
                format!("call {ty} @llvm.masked.load({})", all.replacen("ptr", "ptr align 1", 1))
            }
            Op::MaskedStore => {
                return format!(
                    "call void @llvm.masked.store({})",
                    all.replacen("ptr", "ptr align 1", 1)
                );
            }
            Op::Differs => {
                return format!(
                    "%order{id} = call i32 @bcmp({all})\n  %v{id} = icmp ne i32 %order{id}, 0"
                );
            }
            Op::Alloca(align) => format!("alloca i8, {all}, align {align}"),
            Op::Address(scale) => format!("getelementptr{promise} [{scale} x i8], {all}"),
            Op::Load { volatile } => format!("load{} {ty}, {all}, align {align}", marked(volatile)),
            Op::Store { volatile } => {
                return format!("store{} {all}, align {align}", marked(volatile));
            }
            Op::Bytes(name) => return format!("call void @llvm.{name}({all}, i1 false)"),
            Op::Atomic(name) => {
                let name = name.strip_prefix("sm").map_or(name.into(), |rest| format!("m{rest}"));
                format!("atomicrmw {name} {all} monotonic")
            }
            Op::Call { callee, pad: Some(pad), .. } => {
                let (signature, next) =
                    (self.signature(callee, operands), &self.function.blocks[block]);
                format!("invoke {signature} to label %b{} unwind label %b{pad}", next.targets[0])
            }
            Op::Call { callee, is_tail, .. } => {
                format!(
                    "{}call {}",
                    if is_tail { "tail " } else { "" },
                    self.signature(callee, operands)
                )
            }
            Op::Phi(ref sources) => {
                let inputs = sources.iter().zip(operands).flat_map(|(&from, operand)| {
                    let edges = self.function.blocks[from].successors().filter(|&to| to == block);
                    edges.map(move |_| format!("[{}, %b{from}]", self.bare(operand)))
                });
                format!("phi {ty} {}", list(inputs))
            }
        };
        format!("%v{id} = {value}")
    }
}

fn is_instruction(name: &str) -> bool {
    let others =
        ["add", "sub", "mul", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "frem", "fneg"];
    is_shift(name) || is_division(name) || others.contains(&name)
}
