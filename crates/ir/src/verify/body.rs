//! Checks a function body in one pass: types, the placement of phis and pads, and dominance.

use lanewright_support::{IdVec, Span};

use super::constants::{Facts, PoolChecker};
use super::{Check, Context, ModuleSummary, Place, VerifyError, at};
use crate::{
    AtomicOrdering, BlockId, Constant, Edge, Inst, InstId, InstKind, LocalId, TailKind, TypeId,
    TypeKind, Value, ValueKind, View,
};

/// One worker's reused state.
#[derive(Default)]
pub struct BodyVerifier {
    constants: Vec<Facts>,
    /// For each instruction, the block from which on its result can be used; `NONE` if only phis
    /// on one edge can use it.
    available_in: IdVec<InstId, BlockId>,
    edges: Vec<Edge>,
}

impl BodyVerifier {
    /// `summary` must come from the view's module, and the body must have been finished.
    pub fn verify(&mut self, view: View, summary: &ModuleSummary) -> Result<(), VerifyError> {
        let body = view.body;
        let context = Context { module: view.module, body: Some(body), types: &body.types };
        self.check_constants(context, view, summary)?;
        self.find_availability(view);
        let Self { constants, available_in, edges } = self;
        let mut walk = Walk { context, view, summary, constants, available_in, edges };
        for block in body.blocks.ids() {
            let insts = body.blocks[block].insts;
            let mut site = Site {
                block,
                first: insts.start,
                inst: insts.start,
                reachable: body.control_flow.is_reachable(block),
            };
            for inst in body.block_insts(block) {
                walk.check(inst, site).map_err(at(Place::Inst(InstId(site.inst))))?;
                site.inst += 1;
            }
        }
        Ok(())
    }

    fn check_constants(
        &mut self,
        context: Context,
        view: View,
        summary: &ModuleSummary,
    ) -> Result<(), VerifyError> {
        let (body, module_facts) = (view.body, &summary.constants[..]);
        self.constants.clear();
        self.constants.resize(body.constants.len(), Facts::default());
        let mut checker = PoolChecker {
            context,
            pool: &body.constants,
            facts: &mut self.constants,
            module_facts,
        };
        let Err(message) = checker.check_all() else { return Ok(()) };

        // Start again from the instructions, to find one that can take the blame.
        checker.facts.fill(Facts::default());
        for (id, inst) in body.insts.iter() {
            let mut outcome = Ok(());
            body.for_each_operand(&inst.kind, |value| {
                if outcome.is_ok() && value.is_constant() {
                    outcome = checker.check(value, 0).map(drop);
                }
            });
            outcome.map_err(at(Place::Inst(id)))?;
        }
        Err(at(Place::Global(body.function))(message))
    }

    fn find_availability(&mut self, view: View) {
        let (body, flow) = (view.body, &view.body.control_flow);
        self.available_in.clear();
        for (block, data) in body.blocks.iter() {
            let end = data.insts.range().end;
            self.available_in.grow(end, block);
            let last = InstId(end as u32 - 1);
            // The result exists on the normal edge. That edge dominates what its target does,
            // provided that the target has no other way in than from below itself.
            if let InstKind::Invoke { normal, .. } = body.insts[last].kind {
                let only_way_in = flow.predecessors(normal).iter().all(|&from| {
                    from == block || !flow.is_reachable(from) || flow.dominates(normal, from)
                });
                let leads_there = flow.is_reachable(block) && !flow.dominates(normal, block);
                self.available_in[last] =
                    if only_way_in && leads_there { normal } else { BlockId::NONE };
            }
        }
    }
}

/// Where an instruction stands.
#[derive(Clone, Copy)]
struct Site {
    block: BlockId,
    /// The block's first instruction, and this one.
    first: u32,
    inst: u32,
    reachable: bool,
}

struct Walk<'w> {
    context: Context<'w>,
    view: View<'w>,
    summary: &'w ModuleSummary,
    constants: &'w [Facts],
    available_in: &'w IdVec<InstId, BlockId>,
    edges: &'w mut Vec<Edge>,
}

