//! One function's blocks and instructions, in arrays that a worker reuses.
//!
//! A reader calls [`Body::start`], pushes instructions in input order, and calls
//! [`Body::finish`]. Whether or not the verifier runs, a reader promises that every id and span it
//! stores is in range, except that `finish` checks block ids.

use lanewright_support::{IdVec, Span, define_id};

use crate::debug::DebugBody;
use crate::verify::{Place, VerifyError};
use crate::{
    Attributes, Bundle, Call, CallId, Constant, ConstantPool, ControlFlow, Edge, Function, Global,
    GlobalId, Inst, InstFlags, InstKind, Intrinsic, Module, TypeId, Types, Value, ValueKind,
};

define_id! {
    /// An argument or the result of an instruction. The arguments come first.
    pub struct LocalId;
    pub struct InstId;
    /// Blocks are numbered in input order.
    pub struct BlockId;
}

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub ty: TypeId,
    /// `NONE` for an argument.
    pub definition: InstId,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// In `Body::insts`. The last one is the only terminator.
    pub insts: Span,
    /// Whether a `blockaddress` in the module or in this body names the block.
    pub address_taken: bool,
}

#[derive(Clone, Debug)]
pub struct Body {
    /// The module's types and those that bodies added. The added ids differ between workers.
    pub types: Types,
    /// The module's attributes and those that bodies added.
    pub attributes: Attributes,
    pub function: GlobalId,
    pub argument_count: usize,
    pub constants: ConstantPool,
    pub locals: IdVec<LocalId, Local>,
    pub blocks: IdVec<BlockId, Block>,
    pub insts: IdVec<InstId, Inst>,
    /// For each instruction, its distance in bytes from the start of the body in the input.
    pub offsets: IdVec<InstId, u32>,
    pub calls: IdVec<CallId, Call>,
    pub bundles: Vec<Bundle>,
    pub operands: Vec<Value>,
    pub edges: Vec<Edge>,
    pub targets: Vec<BlockId>,
    pub indices: Vec<u32>,
    /// Whether readers should fill `weighted`. It lasts from one function to the next.
    pub wants_weights: bool,
    /// The instructions that have `branch_weights`, ascending, each with its list in `weights`.
    pub weighted: Vec<(InstId, Span)>,
    pub weights: Vec<u32>,
    pub debug: DebugBody,
    pub control_flow: ControlFlow,
    /// The first instruction that no block has yet.
    open_block: usize,
}

