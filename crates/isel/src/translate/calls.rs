//! Formal arguments, calls and returns: IR attributes and aggregates as call lowering sees them.

use lanewright_ir::{
    self as ir, BundleTag, Constant, Inst, InstKind, ParamAttrs, ParamFlags, TailKind, TypeId,
    TypeKind, Value,
};
use lanewright_mir::opcode::{G_SEXT, G_ZEXT};
use lanewright_mir::{
    BlockFlags, BlockId, CallingConv, FunctionFlags, MemAccess, SlotKind, Type, Unsupported,
    VirtReg,
};
use smallvec::SmallVec;

use super::resumption::returns_twice;
use super::{Flow, Translation, start_of};
use crate::Result;
use crate::call::{Call, Parameter, Part, Purpose, ResultParts, guarantees_tail_calls};

const EXTENSIONS: ParamFlags = ParamFlags::ZERO_EXT.union(ParamFlags::SIGN_EXT);

const PURPOSES: [(ParamFlags, Purpose); 5] = [
    (ParamFlags::STRUCT_RET, Purpose::ResultAddress),
    (ParamFlags::NEST, Purpose::Nest),
    (ParamFlags::SWIFT_SELF, Purpose::SwiftSelf),
    (ParamFlags::SWIFT_ERROR, Purpose::SwiftError),
    (ParamFlags::SWIFT_ASYNC, Purpose::SwiftAsync),
];

/// How many edges of a phi are searched for that of a call.
const MOST_RETURNING_EDGES: usize = 256;

/// A call's attribute together with the callee's.
fn either(call: ParamAttrs, callee: ParamAttrs) -> ParamAttrs {
    let ty = call.ty.some().unwrap_or(callee.ty);
    ParamAttrs { flags: call.flags | callee.flags, align: call.align.or(callee.align), ty, ..call }
}

impl Translation<'_, '_> {
    /// What `attrs` make of a leaf of type `ty`.
    #[inline]
    fn parameter(&self, ty: Type, attrs: ParamAttrs) -> Result<Parameter> {
        let mut parameter = Parameter::of(ty);
        if attrs.flags.is_empty() {
            return Ok(parameter);
        }
        parameter.in_register = attrs.flags.contains(ParamFlags::IN_REG);
        if attrs.flags.intersects(ParamFlags::IN_ALLOCA | ParamFlags::PREALLOCATED) {
            return Err(Unsupported::new("an inalloca or preallocated parameter"));
        } else if attrs.flags.intersects(EXTENSIONS) && ty.is_int() {
            parameter.extension =
                Some(if attrs.flags.contains(ParamFlags::SIGN_EXT) { G_SEXT } else { G_ZEXT });
        } else if attrs.flags.contains(ParamFlags::BY_VAL) {
            let types = self.ir.types();
            let size = types.alloc_size(attrs.ty).fixed().filter(|&size| size < 1 << 30);
            let size = size.ok_or_else(|| self.refuse_type(attrs.ty))? as u32;
            let align = attrs.align.unwrap_or(types.abi_align(attrs.ty));
            if attrs.align_stack.is_some_and(|on_stack| on_stack != align) {
                return Err(Unsupported::new("byval with another alignment on the stack"));
            }
            parameter.purpose = Purpose::ByValue(size, align);
        } else if let Some(&(_, purpose)) = PURPOSES.iter().find(|it| attrs.flags.contains(it.0)) {
            parameter.purpose = purpose;
        }
        Ok(parameter)
    }

    /// If `ty` is an array or a struct, says so on the first of its `leaves`.
    #[inline]
    fn mark_aggregate(&self, ty: TypeId, attrs: ParamAttrs, leaves: &mut [Parameter]) {
        let count = leaves.len() as u32;
        match (self.ir.types().kind(ty), &mut *leaves) {
            (TypeKind::Array { .. }, [first, ..]) => {
                (first.array_leaves, first.stack_align) = (count, attrs.align_stack)
            }
            (TypeKind::Struct { .. }, [first, ..]) => {
                (first.struct_leaves, first.stack_align) = (count, attrs.align_stack)
            }
            (TypeKind::Target(_), fields) => {
                (0..).zip(fields).for_each(|(index, it)| it.field = Some((index, count as u8)))
            }
            _ => return,
        }
        leaves.iter_mut().for_each(|leaf| leaf.is_member = true);
    }