impl Walk<'_> {
    #[inline(always)]
    fn check(&mut self, inst: &Inst, site: Site) -> Check {
        use AtomicOrdering::{Acquire, Release};
        let (context, view) = (&self.context, self.view);
        let result = view.body.result_type(inst);
        match inst.kind {
            InstKind::Load { address, access } => {
                self.operand(address, site)?;
                context.transfer(address, result, access, Release)
            }
            InstKind::Store { value, address, access } => {
                self.operand(value, site)?;
                self.operand(address, site)?;
                context.transfer(address, context.type_of(value), access, Acquire)
            }
            InstKind::Gep { source, base, indices } => {
                let indices = view.operands(indices);
                self.operand(base, site)?;
                indices.iter().try_for_each(|&index| self.operand(index, site))?;
                context.gep(source, base, indices, result)
            }
            InstKind::Binary { op, lhs, rhs } => {
                self.operand(lhs, site)?;
                self.operand(rhs, site)?;
                context.binary(op, lhs, rhs, result)
            }
            InstKind::ICmp { lhs, rhs, .. } | InstKind::FCmp { lhs, rhs, .. } => {
                self.operand(lhs, site)?;
                self.operand(rhs, site)?;
                context.compare(matches!(inst.kind, InstKind::FCmp { .. }), lhs, rhs, result)
            }
            InstKind::Cast { op, value } => {
                self.operand(value, site)?;
                context.cast(op, value, result)
            }
            InstKind::Alloca { ty, count, .. } => {
                self.operand(count, site)?;
                context.sized(ty, "what alloca allocates")?;
                context.integer(count, "the count")
            }
            InstKind::Br(_) => Ok(()),
            InstKind::CondBr { condition, .. } => {
                self.operand(condition, site)?;
                context.expect(condition, TypeId::I1, "the condition")
            }
            InstKind::Phi { incoming } => self.phi(incoming, result, site),
            InstKind::Call(_) | InstKind::Invoke { .. } | InstKind::CallBr { .. } => {
                self.call(inst, site)
            }
            _ => self.rare(inst, result, site),
        }
    }

    #[inline(never)]
    fn rare(&mut self, inst: &Inst, result: TypeId, site: Site) -> Check {
        use AtomicOrdering::{AcqRel, NotAtomic, Release, Unordered};
        let (context, body) = (self.context, self.view.body);
        let mut outcome = Ok(());
        body.for_each_operand(&inst.kind, |value| {
            if outcome.is_ok() {
                outcome = self.operand(value, site);
            }
        });
        outcome?;
        if inst.result != LocalId::NONE {
            context.value_type(result, "the result")?;
        }
        let ordered = |ordering| !matches!(ordering, NotAtomic | Unordered);
        match inst.kind {
            InstKind::FNeg(value) => context.negation(value, result),
            InstKind::Freeze(value) => context.expect(value, result, "the operand"),
            InstKind::Select { condition, if_true, if_false } => {
                context.select([condition, if_true, if_false], result)
            }
            InstKind::Fence { ordering, .. } => {
                let valid = ordering.acquires() || ordering.releases();
                require!(valid, "a fence cannot have the ordering {}", ordering.name());
                Ok(())
            }
            InstKind::CmpXchg { address, expected, new, access, failure, .. } => {
                let valid = ordered(access.ordering) && ordered(failure);
                require!(
                    valid && !matches!(failure, Release | AcqRel),
                    "invalid ordering for cmpxchg"
                );
                context.expect_pointer(address, "the address")?;
                context.compare_exchange(expected, new, result)
            }
            InstKind::AtomicRmw { op, address, value, access } => {
                require!(ordered(access.ordering), "invalid ordering for atomicrmw");
                context.expect_pointer(address, "the address")?;
                context.read_modify_write(op, value, result)
            }
            InstKind::ExtractElement { vector, index } => {
                context.extract_element(vector, index, result)
            }
            InstKind::InsertElement { vector, element, index } => {
                context.insert_element([vector, element, index], result)
            }
            InstKind::ShuffleVector { lhs, rhs, mask } => context.shuffle([lhs, rhs, mask], result),
            InstKind::ExtractValue { aggregate, indices } => {
                let member = context.member(aggregate, indices.of(&body.indices))?;
                context.same(result, member, "the result")
            }
            InstKind::InsertValue { aggregate, value, indices } => {
                let member = context.member(aggregate, indices.of(&body.indices))?;
                context.expect(value, member, "the inserted value")?;
                context.expect(aggregate, result, "the aggregate")
            }
            InstKind::VaArg { list } => {
                context.sized(result, "the result")?;
                context.expect_pointer(list, "the argument list")
            }
            InstKind::LandingPad { cleanup, clauses } => self.landing_pad(cleanup, clauses, site),
            InstKind::Ret(value) => {
                let found = value.map_or(TypeId::VOID, |value| context.type_of(value));
                let wanted = context.types.signature(self.view.global().value_type).ret;
                context.same(found, wanted, "the returned value")
            }
            InstKind::Switch { value, cases, .. } => self.switch(value, cases),
            InstKind::IndirectBr { address, .. } => context.expect_pointer(address, "the address"),
            InstKind::Resume(value) => {
                self.needs_personality("resume")?;
                context.value_type(context.type_of(value), "the exception")
            }
            _ => Ok(()),
        }
    }

    /// Checks that `value` can be used at `site`.
    #[inline(always)]
    fn operand(&self, value: Value, site: Site) -> Check {
        let facts = match value.kind() {
            ValueKind::Local(local) => {
                let definition = self.view.body.locals[local].definition;
                let earlier_in_block =
                    definition.0.wrapping_sub(site.first) < site.inst - site.first;
                if earlier_in_block || self.reaches_from_elsewhere(local, definition, site) {
                    return Ok(());
                }
                return Err("an operand is not defined on every path to its use".into());
            }
            ValueKind::ModuleConstant(index) => self.summary.constants[index],
            ValueKind::BodyConstant(index) => self.constants[index],
        };
        require!(!facts.only_callee, "an intrinsic or inline assembly can only be called");
        Ok(())
    }

    /// Whether a local that is not defined earlier in the block is available all the same.
    #[inline(always)]
    fn reaches_from_elsewhere(&self, local: LocalId, definition: InstId, site: Site) -> bool {
        let body = self.view.body;
        match self.available_in.get(definition) {
            None => local.index() < body.argument_count,
            Some(_) if !site.reachable => true,
            Some(&BlockId::NONE) => false,
            // Only an invoke's result is available in a block that does not contain it.
            Some(&home) if home == site.block => {
                !body.blocks[home].insts.range().contains(&definition.index())
            }
            Some(&home) => home == BlockId::ENTRY || body.control_flow.dominates(home, site.block),
        }
    }

    fn call(&self, inst: &Inst, site: Site) -> Check {
        let (view, body) = (self.view, self.view.body);
        let call = &body.calls[inst.kind.call().expect("the instruction is a call")];
        if !call.callee.is_constant() {
            self.operand(call.callee, site)?;
        }
        let bundled = call.bundles.of(&body.bundles).iter().map(|bundle| bundle.operands);
        for list in std::iter::once(call.args).chain(bundled) {
            view.operands(list).iter().try_for_each(|&value| self.operand(value, site))?;
        }
        self.context.call(view, self.summary, inst, call)?;

        if let InstKind::Invoke { unwind, .. } = inst.kind {
            let mut insts = body.block_insts(unwind).iter().map(|inst| &inst.kind);
            let first = insts.find(|kind| !matches!(kind, InstKind::Phi { .. }));
            let is_pad = matches!(first, Some(InstKind::LandingPad { .. }));
            require!(is_pad, "an invoke must unwind to a block that starts with a landingpad");
        }
        if call.tail == TailKind::MustTail {
            let rest = &body.block_insts(site.block)[(site.inst - site.first) as usize + 1..];
            self.context.must_tail(view, inst, call, rest)?;
        }
        Ok(())
    }

    fn follows_only_phis(&self, site: Site) -> bool {
        site.inst == site.first
            || matches!(self.view.body.insts[InstId(site.inst - 1)].kind, InstKind::Phi { .. })
    }

    fn phi(&mut self, incoming: Span, result: TypeId, site: Site) -> Check {
        const MISMATCH: &str = "a phi must have one entry for each edge into its block";
        let (context, body) = (self.context, self.view.body);
        require!(self.follows_only_phis(site), "a phi must come before all else in its block");
        context.value_type(result, "a phi")?;
        let predecessors = body.control_flow.predecessors(site.block);
        require!(incoming.len as usize == predecessors.len(), "{MISMATCH}");
        self.edges.clear();
        self.edges.extend_from_slice(self.view.edges(incoming));
        self.edges.sort_unstable_by_key(|edge| edge.block);

        let mut previous: Option<Edge> = None;
        for (&edge, &from) in self.edges.iter().zip(predecessors) {
            require!(edge.block == from, "{MISMATCH}");
            context.expect(edge.value, result, "an incoming value")?;
            if let Some(other) = previous.replace(edge).filter(|other| other.block == from) {
                let same = self.may_be_equal(other.value, edge.value);
                require!(same, "a phi has different values for the same predecessor");
            }

            // The use is at the end of the predecessor, after its terminator unless that unwinds.
            let insts = body.blocks[from].insts;
            let unwinds = matches!(body.terminator(from).kind,
                InstKind::Invoke { unwind, .. } if unwind == site.block);
            let end = Site {
                block: from,
                first: insts.start,
                inst: insts.start + insts.len - u32::from(unwinds),
                reachable: body.control_flow.is_reachable(from),
            };
            self.operand(edge.value, end)?;
        }
        Ok(())
    }

    /// Constants are not interned, so composite ones get the benefit of the doubt.
    fn may_be_equal(&self, first: Value, second: Value) -> bool {
        use Constant::{Float, Global, Int, WideInt};
        match (self.view.constant(first), self.view.constant(second)) {
            (Some(first @ (Int(_) | WideInt(_) | Float(_) | Global(_))), Some(second)) => {
                first == second || std::mem::discriminant(&first) != std::mem::discriminant(&second)
            }
            (Some(_), Some(_)) => true,
            _ => first == second,
        }
    }

    fn switch(&self, value: Value, cases: Span) -> Check {
        let (context, view) = (self.context, self.view);
        context.integer(value, "the value of a switch")?;
        let number = |case: &Edge| match view.constant(case.value) {
            Some(Constant::Int(number)) => Some((number, &[][..])),
            Some(Constant::WideInt(words)) => Some((0, words)),
            _ => None,
        };
        let mut numbers = Vec::with_capacity(cases.len as usize);
        for case in view.edges(cases) {
            context.expect(case.value, context.type_of(value), "a case")?;
            let number = number(case);
            require!(number.is_some(), "a case must be an integer constant");
            numbers.extend(number);
        }
        numbers.sort_unstable();
        let distinct = numbers.windows(2).all(|pair| pair[0] != pair[1]);
        require!(distinct, "a switch has the same case twice");
        Ok(())
    }

    fn landing_pad(&self, cleanup: bool, clauses: Span, site: Site) -> Check {
        let (context, body) = (&self.context, self.view.body);
        self.needs_personality("landingpad")?;
        require!(self.follows_only_phis(site), "only phis can come before a landingpad");
        require!(cleanup || clauses.len > 0, "a landingpad needs a clause or `cleanup`");
        let unwinds_here = |&from: &BlockId| matches!(body.terminator(from).kind, InstKind::Invoke { normal, .. } if normal != site.block);
        let valid = site.block != BlockId::ENTRY
            && body.control_flow.predecessors(site.block).iter().all(unwinds_here);
        require!(valid, "a landingpad can only be reached by unwinding from an invoke");
        for &clause in self.view.operands(clauses) {
            require!(clause.is_constant(), "a clause must be a constant");
            let ty = context.type_of(clause);
            let holds = match context.types.kind(ty) {
                TypeKind::Array { element, .. } => context.types.is_pointer(element),
                _ => context.types.is_pointer(ty),
            };
            context.such_that(holds, ty, "a pointer or an array of pointers", "a clause")?;
            context.value_type(ty, "a clause")?;
        }
        Ok(())
    }

    fn needs_personality(&self, name: &str) -> Check {
        let present = self.view.function().personality.is_some();
        require!(present, "{name} needs a function with a personality");
        Ok(())
    }
}
