//! Random functions: assignments, calls, and control flow that always ends.

use super::builder::{Builder, Label, Role, Scope, index_type, number};
use super::expressions::constant;
use super::program::*;
use super::style::Style;
use crate::matrix::inputs;
use crate::matrix::oracle::wrapped;
use crate::matrix::types::{Bits, Type};
use crate::random::Random;

const MOST_DEPTH: usize = 4;
const MOST_TRIPS: i64 = 4;
/// The variable that values are mixed into, so that they matter.
const HASH: usize = 0;
const ATTRIBUTES: &[&str] = &[
    "uwtable",
    "uwtable",
    "optsize",
    "cold",
    "sspstrong",
    "\"frame-pointer\"=\"all\"",
    "\"stackrealign\"",
    "\"probe-stack\"=\"inline-asm\"",
];
const STORAGE: &[&str] =
    &["internal", "internal", "dso_local", "weak", "thread_local", "internal thread_local"];

pub fn program(random: &mut Random, style: &Style) -> Program {
    let (mut functions, count) = (Vec::new(), 1 + random.below(4));
    for index in 1..=count {
        functions.push(function(random, style, &functions, index == count));
    }
    let entry = &functions[count - 1];
    let mut argument = |&ty: &Type| match ty {
        POINTER => Operand::Memory,
        _ => constant(random, ty, style.vscale.is_some()),
    };
    let calls =
        [(); 3].map(|()| entry.types[..entry.parameters].iter().map(&mut argument).collect());
    let words = (0..MEMORY_BYTES / 4).map(|_| inputs::integer(random, 32));
    let memory = crate::matrix::types::pack(&words.collect::<Vec<_>>(), 32);
    Program {
        functions,
        calls: calls.into(),
        memory,
        vscale: style.vscale,
        storage: random.pick(STORAGE),
    }
}

fn function(random: &mut Random, style: &Style, callees: &[Function], is_entry: bool) -> Function {
    let parameters = random.pick(&[1, 2, 3, 3, 4, 6, 9, 14]);
    let mut any_type = || if random.one_in(5) { POINTER } else { random.pick(&style.types) };
    let types = (0..parameters).map(|_| any_type()).collect();
    let function = Function {
        parameters,
        result: Some(any_type()).filter(|&ty| ty != POINTER && !is_entry).unwrap_or(int(64)),
        types,
        blocks: vec![Block::default()],
        convention: if random.one_in(2) { "" } else { random.pick(style.conventions) },
        extension: random.pick(&["", "signext ", "zeroext "]),
        attributes: if random.one_in(2) { "" } else { random.pick(ATTRIBUTES) },
        takes_copies: random.one_in(5),
        throws: style.has_exceptions && !is_entry,
    };
    let fuel = random.pick(&[1, 2, 2, 5, 5, 10, 10, 20, 40]) + if is_entry { 4 } else { 0 };
    let (variables, scope) = (Vec::new(), Scope::default());
    let b = Builder { random, style, callees, function, variables, scope, block: 0 };
    Writer { b, fuel, escapes: Vec::new(), pads: Vec::new(), loops: 0 }.body()
}

struct Writer<'a> {
    b: Builder<'a>,
    /// The statements that are still to be written.
    fuel: usize,
    /// The labels further on that may be jumped to.
    escapes: Vec<Label>,
    pads: Vec<Label>,
    loops: usize,
}

struct Counter {
    variable: usize,
    step: Operand,
    falls: bool,
    /// Its value after the last round.
    last: Operand,
}