impl Body {
    #[inline]
    pub fn view<'v>(&'v self, module: &'v Module<'v>) -> View<'v> {
        View { module, body: self }
    }

    #[inline]
    pub fn type_of(&self, module: &Module, value: Value) -> TypeId {
        match value.kind() {
            ValueKind::Local(local) => self.locals[local].ty,
            _ => self.pool(module, value).type_of(value),
        }
    }

    /// `None` for a local.
    #[inline(always)]
    pub fn constant<'v>(&'v self, module: &'v Module, value: Value) -> Option<Constant<'v>> {
        if value.is_constant() { Some(self.pool(module, value).get(value)) } else { None }
    }

    #[inline]
    fn pool<'v>(&'v self, module: &'v Module, constant: Value) -> &'v ConstantPool {
        match constant.kind() {
            ValueKind::BodyConstant(_) => &self.constants,
            _ => &module.constants,
        }
    }

    /// The type of the instruction's result, or void.
    #[inline]
    pub fn result_type(&self, inst: &Inst) -> TypeId {
        self.locals.get(inst.result).map_or(TypeId::VOID, |local| local.ty)
    }

    pub fn arguments(&self) -> impl ExactSizeIterator<Item = LocalId> + use<> {
        (0..self.argument_count as u32).map(LocalId)
    }

    #[inline]
    pub fn block_insts(&self, block: BlockId) -> &[Inst] {
        self.blocks[block].insts.of(self.insts.values())
    }

    #[inline]
    pub fn terminator(&self, block: BlockId) -> &Inst {
        &self.insts.values()[self.blocks[block].insts.range().end - 1]
    }

    /// The `branch_weights` of the block's terminator, unless it does not have `count` of them.
    #[inline]
    pub fn branch_weights(&self, block: BlockId, count: usize) -> Option<&[u32]> {
        let last = InstId(self.blocks[block].insts.range().end as u32 - 1);
        let found = self.weighted.binary_search_by_key(&last, |each| each.0).ok()?;
        Some(self.weighted[found].1.of(&self.weights)).filter(|weights| weights.len() == count)
    }

    /// The reachable blocks, each after its dominators and after one of its predecessors.
    #[inline]
    pub fn order(&self) -> &[BlockId] {
        self.control_flow.order()
    }

    /// Visits the target of each edge that leaves a terminator.
    #[inline]
    pub fn for_each_successor(&self, kind: &InstKind, mut visit: impl FnMut(BlockId)) {
        match *kind {
            InstKind::Br(target) => visit(target),
            InstKind::CondBr { if_true: first, if_false: second, .. }
            | InstKind::Invoke { normal: first, unwind: second, .. } => {
                visit(first);
                visit(second);
            }
            InstKind::Switch { default, cases, .. } => {
                visit(default);
                cases.of(&self.edges).iter().for_each(|case| visit(case.block));
            }
            InstKind::IndirectBr { targets, .. } => {
                targets.of(&self.targets).iter().copied().for_each(visit);
            }
            InstKind::CallBr { default, indirect, .. } => {
                visit(default);
                indirect.of(&self.targets).iter().copied().for_each(visit);
            }
            _ => {}
        }
    }

    /// Visits every value that an instruction uses.
    #[inline]
    pub fn for_each_operand(&self, kind: &InstKind, mut visit: impl FnMut(Value)) {
        use InstKind::*;
        match *kind {
            FNeg(value)
            | Freeze(value)
            | Cast { value, .. }
            | Alloca { count: value, .. }
            | Load { address: value, .. }
            | ExtractValue { aggregate: value, .. }
            | VaArg { list: value }
            | Ret(Some(value))
            | CondBr { condition: value, .. }
            | IndirectBr { address: value, .. }
            | Resume(value) => visit(value),
            Binary { lhs, rhs, .. }
            | ICmp { lhs, rhs, .. }
            | FCmp { lhs, rhs, .. }
            | Store { value: lhs, address: rhs, .. }
            | AtomicRmw { address: lhs, value: rhs, .. }
            | ExtractElement { vector: lhs, index: rhs }
            | InsertValue { aggregate: lhs, value: rhs, .. } => {
                visit(lhs);
                visit(rhs);
            }
            Select { condition: first, if_true: second, if_false: third }
            | CmpXchg { address: first, expected: second, new: third, .. }
            | InsertElement { vector: first, element: second, index: third }
            | ShuffleVector { lhs: first, rhs: second, mask: third } => {
                [first, second, third].into_iter().for_each(visit);
            }
            Phi { incoming } => incoming.of(&self.edges).iter().for_each(|edge| visit(edge.value)),
            Switch { value, cases, .. } => {
                visit(value);
                cases.of(&self.edges).iter().for_each(|case| visit(case.value));
            }
            Gep { base, indices, .. } => {
                visit(base);
                indices.of(&self.operands).iter().copied().for_each(visit);
            }
            LandingPad { clauses, .. } => {
                clauses.of(&self.operands).iter().copied().for_each(visit)
            }
            Call(call) | Invoke { call, .. } | CallBr { call, .. } => {
                let call = &self.calls[call];
                visit(call.callee);
                call.args.of(&self.operands).iter().copied().for_each(&mut visit);
                for bundle in call.bundles.of(&self.bundles) {
                    bundle.operands.of(&self.operands).iter().copied().for_each(&mut visit);
                }
            }
            Fence { .. } | Ret(None) | Br(_) | Unreachable => {}
        }
    }
}

