//! A function of bitcode in the syntax of LLVM IR.
//!
//! The reader keeps no names, so values and blocks are numbered as `llvm-dis` numbers unnamed ones.
//! Attributes and metadata are left out.

use lanewright_ir::{
    Access, AtomicOrdering, BlockId, CallId, Inst, InstFlags, InstKind, LocalId, TypeId, Value,
    View,
};
use lanewright_support::IdVec;

use super::{IrRows, constants};
use crate::column::{Row, RowKind};

const FLAGS: [(InstFlags, &str); 14] = [
    (InstFlags::FAST, "fast"),
    (InstFlags::REASSOC, "reassoc"),
    (InstFlags::NO_NANS, "nnan"),
    (InstFlags::NO_INFS, "ninf"),
    (InstFlags::NO_SIGNED_ZEROS, "nsz"),
    (InstFlags::RECIPROCAL, "arcp"),
    (InstFlags::CONTRACT, "contract"),
    (InstFlags::APPROX_FUNC, "afn"),
    (InstFlags::IN_BOUNDS, "inbounds"),
    (InstFlags::NUW, "nuw"),
    (InstFlags::NSW, "nsw"),
    (InstFlags::EXACT, "exact"),
    (InstFlags::NON_NEGATIVE, "nneg"),
    (InstFlags::DISJOINT, "disjoint"),
];

struct Printer<'a> {
    ir: View<'a>,
    locals: IdVec<LocalId, usize>,
    blocks: IdVec<BlockId, usize>,
}

pub(super) fn rows(ir: View) -> (Vec<Row>, IrRows) {
    let (printer, mut places) = (Printer::new(ir), IrRows::default());
    let arguments = printer.all(ir.body.arguments().map(Value::local));
    let result = printer.ty(ir.types().signature(ir.global().value_type).ret);
    let name = constants::global_name(&ir.global().name);
    let mut rows =
        vec![Row::new(RowKind::Label, format!("define {result} {name}({arguments}) {{"))];
    for block in ir.body.blocks.ids() {
        places.labels.push(Some(rows.len() as u32));
        rows.push(Row::new(RowKind::Label, format!("{}:", printer.blocks[block])));
        for inst in ir.body.block_insts(block) {
            places.insts.push(rows.len() as u32);
            rows.push(Row::new(RowKind::Instruction, printer.instruction(inst)));
        }
    }
    rows.push(Row::new(RowKind::Other, "}"));
    (rows, places)
}

fn joined(words: impl Iterator<Item = String>, separator: &str) -> String {
    words.collect::<Vec<_>>().join(separator)
}

fn qualifiers(Access { align, volatile, ordering, .. }: Access) -> String {
    let volatile = if volatile { " volatile" } else { "" };
    match ordering {
        AtomicOrdering::NotAtomic => format!("{volatile}, align {}", align.bytes()),
        _ => format!("{volatile} {}, align {}", ordering.name(), align.bytes()),
    }
}

impl<'a> Printer<'a> {
    fn new(ir: View<'a>) -> Self {
        let mut this =
            Self { ir, locals: (0..ir.body.locals.len()).collect(), blocks: IdVec::default() };
        let mut numbers = ir.body.argument_count..;
        for block in ir.body.blocks.ids() {
            this.blocks.push(numbers.next().unwrap_or_default());
            let results = ir.body.block_insts(block).iter().filter_map(|inst| inst.result.some());
            results.zip(&mut numbers).for_each(|(local, number)| this.locals[local] = number);
        }
        this
    }

    fn ty(&self, ty: TypeId) -> String {
        self.ir.types().display(ty).to_string()
    }

    fn value(&self, value: Value) -> String {
        match value.as_local() {
            Some(local) => format!("%{}", self.locals[local]),
            None => constants::text(self.ir, value, 0),
        }
    }

    fn typed(&self, value: Value) -> String {
        format!("{} {}", self.ty(self.ir.type_of(value)), self.value(value))
    }

    fn all(&self, values: impl IntoIterator<Item = Value>) -> String {
        joined(values.into_iter().map(|value| self.typed(value)), ", ")
    }

    fn label(&self, block: BlockId) -> String {
        format!("label %{}", self.blocks[block])
    }

