//! Inline assembly: an `INLINEASM` whose operands carry the constraints.
//!
//! Its last operand is a symbol whose name is the text, unless the template has no instructions.
//!
//! The labels of a `callbr` lead to lines after the template that note which one was taken, and
//! ordinary branches go on from there. So outputs hold on every edge, and any edge can be split.

mod constraints;
mod operands;
mod template;

use lanewright_ir::{self as ir, AsmFlags, Constant, Inst};
use lanewright_mir::opcode::{G_ZEXT, INLINEASM};
use lanewright_mir::{
    FramePointer, Function, FunctionFlags, IntPredicate, PhysReg, Role, SymbolTarget, Type,
    Unsupported, VirtReg,
};
use lanewright_support::{Align, Span};
use smallvec::SmallVec;

use self::constraints::{Place, Planner, Request};
use self::operands::{Outcome, Statement, access, join};
use self::template::{Slot, Text, is_blank};
use super::aggregates::Leaves;
use super::{Translation, start_of};
use crate::inline::{Demand, Referent, units_of};
use crate::{Builder, Context, Result};

/// A string of constraints, with the arguments of its call.
#[derive(Default)]
struct Constraints<'t> {
    requests: SmallVec<[Request<'t>; 8]>,
    clobbers: SmallVec<[&'t str; 8]>,
    /// The requests that are addresses of blocks, with those.
    labels: SmallVec<[(usize, ir::BlockId); 2]>,
}

/// What the statements of a function have to do with its base pointer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum BasePointer {
    #[default]
    Untouched,
    /// Some statement took the register as if it were free.
    Taken,
    Reserved,
}

/// Whether a function that was just translated must be translated again, with the base pointer
/// reserved. Only the whole function shows whether it needs one.
#[inline]
pub(super) fn settle_base_pointer(
    state: &mut BasePointer,
    function: &mut Function,
    context: Context,
) -> bool {
    let frame = &mut function.frame;
    match state {
        BasePointer::Untouched => false,
        BasePointer::Taken => {
            *state = BasePointer::Reserved;
            let aligns = frame.slots.values().iter().map(|slot| slot.align);
            let most = aligns.fold(frame.outgoing_align, Align::max);
            let is_dynamic = frame.dynamic_align.is_some()
                || function.flags.contains(FunctionFlags::EXPOSES_FRAME)
                || context.target.inline().scalable_scratch(function.features).is_some();
            is_dynamic && (frame.forced_align.is_some() || most > context.target.stack_align())
        }
        // The statements count on it now, whatever objects are optimised away.
        BasePointer::Reserved => {
            frame.forced_align.get_or_insert(context.target.stack_align());
            function.flags |= FunctionFlags::EXPOSES_FRAME;
            false
        }
    }
}