    /// The placed parts of a result, unless it goes through memory.
    fn result_parts(
        &mut self,
        ty: TypeId,
        attrs: ParamAttrs,
        convention: CallingConv,
        as_integers: bool,
    ) -> Result<Option<ResultParts>> {
        if ty == TypeId::VOID {
            return Ok(Some(ResultParts::new()));
        }
        if !self.ir.types().has_leaves(ty) && !as_integers {
            let ty = self.ty(ty)?;
            return self.b.result_parts(convention, &[self.parameter(ty, attrs)?]);
        }
        let leaves = self.shape(ty)?.into_iter().map(|(leaf, _)| self.parameter(leaf, attrs));
        let mut leaves = leaves.collect::<Result<SmallVec<[Parameter; 2]>>>()?;
        leaves.iter_mut().filter(|_| as_integers).for_each(Parameter::pass_as_integer);
        self.b.result_parts(convention, &leaves)
    }

    fn hidden_result_parameter(&self) -> Parameter {
        Parameter { purpose: Purpose::ResultAddress, ..Parameter::of(self.b.pointer_type()) }
    }

    pub(super) fn formal_arguments(&mut self) -> Result<()> {
        let (attributes, attrs) = (self.ir.attributes(), self.ir.function().attrs);
        let signature = self.ir.types().signature(self.ir.global().value_type);
        self.as_integers = self
            .b
            .context
            .target
            .passes_only_integers(self.b.function.convention, signature.vararg);
        self.returns = self.result_parts(
            signature.ret,
            attributes.ret(attrs),
            self.b.function.convention,
            self.as_integers,
        )?;
        let mut parameters = std::mem::take(&mut self.tables.parameters);
        parameters.clear();
        parameters.extend(self.returns.is_none().then(|| self.hidden_result_parameter()));
        let mut ends = SmallVec::<[usize; 16]>::from_elem(parameters.len(), 1);
        for (index, &ty) in signature.params.iter().enumerate() {
            for (leaf, _) in self.shape(ty)? {
                parameters.push(self.parameter(leaf, attributes.param(attrs, index))?);
            }
            self.mark_aggregate(ty, attributes.param(attrs, index), &mut parameters[ends[index]..]);
            ends.push(parameters.len());
        }
        if self.as_integers {
            parameters.iter_mut().for_each(Parameter::pass_as_integer);
        }
        let results = self.returns.iter().flatten().map(|part| part.ty);
        if parameters.iter().map(|parameter| parameter.ty).chain(results).any(Type::is_scalable) {
            let function = &mut self.b.function;
            function.convention = self.b.context.target.scalable_convention(function.convention);
        }
        let mut values = std::mem::take(&mut self.tables.arguments);
        values.clear();
        self.entry = self.b.receive_arguments(&parameters, signature.vararg, &mut values)?;
        for (local, range) in self.ir.body.arguments().zip(ends.windows(2)) {
            self.define(local, &values[range[0]..range[1]]);
        }
        (self.tables.parameters, self.tables.arguments) = (parameters, values);
        Ok(())
    }

    pub(super) fn return_value(&mut self, value: Option<Value>) -> Result<()> {
        self.check_guard()?;
        let values = match (value, self.entry.result_address) {
            (Some(value), Some(address)) if self.returns.is_none() => {
                let align = self.ir.types().abi_align(self.ir.type_of(value));
                self.store_leaves(value, address, MemAccess::new(Type::NONE, align))?;
                Default::default()
            }
            (Some(value), _) => self.leaves(value)?,
            (None, _) => Default::default(),
        };
        self.b.return_values(&self.entry, self.returns.as_deref().unwrap_or_default(), &values)
    }