/// Construction.
impl Body {
    pub fn new(module: &Module) -> Self {
        Self {
            types: module.types.clone(),
            attributes: module.attributes.clone(),
            function: GlobalId::NONE,
            argument_count: 0,
            constants: ConstantPool::starting_at(Value::body_constant(0)),
            locals: IdVec::default(),
            blocks: IdVec::default(),
            insts: IdVec::default(),
            offsets: IdVec::default(),
            calls: IdVec::default(),
            bundles: Vec::new(),
            operands: Vec::new(),
            edges: Vec::new(),
            targets: Vec::new(),
            indices: Vec::new(),
            wants_weights: false,
            weighted: Vec::new(),
            weights: Vec::new(),
            debug: DebugBody::default(),
            control_flow: ControlFlow::default(),
            open_block: 0,
        }
    }

    /// Forgets the last function, and makes a local for each argument of `function`.
    pub fn start(&mut self, module: &Module, function: GlobalId) {
        self.function = function;
        self.constants.clear();
        self.locals.clear();
        self.blocks.clear();
        self.insts.clear();
        self.offsets.clear();
        self.calls.clear();
        self.bundles.clear();
        self.operands.clear();
        self.edges.clear();
        self.targets.clear();
        self.indices.clear();
        self.weighted.clear();
        self.weights.clear();
        self.debug.clear();
        self.open_block = 0;
        // Growing by steps is a large part of the work for a module of one small function.
        const USUAL: usize = 128;
        self.locals.reserve(USUAL);
        self.insts.reserve(USUAL);
        self.offsets.reserve(USUAL);
        self.operands.reserve(USUAL);
        self.blocks.reserve(USUAL / 4);
        self.edges.reserve(USUAL / 4);
        for &ty in module.types.signature(module.globals[function].value_type).params {
            self.declare_local(ty);
        }
        self.argument_count = self.locals.len();
    }

    /// Makes a local that a later [`Body::push`] must define.
    #[inline]
    pub fn declare_local(&mut self, ty: TypeId) -> LocalId {
        self.locals.push(Local { ty, definition: InstId::NONE })
    }

    /// Appends an instruction that defines `result`, or nothing if that is `NONE`. A terminator
    /// ends the current block.
    #[inline(always)]
    pub fn push(&mut self, kind: InstKind, flags: InstFlags, result: LocalId, offset: u32) {
        let inst = self.insts.push(Inst { kind, result, location: 0, flags });
        self.offsets.push(offset);
        if let Some(local) = self.locals.get_mut(result) {
            local.definition = inst;
        }
        if kind.is_terminator() {
            let insts = Span::since(self.open_block, self.insts.values());
            self.blocks.push(Block { insts, address_taken: false });
            self.open_block = self.insts.len();
        }
    }

    /// Checks the shape of the blocks, marks those whose address is taken, and orders them.
    pub fn finish(&mut self, module: &Module) -> Result<(), VerifyError> {
        let fail = |place, message: &str| Err(VerifyError { message: message.into(), place });
        let whole = Place::Global(self.function);
        if self.open_block < self.insts.len() {
            let last = Place::Inst(InstId(self.insts.len() as u32 - 1));
            return fail(last, "the last block does not end with a terminator");
        }
        if self.blocks.is_empty() {
            return fail(whole, "a function body needs at least one block");
        }
        self.constants.recognize_splats(Some(&module.constants));
        let in_module = module.address_taken_blocks(self.function).map(|at| (self.function, at));
        for (function, block) in in_module.chain(self.constants.block_addresses()) {
            if function != self.function {
                if module.address_taken_blocks(function).any(|taken| taken == block) {
                    continue;
                }
                return fail(whole, "a blockaddress inside another function is not supported");
            }
            match self.blocks.get_mut(block) {
                Some(taken) => taken.address_taken = true,
                None => return fail(whole, "blockaddress names a block that does not exist"),
            }
        }
        self.order_blocks()
    }