impl Translation<'_, '_> {
    /// `targets` are the blocks that the template may jump to. The block so far goes on.
    pub(super) fn inline_assembly(
        &mut self,
        inst: &Inst,
        call: &ir::Call,
        targets: &[ir::BlockId],
    ) -> Result<()> {
        let Some(Constant::InlineAsm(assembly)) = self.ir.constant(call.callee) else {
            return Err(Unsupported::new("callbr of anything but inline assembly"));
        };
        let (inline, written) =
            (self.b.context.target.inline(), String::from_utf8_lossy(assembly.constraints));
        let refuse = |part: &str| {
            Unsupported::new(format_args!("{part}the inline assembly constraints \"{written}\""))
        };
        let template: String = assembly.template.iter().map(|&byte| char::from(byte)).collect();
        let mut constraints = self.constraints(inst, call, &written)?.ok_or_else(|| refuse(""))?;
        let (file, conventions) = (&self.b.context.machine.registers, inline.conventions());
        let frame = file.units(conventions.frame_pointer);
        let held = self.held_for_the_frame();
        let base = units_of(&self.b, &held);
        let anchors = frame | base;
        let is_copied_out = |b: &Builder, request: &Request| {
            !request.is_unused && request.is_output_in(b, file.reserved | anchors)
        };
        if constraints.requests.iter().any(|each| is_copied_out(&self.b, each)) {
            self.mark_unused(inst, &mut constraints.requests);
        }
        let requests = &constraints.requests;
        let is_blank = is_blank(&template, conventions.comment)
            && !written.contains("{@cc")
            && !requests.iter().any(|each| is_copied_out(&self.b, each));
        if !is_blank
            && assembly.flags.contains(AsmFlags::UNWIND)
            && self.ir.function().personality.is_some()
        {
            return Err(Unsupported::new("inline assembly that unwinds to a personality"));
        }

        let named = |name: &&str| inline.named(&name.to_ascii_lowercase());
        let is_naked = self.is_naked();
        let clobbers: SmallVec<[PhysReg; 8]> =
            constraints.clobbers.iter().filter_map(named).filter(|_| !is_naked).collect();
        let mut planner =
            Planner { b: &self.b, taken: units_of(&self.b, &clobbers), anchors, is_blank };
        let places = planner.plan(requests).map_err(|number| {
            refuse(&format!(
                "operand {number}, which is not what \"{}\" allows, with ",
                requests[number].codes
            ))
        })?;
        let (taken, has_spare) =
            (planner.taken, planner.spare(&places) > isize::from(!targets.is_empty()));

        let keeps_frame = taken.meets(frame) && (has_spare || is_blank);
        if taken.meets(frame & file.reserved) && !keeps_frame {
            return Err(refuse("no register to keep the frame pointer in, with "));
        }
        if taken.meets(units_of(&self.b, conventions.base_pointers) & !base) && !is_naked {
            self.tables.base_pointer = BasePointer::Taken;
        }
        let reserved = file.reserved | if keeps_frame { anchors } else { base };
        let mut statement =
            Statement { reserved, in_frame: !taken.meets(anchors), ..Statement::default() };
        statement.define(&mut self.b, requests, &places);
        let exit = (!targets.is_empty())
            .then(|| statement.scratch(&mut self.b, Type::I32, Role::EARLY_CLOBBER));
        let keeper = (keeps_frame && !is_blank).then(|| {
            let word = self.b.index_type();
            statement.scratch(&mut self.b, word, Role::EARLY_CLOBBER).1
        });
        statement.read(&mut self.b, requests, &places).ok_or_else(|| refuse(""))?;
        for register in clobbers.into_iter().filter(|&each| !file.units(each).meets(reserved)) {
            statement.clobber(&self.b, register);
        }
        for register in held.into_iter().filter(|&each| taken.meets(file.units(each))) {
            // It may turn out to be free. If it is the base pointer, that is computed anew.
            statement.clobber(&self.b, register);
        }
        if let Some(keeper) = keeper {
            self.b.function.frame.frame_pointer = FramePointer::All;
            let pointer = Statement::word(&self.b, Some(statement.operands.len()));
            statement.operands.push(conventions.frame_pointer.into());
            statement
                .before
                .insert(0, (conventions.copy.into(), [keeper.clone(), pointer.clone()]));
            statement.after.push((conventions.copy.into(), [pointer, keeper]));
        }
        if !is_blank || exit.is_some() {
            let may_call = assembly.flags.contains(AsmFlags::ALIGN_STACK)
                || taken.meets(file.units(conventions.link_register));
            if may_call && !is_naked {
                self.b.function.flags |= FunctionFlags::CALLS;
            }
            let second_dialect = assembly.flags.contains(AsmFlags::INTEL_DIALECT);
            let exit = exit.as_ref().map(|(_, slot)| (targets, slot));
            let text =
                self.text(inst, &template, &mut statement, &constraints, exit, second_dialect)?;
            let function = &mut *self.b.function;
            let name =
                Span::push(&mut function.bytes, text.chars().map(|character| character as u8));
            statement.operands.push(function.add_symbol(SymbolTarget::External(name)).into());
        }

        for &value in statement.stacked.iter().rev() {
            inline.push(&mut self.b, value.ok_or_else(|| refuse(""))?);
        }
        self.b.emit(INLINEASM, &statement.operands);
        let results = self.outputs(&constraints, &places, statement);
        self.define(inst.result, &results);
        for (number, &target) in (1..).zip(targets) {
            let (index, [next]) =
                (exit.as_ref().expect("made for the targets").0, self.b.new_blocks());
            let is_taken = self.b.icmp(IntPredicate::Eq, index, number);
            self.b.branch_if(is_taken, start_of(target), next);
            self.b.begin(next);
        }
        Ok(())
    }

    /// The registers besides the frame pointer that the frame may come to need. No operand is
    /// allocated to them.
    fn held_for_the_frame(&self) -> SmallVec<[PhysReg; 2]> {
        let (inline, file) = (self.b.context.target.inline(), &self.b.context.machine.registers);
        let bases = match self.tables.base_pointer {
            BasePointer::Reserved => inline.conventions().base_pointers,
            _ => &[],
        };
        let scratch = inline.scalable_scratch(self.b.function.features);
        let scratch = scratch.filter(|&it| !file.units(it).meets(file.reserved));
        bases.iter().copied().chain(scratch).collect()
    }