    /// `rest` is what follows the call in its block, and `pad` is where it unwinds to.
    pub(super) fn call(
        &mut self,
        inst: &Inst,
        call: &ir::Call,
        rest: &[Inst],
        pad: Option<BlockId>,
    ) -> Result<Flow> {
        let direct = self.ir.as_global(call.callee).map(|global| &self.ir.module.globals[global]);
        if let Some(intrinsic) = direct.and_then(|global| global.function()?.intrinsic) {
            return self.intrinsic(intrinsic, inst, call).map(|()| Flow::Continues);
        }
        if direct.is_none() && matches!(self.ir.constant(call.callee), Some(Constant::InlineAsm(_)))
        {
            return self.inline_assembly(inst, call, &[]).map(|()| Flow::Continues);
        }
        self.check_bundles(call)?;

        let attributes = self.ir.attributes();
        let declared = direct
            .and_then(|global| global.function())
            .map_or(ir::AttrsId::EMPTY, |function| function.attrs);
        let flags = attributes.flags(call.attrs) | attributes.flags(declared);
        self.obey_call_flags(call, direct, flags)?;
        if !flags.intersects(ir::FunctionFlags::NO_BUILTIN | ir::FunctionFlags::STRICT_FP)
            && pad.is_none()
            && let Some(global) = direct.filter(|_| self.b.context.optimize)
            && self.library_call(inst, call, global)?
        {
            return Ok(Flow::Continues);
        }
        let same_type = direct.is_some_and(|global| global.value_type == call.function_type);
        let declared = if same_type { declared } else { ir::AttrsId::EMPTY };
        self.lower_call(inst, call, declared, rest, pad)
    }

    /// A call of a real function, with the attributes that it is `declared` with.
    #[inline]
    fn lower_call(
        &mut self,
        inst: &Inst,
        call: &ir::Call,
        declared: ir::AttrsId,
        rest: &[Inst],
        pad: Option<BlockId>,
    ) -> Result<Flow> {
        let attributes = self.ir.attributes();
        let signature = self.ir.types().signature(call.function_type);
        let returned = either(attributes.ret(call.attrs), attributes.ret(declared));
        let as_integers = self.b.context.target.passes_only_integers(call.conv, signature.vararg);
        let results = self.result_parts(signature.ret, returned, call.conv, as_integers)?;

        let mut parameters = std::mem::take(&mut self.tables.parameters);
        let mut arguments = std::mem::take(&mut self.tables.arguments);
        parameters.clear();
        arguments.clear();
        if results.is_none() {
            parameters.push(self.hidden_result_parameter());
            arguments.push(self.result_memory(call, signature.ret));
        }
        self.add_arguments(call, declared, &mut parameters, &mut arguments)?;
        if as_integers {
            parameters.iter_mut().for_each(Parameter::pass_as_integer);
        }
        let callee = self.value(call.callee)?;
        let lowered = Call {
            callee,
            convention: call.conv,
            variadic: signature.vararg,
            parameters: &parameters,
            arguments: &arguments,
            pad,
        };

        let must = call.tail == TailKind::MustTail;
        let as_tail = must
            || call.tail == TailKind::Tail
                && results.as_deref().is_some_and(|results| self.returns_like(results))
                && as_integers == self.as_integers
                && self.is_in_tail_position(inst, returned, rest)
                && self.takes_tail_call(&lowered, call.callee)?
                && !self.may_be_resumed();
        if as_tail {
            self.check_guard()?;
            self.b.tail_call(&lowered, &self.entry, must && signature.vararg)?;
        } else {
            self.call_and_receive(inst, &lowered, signature.ret, results.as_deref())?;
        }
        (self.tables.parameters, self.tables.arguments) = (parameters, arguments);
        Ok(if as_tail { Flow::Ended } else { Flow::Continues })
    }