    pub(crate) fn order_blocks(&mut self) -> Result<(), VerifyError> {
        let mut control_flow = std::mem::take(&mut self.control_flow);
        let outcome = control_flow.compute(self);
        self.control_flow = control_flow;
        outcome
    }
}

/// A body together with its module.
#[derive(Clone, Copy)]
pub struct View<'v> {
    pub module: &'v Module<'v>,
    pub body: &'v Body,
}

impl<'v> View<'v> {
    #[inline]
    pub fn types(self) -> &'v Types {
        &self.body.types
    }

    #[inline]
    pub fn attributes(self) -> &'v Attributes {
        &self.body.attributes
    }

    /// The global whose body this is.
    #[inline]
    pub fn global(self) -> &'v Global<'v> {
        &self.module.globals[self.body.function]
    }

    #[inline]
    pub fn function(self) -> &'v Function<'v> {
        self.global().function().expect("a body belongs to a function")
    }

    #[inline]
    pub fn type_of(self, value: Value) -> TypeId {
        self.body.type_of(self.module, value)
    }

    /// `None` for a local.
    #[inline(always)]
    pub fn constant(self, value: Value) -> Option<Constant<'v>> {
        self.body.constant(self.module, value)
    }

    /// The zero-extended bits of an integer constant of at most 64 bits.
    #[inline]
    pub fn int(self, value: Value) -> Option<u64> {
        if value.is_constant() { self.body.pool(self.module, value).int(value) } else { None }
    }

    /// The sign-extended bits of an integer constant of at most 64 bits.
    #[inline]
    pub fn signed_int(self, value: Value) -> Option<i64> {
        let bits = self.int(value)?;
        let unused = 64u32.checked_sub(self.types().int_bits(self.type_of(value))?)?;
        Some((bits << unused) as i64 >> unused)
    }

    /// The global that `value` names directly.
    #[inline]
    pub fn as_global(self, value: Value) -> Option<GlobalId> {
        if value.is_constant() { self.body.pool(self.module, value).global(value) } else { None }
    }

    /// The intrinsic that `callee` names, if it names one.
    #[inline]
    pub fn intrinsic(self, callee: Value) -> Option<Intrinsic> {
        self.module.globals[self.as_global(callee)?].function()?.intrinsic
    }

    /// Those written at the call, and those of a direct callee.
    #[inline]
    pub fn call_flags(self, call: &Call) -> crate::FunctionFlags {
        self.attributes().flags(call.attrs) | self.attributes().flags(self.callee_attrs(call))
    }

    /// A [rare string](Attributes::rare_string) of the call, or of a direct callee.
    pub fn call_string(self, call: &Call, key: &str) -> Option<&'v str> {
        let both = [call.attrs, self.callee_attrs(call)];
        both.into_iter().find_map(|attrs| self.attributes().rare_string(attrs, key))
    }

    #[inline]
    fn callee_attrs(self, call: &Call) -> crate::AttrsId {
        let callee = self.as_global(call.callee).and_then(|it| self.module.globals[it].function());
        callee.map_or(crate::AttrsId::EMPTY, |function| function.attrs)
    }

    /// One lane of a constant integer vector, such as a shuffle mask, zero-extended. `None` if it
    /// is undefined, or not a plain number of at most 64 bits.
    pub fn lane(self, vector: Value, lane: usize) -> Option<u64> {
        match self.constant(vector)? {
            Constant::Null => Some(0),
            Constant::Splat(scalar) => self.int(scalar),
            Constant::Aggregate(lanes) => self.int(*lanes.get(lane)?),
            Constant::Data(bytes) => {
                let element = self.types().scalar(self.type_of(vector));
                let width = self.types().int_bits(element)? as usize / 8;
                let bytes = bytes.get(lane * width..(lane + 1) * width)?;
                Some(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn operands(self, span: Span) -> &'v [Value] {
        span.of(&self.body.operands)
    }

    #[inline]
    pub fn edges(self, span: Span) -> &'v [Edge] {
        span.of(&self.body.edges)
    }
}