    /// Sets a global register variable. As with llc, the frame does not follow the stack pointer.
    pub(super) fn write_register(&mut self, name: &str, value: VirtReg) -> Result<()> {
        let (inline, b) = (self.b.context.target.inline(), &mut self.b);
        let (file, conventions) = (&b.context.machine.registers, inline.conventions());
        let register = inline.named(name).filter(|&register| {
            file.units(register).meets(file.reserved)
                && register != conventions.frame_pointer
                && b.type_of(value) == b.index_type()
                && b.context.target.read_register(b, name).is_some()
        });
        let register = register
            .ok_or_else(|| Unsupported::new(format_args!("writing the register \"{name}\"")))?;
        let mut text = Text { inline, unique: 0, text: String::new() };
        text.add(conventions.copy, &[0, 1].map(|at| Statement::word(b, Some(at))), false)?;
        let text = Span::push(&mut b.function.bytes, text.text.bytes());
        let text = b.function.add_symbol(SymbolTarget::External(text));
        b.emit(INLINEASM, &[register.into(), value.into(), text.into()]);
        Ok(())
    }

    /// Whether the function has no code but its inline assembly.
    pub(super) fn is_naked(&self) -> bool {
        self.ir.attributes().flags(self.ir.function().attrs).contains(ir::FunctionFlags::NAKED)
    }

    /// Such a function finds its arguments by itself.
    pub(super) fn enter_naked(&mut self) -> Result<()> {
        self.b.function.frame.clear();
        self.b.function.flags |= FunctionFlags::NAKED;
        for local in self.ir.body.arguments() {
            let shape = self.shape(self.ir.type_of(ir::Value::local(local)))?;
            let leaves: Leaves = shape.iter().map(|&(ty, _)| self.b.undefined(ty)).collect();
            self.define(local, &leaves);
        }
        Ok(())
    }

    /// Rust states clobbers as outputs that nothing reads, and may leave no register to copy one to.
    fn mark_unused(&self, inst: &Inst, requests: &mut [Request]) {
        let (body, types) = (self.ir.body, self.ir.types());
        let mut results: SmallVec<[_; 8]> =
            requests.iter_mut().filter(|each| each.is_output && each.pointer.is_none()).collect();
        if results.is_empty() {
            return;
        }
        let (whole, ty) = (ir::Value::local(inst.result), body.result_type(inst));
        let is_flat = matches!(types.kind(ty), ir::TypeKind::Struct { .. })
            && !types.fields(ty).iter().any(|&field| types.is_aggregate(field));
        results.iter_mut().for_each(|each| each.is_unused = true);
        for reader in body.insts.values() {
            match reader.kind {
                ir::InstKind::ExtractValue { aggregate, indices }
                    if is_flat && aggregate == whole =>
                {
                    results[indices.of(&body.indices)[0] as usize].is_unused = false;
                }
                _ => body.for_each_operand(&reader.kind, |operand| {
                    if operand == whole {
                        results.iter_mut().for_each(|each| each.is_unused = false);
                    }
                }),
            }
        }
    }