    fn call(&self, call: CallId, result: &str) -> String {
        let call = &self.ir.body.calls[call];
        let arguments = self.all(self.ir.operands(call.args).iter().copied());
        format!("{result} {}({arguments})", self.value(call.callee))
    }

    fn instruction(&self, inst: &Inst) -> String {
        let mut text =
            self.locals.get(inst.result).map(|it| format!("%{it} = ")).unwrap_or_default();
        text += inst.kind.name();
        let mut flags = inst.flags;
        if flags.contains(InstFlags::IN_BOUNDS) {
            flags.remove(InstFlags::NSW);
        }
        for (flag, word) in FLAGS {
            if flags.contains(flag) {
                flags.remove(flag);
                text.extend([" ", word]);
            }
        }
        format!("{text} {}", self.operands(inst)).trim_end().into()
    }

    fn operands(&self, inst: &Inst) -> String {
        use InstKind::*;
        let (body, result) = (self.ir.body, self.ty(self.ir.body.result_type(inst)));
        let pair = |lhs, rhs| format!("{}, {}", self.typed(lhs), self.value(rhs));
        let plain = || {
            let (mut operands, mut labels) = (Vec::new(), Vec::new());
            body.for_each_operand(&inst.kind, |value| operands.push(self.typed(value)));
            body.for_each_successor(&inst.kind, |block| labels.push(self.label(block)));
            [operands, labels].concat().join(", ")
        };
        match inst.kind {
            Binary { lhs, rhs, .. } => pair(lhs, rhs),
            ICmp { predicate, lhs, rhs } => format!("{} {}", predicate.name(), pair(lhs, rhs)),
            FCmp { predicate, lhs, rhs } => format!("{} {}", predicate.name(), pair(lhs, rhs)),
            Cast { .. } => format!("{} to {result}", plain()),
            Phi { incoming } => {
                let edges = self.ir.edges(incoming).iter().map(|edge| {
                    format!("[ {}, %{} ]", self.value(edge.value), self.blocks[edge.block])
                });
                format!("{result} {}", joined(edges, ", "))
            }
            Alloca { ty, count, align } if self.ir.int(count) == Some(1) => {
                format!("{}, align {}", self.ty(ty), align.bytes())
            }
            Alloca { ty, align, .. } => {
                format!("{}, {}, align {}", self.ty(ty), plain(), align.bytes())
            }
            Load { access, .. } => format!("{result}, {}{}", plain(), qualifiers(access)),
            Store { access, .. } | CmpXchg { access, .. } => plain() + &qualifiers(access),
            AtomicRmw { op, access, .. } => {
                format!("{} {}{}", op.name(), plain(), qualifiers(access))
            }
            Gep { source, .. } => format!("{}, {}", self.ty(source), plain()),
            Fence { ordering, .. } => ordering.name().into(),
            ExtractValue { indices, .. } | InsertValue { indices, .. } => {
                let indices = indices.of(&body.indices).iter().map(u32::to_string);
                format!("{}, {}", plain(), joined(indices, ", "))
            }
            Call(call) => self.call(call, &result),
            Invoke { call, normal, unwind } => {
                let [normal, unwind] = [normal, unwind].map(|block| self.label(block));
                format!("{} to {normal} unwind {unwind}", self.call(call, &result))
            }
            CallBr { call, default, indirect } => {
                let labels =
                    joined(indirect.of(&body.targets).iter().map(|&it| self.label(it)), ", ");
                format!("{} to {} [{labels}]", self.call(call, &result), self.label(default))
            }
            VaArg { .. } => format!("{}, {result}", plain()),
            LandingPad { cleanup, .. } => {
                format!("{result}{} {}", if cleanup { " cleanup" } else { "" }, plain())
            }
            Switch { value, default, cases } => {
                let cases = self.ir.edges(cases).iter();
                let cases =
                    cases.map(|it| format!("{}, {}", self.typed(it.value), self.label(it.block)));
                format!("{}, {} [ {} ]", self.typed(value), self.label(default), joined(cases, " "))
            }
            Ret(None) => "void".into(),
            _ => plain(),
        }
    }
}