impl Writer<'_> {
    fn body(mut self) -> Function {
        let b = &mut self.b;
        let parameters = (0..b.function.parameters).map(Operand::Value);
        let room = |it: &Operand| if b.type_of(it) == POINTER { PASSED_BYTES } else { 0 };
        b.scope.known = parameters.map(|it| (it.clone(), room(&it))).collect();
        let parameters = b.scope.known.clone();
        if b.random.one_in(3) {
            self.guarded(|this| {
                let result = this.b.expression(this.b.function.result, 1);
                this.b.end(Exit::Return, Some(result), Vec::new());
            });
        }
        self.b.declare(Role::Data, number(index_type(), 1));
        for (parameter, room) in parameters {
            self.b.declare(if room > 0 { Role::Pointer(room) } else { Role::Data }, parameter);
        }
        for _ in 0..self.b.random.pick(&[0, 1, 2, 4, 12]) {
            let ty = self.b.any_type();
            let value = self.b.expression(ty, 1);
            self.b.declare(Role::Data, value);
        }
        (0..self.b.random.pick(&[0, 0, 1, 2])).for_each(|_| self.b.add_buffer());
        self.escapes.push(self.b.label());
        while self.fuel > 0 {
            self.statement(0);
        }
        self.leave();
        for variable in 1..self.b.variables.len() {
            if self.b.variables[variable].role == Role::Data {
                let value = self.b.read(variable);
                self.observe(value);
            }
        }
        self.finish();
        let mut function = self.b.function;
        function.prune();
        if !self.b.random.one_in(8) {
            function.drop_trivial_phis();
        }
        function
    }

    fn observe(&mut self, value: Operand) {
        let b = &mut self.b;
        let mut bits = b.bits_of(value);
        let lane = b.type_of(&bits).element.scalar();
        if b.type_of(&bits) != lane {
            bits = b.emit(Op::Reduce("add"), lane, [bits]);
        }
        for start in (0..lane.width()).step_by(POINTER.width()) {
            let part = if start > 0 {
                b.with_number("lshr", bits.clone(), start as i64)
            } else {
                bits.clone()
            };
            let (part, old) = (b.convert(part, index_type()), b.read(HASH));
            let factor = b.random.pick(&[3, 5, 31]);
            let scaled = b.with_number("mul", old, factor);
            let new = b.binary("add", scaled, part);
            b.assign(HASH, new);
        }
    }

    /// Returns, perhaps what a last call does.
    fn finish(&mut self) {
        let (result, b) = (self.b.function.result, &mut self.b);
        let hash = b.read(HASH);
        let suits = |it: &Function| {
            it.result == result && !it.takes_copies && (b.function.throws || !it.throws)
        };
        let callee = b.callees.iter().rposition(suits).filter(|_| b.random.one_in(2));
        if callee.is_some() || result.width() < POINTER.width() || !result.is_int() {
            let offset = 8 * b.random.below(MEMORY_BYTES / 8);
            let address = b.offset(Operand::Memory, offset as i64);
            b.emit(Op::Store { volatile: false }, index_type(), [hash.clone(), address]);
        }
        let value = match callee {
            Some(callee) => {
                let arguments = self.arguments(callee, true);
                self.b.emit(Op::Call { callee, is_tail: true, pad: None }, result, arguments)
            }
            None => b.convert(hash, result),
        };
        self.b.end(Exit::Return, Some(value), Vec::new());
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..self.b.random.pick(&[0, 1, 1, 2, 2, 3, 5]).min(self.fuel + 1) {
            self.statement(depth + 1);
        }
    }

    fn statement(&mut self, depth: usize) {
        self.fuel = self.fuel.saturating_sub(1);
        let b = &mut self.b;
        let nests = depth < MOST_DEPTH && self.fuel > 0;
        if nests && self.loops < 2 && b.random.one_in(b.style.loop_odds) {
            return self.counted_loop(depth);
        }
        match b.random.below(32) {
            0..5 if nests => self.conditional(depth),
            5 if nests => self.switch(depth),
            6 | 7 if nests => self.guarded(|this| {
                this.statements(MOST_DEPTH);
                this.escape();
            }),
            8 | 9 if nests && b.style.has_exceptions => self.catch(depth),
            10..14 if !b.callees.is_empty() && self.loops < 2 => self.call(depth),
            14 if b.style.has_rare_operations => b.move_bytes(),
            15 if b.style.has_rare_operations => {
                let old = b.atomic();
                self.observe(old);
            }
            16 if b.style.has_rare_operations => {
                let part = b.through_union();
                self.observe(part);
            }
            14..20 => b.store(),
            24..27 if nests && b.style.has_lifetimes => self.with_buffer(depth),
            23 => {
                let truth = b.condition(int(1), 1);
                self.observe(truth);
            }
            20..23 => {
                let ty = b.any_type();
                let value = b.expression(ty, 2);
                self.observe(value);
            }
            _ => self.assignment(),
        }
    }

    /// Statements around a stack object that lives only for them.
    fn with_buffer(&mut self, depth: usize) {
        let b = &mut self.b;
        let (bytes, known) = (b.random.pick(&[16, 128, 256, 256]), b.scope.known.len());
        let buffer = b.allocate(bytes);
        b.emit(Op::Lifetime("start"), POINTER, [buffer.clone()]);
        b.fill(buffer.clone(), bytes);
        self.statements(depth);
        let word = self.b.emit(Op::Load { volatile: false }, int(32), [buffer.clone()]);
        self.b.emit(Op::Lifetime("end"), POINTER, [buffer]);
        self.b.scope.known.truncate(known);
        self.observe(word);
    }

    fn assignment(&mut self) {
        let b = &mut self.b;
        let variable = 1 + b.random.below(b.variables.len() - 1);
        let (ty, depth) = (b.variables[variable].ty, b.random.below(4));
        let value = match b.variables[variable].role {
            Role::Pointer(room) => b.address(room, 16),
            Role::Data if b.random.one_in(2) => {
                let (old, more) = (b.read(variable), b.expression(ty, depth));
                let name = if ty.is_int() { b.random.pick(&["add", "sub", "xor"]) } else { "fadd" };
                b.binary(name, old, more)
            }
            Role::Data => b.expression(ty, depth),
            _ => return b.store(),
        };
        b.assign(variable, value);
    }

    /// Places the last of the escapes after the current block.
    fn leave(&mut self) {
        let mut end = self.escapes.pop().expect("the statement has added one");
        self.b.jump(&mut end);
        self.b.place(&mut end);
    }

    fn fork(&mut self) -> [Label; 2] {
        let depth = self.b.random.below(3);
        let truth = self.b.condition(int(1), depth);
        let [mut yes, mut no] = [self.b.label(), self.b.label()];
        match self.b.random.one_in(2) {
            true => self.b.branch(truth, &mut yes, &mut no),
            false => self.b.branch(truth, &mut no, &mut yes),
        }
        [yes, no]
    }

    /// Under some condition, does something that ends its block.
    fn guarded(&mut self, side: impl FnOnce(&mut Self)) {
        let [mut yes, mut no] = self.fork();
        let variables = self.b.variables.clone();
        self.b.place(&mut yes);
        side(self);
        self.b.variables = variables;
        self.b.place(&mut no);
    }

    fn escape(&mut self) {
        match self.b.random.below(5) {
            0 => self.finish(),
            1..3 if self.b.function.throws => self.b.end(Exit::Throw, None, Vec::new()),
            _ => {
                let level = self.escapes.len() - 1 - self.b.random.below(self.escapes.len().min(3));
                self.b.jump(&mut self.escapes[level]);
            }
        }
    }

    fn conditional(&mut self, depth: usize) {
        let [mut yes, mut no] = self.fork();
        self.b.place(&mut yes);
        if self.b.random.one_in(2) {
            self.escapes.push(no);
        } else {
            self.escapes.push(self.b.label());
            self.statements(depth);
            self.b.jump(self.escapes.last_mut().expect("just added"));
            self.b.place(&mut no);
        }
        self.statements(depth);
        self.leave();
    }

    fn switch(&mut self, depth: usize) {
        let b = &mut self.b;
        let (ty, spread) = (b.integer_type(), b.random.pick(&[3, 7, 15, 63]));
        let first =
            if b.random.one_in(2) { Bits::ZERO } else { inputs::integer(b.random, ty.width()) };
        let mut value = b.expression(ty, 1);
        let is_bounded = !b.random.one_in(4);
        if is_bounded {
            let low = b.with_number("and", value, spread as i64);
            value = b.binary("add", low, Operand::Constant(ty, vec![first.clone()]));
        }
        let is_complete = is_bounded && spread < 15 && b.random.one_in(2);
        let offsets: Vec<_> = match is_complete {
            true => (0..=spread).collect(),
            false => (0..2 + b.random.below(14)).map(|_| b.random.below(spread + 1)).collect(),
        };
        let mut cases: Vec<_> =
            offsets.iter().map(|&it| wrapped(&first + it, ty.width())).collect();
        cases.extend((0..b.random.pick(&[0, 0, 3])).map(|_| inputs::integer(b.random, ty.width())));
        cases.sort();
        cases.dedup();

        let mut arms: Vec<_> = (0..2 + b.random.below(4)).map(|_| b.label()).collect();
        let mut targets = Vec::new();
        targets.extend(is_complete.then(|| b.label().block));
        while targets.len() <= cases.len() {
            let arm = b.random.below(arms.len());
            targets.push(b.arrive(&mut arms[arm]));
        }
        b.end(Exit::Switch(cases), Some(value), targets);
        self.escapes.extend(arms.pop());
        for arm in 0..arms.len() {
            if self.b.place(&mut arms[arm]) {
                self.statements(depth + 1);
                let next = arms.get_mut(arm + 1).filter(|_| self.b.random.one_in(4));
                self.b.jump(next.or(self.escapes.last_mut()).expect("just added"));
            }
        }
        self.b.place(&mut self.escapes.pop().expect("just added"));
    }

    /// A callee of a tail call may not see the caller's stack.
    fn arguments(&mut self, callee: usize, is_tail: bool) -> Vec<Operand> {
        let (callee, b) = (&self.b.callees[callee], &mut self.b);
        let argument = |&ty: &Type| match ty {
            POINTER if is_tail => Operand::Memory,
            POINTER => b.address(PASSED_BYTES, 16),
            _ => {
                let depth = usize::from(b.random.one_in(3));
                b.expression(ty, depth)
            }
        };
        callee.types[..callee.parameters].iter().map(argument).collect()
    }

    fn call(&mut self, depth: usize) {
        let callee = self.b.random.below(self.b.callees.len());
        let Function { result, throws, .. } = self.b.callees[callee];
        if throws && !self.b.function.throws && self.pads.is_empty() {
            return self.catch(depth);
        }
        let arguments = self.arguments(callee, false);
        let pad = self.pads.last_mut().map(|pad| self.b.arrive(pad));
        let value = self.b.emit(Op::Call { callee, is_tail: false, pad }, result, arguments);
        if pad.is_some() {
            let mut next = self.b.label();
            self.b.jump(&mut next);
            self.b.place(&mut next);
        }
        self.b.scope.known.push((value.clone(), 0));
        match self.b.variables.iter().rposition(|it| it.ty == result && it.role == Role::Data) {
            Some(variable @ 1..) if self.b.random.one_in(2) => self.b.assign(variable, value),
            _ => self.observe(value),
        }
    }

    fn catch(&mut self, depth: usize) {
        self.escapes.push(self.b.label());
        self.pads.push(self.b.label());
        if !self.b.callees.is_empty() {
            self.call(depth);
        }
        self.statements(depth);
        self.b.jump(self.escapes.last_mut().expect("just added"));
        if self.b.place(&mut self.pads.pop().expect("just added")) {
            self.statements(depth + 1);
            self.b.jump(self.escapes.last_mut().expect("just added"));
        }
        self.b.place(&mut self.escapes.pop().expect("just added"));
    }

    /// An index that may be known only at run time, and the furthest from zero that it can be.
    fn step(&mut self) -> (Operand, i64) {
        let (b, ty) = (&mut self.b, index_type());
        let step = b.random.pick(&[1, 1, 1, 1, -1, -1, 2, 3, 4, -2]);
        match (b.random.below(6), b.style.vscale) {
            (0 | 1, Some(vscale)) if step < 3 => (b.vscale_times(ty, step), vscale as i64 * step),
            (2, _) => {
                let any = b.expression(ty, 0);
                let low = b.with_number("and", any, 3);
                (b.with_number("add", low, 1), 4)
            }
            _ => (number(ty, step), step),
        }
    }

    /// Declares a variable that takes so many steps.
    fn counter(&mut self, trips: Operand) -> Counter {
        let ((step, furthest), b) = (self.step(), &mut self.b);
        let (least, most) = ((furthest * MOST_TRIPS).min(0), (furthest * MOST_TRIPS).max(0));
        let (distance, falls) = (b.binary("mul", trips, step.clone()), furthest < 0);
        if b.random.one_in(4) {
            let (unit, room) = (b.random.pick(&[1, 4, 8]), 32);
            let lowest = b.address((most - least) as usize * unit + room, unit);
            let first = b.offset(lowest, -least * unit as i64);
            let last = b.emit(Op::Address(unit), POINTER, [first.clone(), distance]);
            let step = b.with_number("mul", step, unit as i64);
            return Counter { variable: b.declare(Role::Cursor(room), first), step, falls, last };
        }
        let ty =
            b.random.pick(&[index_type(), index_type(), index_type(), int(32), int(16), int(8)]);
        let (first, role) = if b.random.one_in(3) {
            let first = b.expression(ty, 1);
            (first.clone(), Role::Counter { origin: Some(first), least, most })
        } else {
            let start = b.random.pick(&[0, 0, 1, -least, -3, 50]);
            (
                number(ty, start),
                Role::Counter { origin: None, least: start + least, most: start + most },
            )
        };
        let [step, distance] = [step, distance].map(|it| b.convert(it, ty));
        let last = b.binary("add", first.clone(), distance);
        Counter { variable: b.declare(role, first), step, falls, last }
    }

    fn advance(&mut self, counter: &Counter) -> Operand {
        let operands = [self.b.read(counter.variable), counter.step.clone()];
        let ty = self.b.type_of(&operands[0]);
        let op = if ty == POINTER { Op::Address(1) } else { Op::Arithmetic("add") };
        let new = self.b.emit(op, ty, operands);
        self.b.assign(counter.variable, new.clone());
        new
    }

    /// Goes to `again` unless `value` of the counter has reached its last.
    fn test(&mut self, counter: &Counter, value: Operand, again: &mut Label) {
        let b = &mut self.b;
        let ordered = match b.variables[counter.variable].role {
            Role::Cursor(_) | Role::Counter { origin: None, least: 0.., .. } => ["ult", "ugt"],
            Role::Counter { origin: None, .. } => ["slt", "sgt"],
            _ => ["ne"; 2],
        };
        let predicate = b.random.pick(&["eq", "ne", ordered[usize::from(counter.falls)]]);
        let (truth, exit) =
            (b.compare(predicate, value, counter.last.clone()), self.escapes.len() - 1);
        match predicate {
            "eq" => b.branch(truth, &mut self.escapes[exit], again),
            _ => b.branch(truth, again, &mut self.escapes[exit]),
        }
    }

    fn counted_loop(&mut self, depth: usize) {
        let b = &mut self.b;
        let mut trips = number(index_type(), 1 + b.random.below(MOST_TRIPS as usize) as i64);
        if b.random.one_in(2) {
            let any = b.expression(index_type(), 0);
            let low = b.with_number("and", any, MOST_TRIPS - 1);
            trips = b.with_number("add", low, 1);
        }
        let counter = self.counter(trips.clone());
        let second = self.b.random.one_in(4).then(|| self.counter(trips));
        let [mut head, mut middle, exit] = [(); 3].map(|()| self.b.label());
        self.escapes.push(exit);
        // A second entry makes the loop irreducible.
        let has_two_entries = self.b.random.one_in(6);
        if has_two_entries {
            let truth = self.b.condition(int(1), 0);
            self.b.branch(truth, &mut head, &mut middle);
        } else {
            self.b.jump(&mut head);
        }
        self.b.place(&mut head);
        let tests_first = self.b.random.one_in(4);
        if tests_first {
            let (value, mut inside) = (self.b.read(counter.variable), self.b.label());
            self.test(&counter, value, &mut inside);
            self.b.place(&mut inside);
        }
        self.loops += 1;
        if has_two_entries {
            self.statements(depth);
            self.b.jump(&mut middle);
            self.b.place(&mut middle);
        }
        let can_continue = self.b.random.one_in(3);
        self.escapes.extend(can_continue.then(|| self.b.label()));
        (0..self.b.random.below(3)).for_each(|_| self.b.store());
        // Most of what is done to loops needs a plain one.
        if self.b.random.one_in(3) {
            self.b.store()
        } else {
            self.statements(depth)
        }
        if can_continue {
            self.leave();
        }
        self.loops -= 1;
        if let Some(second) = &second {
            self.advance(second);
        }
        let next = self.advance(&counter);
        match tests_first {
            true => self.b.jump(&mut head),
            false => self.test(&counter, next, &mut head),
        }
        self.b.close(&mut head);
        self.b.place(&mut self.escapes.pop().expect("just added"));
        if self.b.variables[counter.variable].ty != POINTER && self.b.random.one_in(3) {
            let value = self.b.read(counter.variable);
            self.observe(value);
        }
        self.b.forget(counter.variable);
    }
}