    /// `None` if they do not fit the call.
    fn constraints<'t>(
        &mut self,
        inst: &Inst,
        call: &ir::Call,
        written: &'t str,
    ) -> Result<Option<Constraints<'t>>> {
        let mut results = self.shape(self.ir.body.result_type(inst))?.into_iter();
        let mut arguments = self.ir.operands(call.args).iter().enumerate();
        let mut all = Constraints::default();
        for text in written.split(',').filter(|text| !text.is_empty() && !text.starts_with('!')) {
            if let Some(name) = text.strip_prefix('~') {
                all.clobbers.push(name.trim_matches(['{', '}']));
                continue;
            }
            let codes = text.trim_start_matches(['=', '&', '*', '%']);
            let has = |mark| text[..text.len() - codes.len()].contains(mark);
            let mut request = Request {
                codes,
                is_output: has('='),
                is_early: has('&'),
                is_unused: false,
                ty: None,
                value: None,
                pointer: None,
            };
            if has('=') && !has('*') {
                let Some((ty, _)) = results.next() else { return Ok(None) };
                request.ty = Some(ty);
                all.requests.push(request);
                continue;
            }
            let Some((index, &argument)) = arguments.next() else { return Ok(None) };
            if self.ir.types().is_aggregate(self.ir.type_of(argument)) {
                return Ok(None);
            }
            let value = self.value(argument)?;
            if has('*') {
                let element = self.ir.attributes().param(call.attrs, index).ty;
                request.ty = element.some().and_then(|element| self.ty(element).ok());
                request.pointer = Some((value, self.space_of(argument)));
            } else {
                (request.ty, request.value) = (Some(self.b.type_of(value)), Some(value));
            }
            if let Some(Constant::BlockAddress { function, block }) = self.ir.constant(argument) {
                all.labels.extend(
                    (function == self.ir.body.function).then_some((all.requests.len(), block)),
                );
            }
            all.requests.push(request);
        }
        Ok(results.next().is_none().then_some(all))
    }

    /// `exit` is the targets of a `callbr`, and the register that tells which was taken.
    fn text(
        &self,
        inst: &Inst,
        template: &str,
        statement: &mut Statement,
        constraints: &Constraints,
        exit: Option<(&[ir::BlockId], &Option<Slot>)>,
        second_dialect: bool,
    ) -> Result<String> {
        let (inline, function) = (self.b.context.target.inline(), &*self.b.function);
        let (conventions, unique) = (
            inline.conventions(),
            u64::from(function.global.0) << 24 | function.symbols.len() as u64,
        );
        let label = |number: usize| format!(".Lexit{unique}_{number}");
        let targets = exit.map_or(&[][..], |(targets, _)| targets);
        for (number, target) in (1..).zip(targets) {
            // Before LLVM 15 the labels were arguments too.
            for &(request, _) in constraints.labels.iter().filter(|(_, block)| block == target) {
                statement.slots[request] = Slot::label(&label(number));
            }
            statement.slots.push(Slot::label(&label(number)));
        }
        let offset = std::ptr::from_ref(inst).addr() - self.ir.body.insts.values().as_ptr().addr();
        let mut text = Text { inline, unique, text: String::new() };
        statement.before.iter().try_for_each(|(line, slots)| text.add(line, slots, false))?;
        let [enter, leave] = if second_dialect { conventions.second_dialect } else { ["", ""] };
        text.text += &format!(
            "{enter}{} {} {}\n",
            lanewright_mir::ASSEMBLY_MARK,
            function.global.0,
            offset / size_of::<Inst>()
        );
        text.add(template, &statement.slots, second_dialect)?;
        text.text += &format!("{} ends\n{leave}", lanewright_mir::ASSEMBLY_MARK);
        if let Some((_, index)) = exit {
            for number in 0..=targets.len() {
                if number > 0 {
                    text.add(conventions.jump, &[Slot::label(&label(0))], false)?;
                    text.text += &format!("{}:\n", label(number));
                }
                text.add(
                    conventions.set,
                    &[index.clone(), Slot::at(Referent::Number(number as i64), None)],
                    false,
                )?;
            }
            text.text += &format!("{}:\n", label(0));
        }
        statement.after.iter().try_for_each(|(line, slots)| text.add(line, slots, false))?;
        Ok(text.text)
    }

    /// Stores the outputs that are given by their addresses, and returns the others.
    fn outputs(
        &mut self,
        constraints: &Constraints,
        places: &[Place],
        mut statement: Statement,
    ) -> Leaves {
        let (b, requests) = (&mut self.b, &constraints.requests);
        let inline = b.context.target.inline();
        // An input stays on the stack, below the outputs, unless its place is an output's or is
        // clobbered. The clobber of another place only asks for room.
        let is_popped = |depth: u8| {
            let is_there = |name: &&str| {
                let demand = inline.demand(&format!("{{{name}}}"));
                matches!(demand, Some(Demand::Stacked(Some(own))) if own == depth)
            };
            constraints.clobbers.iter().any(is_there)
                || statement
                    .outcomes
                    .iter()
                    .any(|it| matches!(*it, Outcome::Stacked(own) if own == depth))
        };
        let is_kept = |(request, place): &(&Request, &Place)| {
            !request.is_output
                && matches!(place, Place::Stacked(depth) if !depth.is_some_and(is_popped))
        };
        let kept = requests.iter().zip(places).filter(is_kept).count();
        for depth in 0..2 {
            for (outcome, request) in statement.outcomes.iter_mut().zip(requests) {
                if let (&mut Outcome::Stacked(own), Some(ty)) = (&mut *outcome, request.ty)
                    && own == depth
                {
                    *outcome = Outcome::Parts([inline.pop(b, ty)].into_iter().collect());
                }
            }
        }
        (0..kept).for_each(|_| _ = inline.pop(b, Type::F64));

        let mut results = Leaves::new();
        for (request, outcome) in
            requests.iter().zip(statement.outcomes).filter(|(each, _)| each.is_output)
        {
            let Some(ty) = request.ty else { continue };
            let value = match outcome {
                Outcome::Parts(parts) => Some(join(b, ty, &parts)),
                Outcome::Flag(flag) => Some(b.fit(G_ZEXT, ty, flag)),
                Outcome::Memory(pointer) => Some(b.load(pointer, access(ty, 0))),
                Outcome::Stacked(_) | Outcome::Undefined => None,
            };
            match (request.pointer, value) {
                (Some((pointer, space)), Some(value)) => b.store(value, pointer, access(ty, space)),
                (Some(_), None) => {}
                (None, _) => results.push(value.unwrap_or_else(|| b.undefined(ty))),
            }
        }
        results
    }
}