    /// Where a result of type `ty` goes that no registers hold.
    fn result_memory(&mut self, call: &ir::Call, ty: TypeId) -> VirtReg {
        let types = self.ir.types();
        let own = self.entry.result_address.filter(|_| call.tail == TailKind::MustTail);
        own.unwrap_or_else(|| {
            self.b.stack_object(SlotKind::Local, types.alloc_size(ty), types.pref_align(ty))
        })
    }

    /// Appends a parameter and a register for each leaf of the call's arguments.
    #[inline]
    fn add_arguments(
        &mut self,
        call: &ir::Call,
        declared: ir::AttrsId,
        parameters: &mut Vec<Parameter>,
        arguments: &mut Vec<VirtReg>,
    ) -> Result<()> {
        let (types, attributes) = (self.ir.types(), self.ir.attributes());
        let signature = types.signature(call.function_type);
        for (index, &argument) in self.ir.operands(call.args).iter().enumerate() {
            let attrs =
                either(attributes.param(call.attrs, index), attributes.param(declared, index));
            let unnamed = index >= signature.params.len();
            if types.has_leaves(self.ir.type_of(argument)) {
                arguments.extend(self.leaves(argument)?);
            } else {
                arguments.push(self.value(argument)?);
            }
            let first = parameters.len();
            for &leaf in &arguments[first..] {
                parameters
                    .push(Parameter { unnamed, ..self.parameter(self.b.type_of(leaf), attrs)? });
            }
            self.mark_aggregate(self.ir.type_of(argument), attrs, &mut parameters[first..]);
        }
        Ok(())
    }

    /// Makes a call that returns here. Without `results`, its first argument points to the result.
    #[inline]
    fn call_and_receive(
        &mut self,
        inst: &Inst,
        call: &Call,
        ty: TypeId,
        results: Option<&[Part]>,
    ) -> Result<()> {
        let start = self.tables.leaves.len();
        self.b.call(call, results.unwrap_or_default(), &mut self.tables.leaves)?;
        let leaves = match results {
            Some(_) => self.tables.leaves.drain(start..).collect(),
            None => {
                let memory = MemAccess::new(Type::NONE, self.ir.types().abi_align(ty));
                self.load_leaves(ty, call.arguments[0], memory)?
            }
        };
        self.define(inst.result, &leaves);
        Ok(())
    }

    #[inline]
    fn check_bundles(&self, call: &ir::Call) -> Result<()> {
        let mut bundles = call.bundles.of(&self.ir.body.bundles).iter();
        if let Some(bundle) = bundles
            .find(|bundle| !matches!(bundle.tag, BundleTag::Other | BundleTag::ConvergenceControl))
        {
            return Err(Unsupported::new(format_args!(
                "the operand bundle \"{}\"",
                bundle.tag.name()
            )));
        }
        Ok(())
    }

    /// Notes what the attributes of a call and its callee mean for this function, or refuses them.
    #[inline]
    fn obey_call_flags(
        &mut self,
        call: &ir::Call,
        direct: Option<&ir::Global>,
        flags: ir::FunctionFlags,
    ) -> Result<()> {
        if flags.contains(ir::FunctionFlags::RARE_STRING) {
            self.check_call_strings(call, direct)?;
        }
        if flags.contains(ir::FunctionFlags::COLD) && self.b.context.optimize {
            self.b.function.block_mut(start_of(self.block)).flags |= BlockFlags::COLD;
        }
        if flags.contains(ir::FunctionFlags::NO_CF_CHECK)
            && direct.is_none()
            && self.ir.module.int_flag("cf-protection-branch").is_some_and(|on| on > 0)
        {
            return Err(Unsupported::new("an indirect call that is exempt from branch tracking"));
        }
        if flags.contains(ir::FunctionFlags::RETURNS_TWICE) {
            self.b.function.flags |= FunctionFlags::RETURNS_TWICE;
        }
        Ok(())
    }

    #[cold]
    fn check_call_strings(&self, call: &ir::Call, callee: Option<&ir::Global>) -> Result<()> {
        if let Some((note, callee)) = self.ir.call_string(call, "dontcall-error").zip(callee) {
            let name = callee.display_name();
            let construct = format_args!("a call of the forbidden function '{name}' (\"{note}\")");
            return Err(Unsupported::new(construct));
        }
        let mut keys = ["no_callee_saved_registers", "aarch64_pstate_sm_enabled"].into_iter();
        match keys.find(|key| self.ir.call_string(call, key).is_some()) {
            Some(key) => Err(Unsupported::new(format_args!("a call with the attribute \"{key}\""))),
            None => Ok(()),
        }
    }

    /// Whether returning the callee's result as it is does all that the rest of the block would.
    fn is_in_tail_position(&self, inst: &Inst, returned: ParamAttrs, rest: &[Inst]) -> bool {
        let result = inst.result.some().map(Value::local);
        let mut next = &rest[0];
        // The optimiser merges a function's returns, and GHC's code cannot afford a real call.
        if result.is_none() && guarantees_tail_calls(self.b.function.convention) {
            for _ in 0..self.ir.body.blocks.len() {
                let InstKind::Br(target) = next.kind else { break };
                next = &self.ir.body.block_insts(target)[0];
            }
        }
        let returns_it = match next.kind {
            InstKind::Ret(value) => value == result,
            InstKind::Br(next) => self.guard.is_none() && self.only_returns(next, result),
            _ => false,
        };
        let promised = self.ir.attributes().ret(self.ir.function().attrs).flags & EXTENSIONS;
        returns_it && returned.flags.contains(promised) && self.entry.error.is_none()
    }

    /// Whether a callee's `results` lie where this function's caller looks for them.
    fn returns_like(&self, results: &[Part]) -> bool {
        let place = |part: &Part| part.place;
        self.returns.as_ref().is_some_and(|own| own.iter().map(place).eq(results.iter().map(place)))
    }

    /// Whether any call of the function may return twice. A loop can run that one first wherever
    /// it stands, and its second return needs the frame.
    fn may_be_resumed(&mut self) -> bool {
        let ir = self.ir;
        *self.is_resumable.get_or_insert_with(|| {
            ir.body.calls.values().iter().any(|call| returns_twice(ir, call))
        })
    }

    /// Whether all that `block` does, coming from the current one, is to return `result`.
    fn only_returns(&self, block: ir::BlockId, result: Option<Value>) -> bool {
        match self.ir.body.block_insts(block) {
            _ if self.ir.body.blocks[block].address_taken => false,
            [Inst { kind: InstKind::Ret(None), .. }] => result.is_none(),
            [
                phi @ Inst { kind: InstKind::Phi { incoming }, .. },
                Inst { kind: InstKind::Ret(value), .. },
            ] => {
                let mut edges = self.ir.edges(*incoming).iter().take(MOST_RETURNING_EDGES);
                *value == Some(Value::local(phi.result))
                    && edges.any(|edge| edge.block == self.block && Some(edge.value) == result)
            }
            _ => false,
        }
    }

    fn takes_tail_call(&self, call: &Call, callee: Value) -> Result<bool> {
        let (own, context) = (self.b.function.convention, self.b.context);
        if [own, call.convention].into_iter().any(guarantees_tail_calls) {
            return Ok(own == call.convention);
        }
        let scratch =
            |convention| context.target.scratch_registers(convention, self.options.features);
        // Arm's linkers drop a call of a weak symbol that is absent. A dropped jump falls through.
        let may_be_absent = (self.ir.as_global(callee)).is_some_and(|global| {
            self.ir.module.globals[global].linkage == ir::Linkage::ExternWeak
        });
        // The only register that x86-64's `coldcc` leaves for the callee counts variable arguments.
        let lacks_register = own == CallingConv::Cold && call.variadic;
        Ok(context.optimize
            && !may_be_absent
            && !lacks_register
            && self.b.function.frame.forced_align.is_none()
            && self.options.tail_calls
            && scratch(call.convention) == scratch(own)
            && self.entry.result_address.is_none()
            && self.b.passes_in_registers(call)?)
    }
}
