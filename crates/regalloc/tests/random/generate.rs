//! Random functions in SSA form whose constraints can be met.

use lanewright_mir::opcode::{ARGUMENTS, COPY, IMPLICIT_DEF, INLINEASM, PHI};
use lanewright_mir::*;

use crate::machine::*;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

pub fn new_value(function: &mut Function, class: RegClass) -> VirtReg {
    let value = function.add_register(Type::NONE);
    function.registers[value].class = class;
    value
}

pub fn append(function: &mut Function, block: BlockId, opcode: Opcode, operands: &[Operand]) {
    let inst = function.add_inst(opcode, Location(0), operands);
    function.block_mut(block).insts.push(inst);
}

/// An empty selected function with `count` blocks.
pub fn with_blocks(count: usize) -> Function {
    let mut function = Function::default();
    function.stage = Stage::Selected;
    function.layout = (0..count).map(|_| function.add_block()).collect();
    function
}

const INTEGERS: &[RegClass] = &[W, X, W, X, LOW];
const VECTORS: &[RegClass] = &[D, Q];

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Direct,
    Indirect,
    Invoke,
}

struct Generator<'a> {
    target: &'a Synthetic,
    random: Random,
    function: Function,
    block: BlockId,
    /// The values that dominate the end of the current block.
    visible: Vec<VirtReg>,
    /// The results of the instruction being built.
    fresh: Vec<VirtReg>,
}

pub fn function(target: &Synthetic, seed: u64) -> Function {
    let mut random = Random(seed);
    let (mut function, exits) = graph(&mut random);
    let count = function.layout.len();
    let dominators = dominators(&function);
    if random.below(8) == 0 {
        function.flags |= FunctionFlags::RETURNS_TWICE;
    }
    let (visible, fresh) = (Vec::new(), Vec::new());
    let mut g = Generator { target, random, function, block: BlockId(0), visible, fresh };
    let (mut at_end, mut results): (Vec<Vec<VirtReg>>, Vec<Vec<VirtReg>>) = Default::default();
    let mut phis = Vec::new();
    for index in 0..count {
        g.block = BlockId(index as u32);
        let parent = (0..index).rev().find(|other| dominators[index] >> other & 1 != 0);
        g.visible = parent.map_or_else(Vec::new, |parent| at_end[parent].clone());
        if let Some(parent) = parent
            && g.function.block(BlockId(parent as u32)).successors[0] == g.block
        {
            g.visible.extend(&results[parent]);
        }
        if index == 0 {
            g.entry();
        } else {
            let most = g.random.one_of(&[1, 4, 4, 20]);
            for _ in 0..g.random.below(most) {
                let class = g.random.one_of(&[W, X, W, X, LOW, D, Q]);
                let value = new_value(&mut g.function, class);
                g.visible.push(value);
                phis.push((g.block, value));
            }
        }
        for _ in 0..g.random.below(10) {
            g.instruction();
        }
        at_end.push(g.visible.clone());
        g.terminate(exits[index]);
        results.push(g.visible.split_off(at_end[index].len()));
    }
    for (block, value) in phis {
        let mut operands = vec![Operand::def(value)];
        let class = g.function.registers[value].class;
        let kin = if VECTORS.contains(&class) { VECTORS } else { INTEGERS };
        for from in g.function.block(block).predecessors.clone() {
            g.visible = at_end[from.index()].clone();
            let classes = if g.random.below(4) == 0 { kin } else { &[class] };
            operands.extend([g.old(classes), from.into()]);
        }
        let phi = g.function.add_inst(PHI, Location(0), &operands);
        g.function.block_mut(block).insts.insert(0, phi);
    }
    if g.random.below(4) == 0 {
        g.function.layout[1..].reverse();
    }
    g.function
}

/// Every block has an earlier predecessor, and further edges go anywhere.
fn graph(random: &mut Random) -> (Function, Vec<Exit>) {
    let count = 1 + random.below(12);
    let mut function = with_blocks(count);
    let mut successors = vec![Vec::new(); count];
    for to in 1..count {
        successors[to - 1 - random.below(to.min(3))].push(to);
    }
    let mut exits = vec![Exit::Direct; count];
    let mut open: Vec<usize> = (1..count).collect();
    let mut pad = None;
    for (from, next) in successors.iter_mut().enumerate() {
        match (&next[..], pad) {
            (&[_, second], None) if random.below(3) == 0 => pad = Some(second),
            (&[_], Some(pad)) if random.below(2) == 0 => next.push(pad),
            _ => continue,
        }
        exits[from] = Exit::Invoke;
        open.retain(|block| !next.contains(block));
        function.block_mut(BlockId(next[1] as u32)).flags = BlockFlags::LANDING_PAD;
    }
    for (from, mut next) in successors.into_iter().enumerate() {
        if exits[from] == Exit::Direct && !open.is_empty() {
            next.extend((0..random.below(3)).map(|_| random.one_of(&open)).collect::<Vec<_>>());
            if !next.is_empty() && random.below(8) == 0 {
                exits[from] = Exit::Indirect;
            }
        }
        for to in next {
            function.add_edge(BlockId(from as u32), BlockId(to as u32));
        }
    }
    (function, exits)
}

fn dominators(function: &Function) -> Vec<u32> {
    let mut sets = vec![u32::MAX; function.layout.len()];
    sets[0] = 1;
    for _ in 0..sets.len() {
        for &block in &function.layout[1..] {
            let predecessors = function.block(block).predecessors.iter();
            sets[block.index()] =
                predecessors.fold(!0, |set, p| set & sets[p.index()]) | 1 << block.0;
        }
    }
    sets
}

fn with(role: Role, mut operand: Operand) -> Operand {
    operand.role |= role;
    operand
}

impl Generator<'_> {
    fn old(&mut self, classes: &[RegClass]) -> Operand {
        let fits = |value: &VirtReg| classes.contains(&self.function.registers[*value].class);
        let all: Vec<VirtReg> = self.visible.iter().copied().filter(fits).collect();
        let window = self.random.one_of(&[2, 6, 1000]).min(all.len());
        self.random.one_of(&all[all.len() - window..]).into()
    }

    fn result(&mut self, classes: &[RegClass]) -> Operand {
        let value = new_value(&mut self.function, self.random.one_of(classes));
        self.fresh.push(value);
        Operand::def(value)
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        append(&mut self.function, self.block, opcode, operands);
        self.visible.append(&mut self.fresh);
    }

    /// Pins `operand` to some alias of a register of its bank.
    fn pin(&mut self, operand: Operand, number: usize) -> Operand {
        let is_vector = VECTORS.contains(&self.function.registers[operand.virt()].class);
        let class = self.random.one_of(if is_vector { VECTORS } else { INTEGERS });
        operand.pinned_to(self.target.register(class, number))
    }

    fn entry(&mut self) {
        let arguments = [(W, 1), (X, 0), (LOW, 3), (D, 0), (Q, 2)].map(|(class, number)| {
            let def = self.result(&[class]);
            self.pin(def, number)
        });
        self.emit(ARGUMENTS, &arguments);
    }

    fn call_operands(&mut self) -> Vec<Operand> {
        let mut operands = vec![self.old(&[W, X]), Operand::clobbers(CALL_CLOBBERS)];
        for classes in [INTEGERS, VECTORS] {
            for number in 0..self.random.below(3) {
                let def = self.result(classes);
                operands.push(self.pin(def, number));
            }
            for number in 0..self.random.below(5) {
                let argument = self.old(classes);
                operands.push(self.pin(argument, number));
            }
        }
        operands
    }

    fn instruction(&mut self) {
        let bank = self.random.one_of(&[INTEGERS, INTEGERS, VECTORS]);
        let [a, b, c] = [(); 3].map(|()| self.old(bank));
        let def = self.result(bank);
        let early = self.random.one_of(&[Role::empty(), Role::EARLY_CLOBBER]);
        let (tied_def, tied) = (with(Role::TIED, def), with(Role::TIED, a));
        let [first, second] = [self.random.below(2), 2 + self.random.below(2)];
        let (opcode, operands) = match self.random.below(16) {
            0 => (CONSTANT, vec![def, Operand::imm(self.random.below(100) as i32)]),
            1 if self.random.below(3) == 0 => (IMPLICIT_DEF, vec![def]),
            1 | 2 => (COPY, vec![def, a]),
            3 | 4 => (ADD, vec![tied_def, tied, b]),
            5 => (OP, vec![with(early, tied_def), tied, b]),
            6 => {
                self.fresh.clear();
                (CALL, self.call_operands())
            }
            7 => {
                let other = self.result(bank);
                let defs = [self.pin(def, first), with(early, self.pin(other, second))];
                (OP, [&defs[..], &[self.pin(a, first), b]].concat())
            }
            8 => (OP, vec![with(early, tied_def), tied, self.pin(b, first)]),
            9 => {
                let tied_def = self.pin(with(early, tied_def), first);
                (INLINEASM, vec![tied_def, tied, self.pin(b, second), c])
            }
            10 => {
                let class = self.random.one_of(&[X, Q]);
                let destroyed = Operand::phys(self.target.register(class, first));
                let clobbers = Operand::clobbers(FIRST_REGISTER);
                (INLINEASM, vec![def, a, with(Role::DEF | early, destroyed), clobbers])
            }
            11 => {
                self.fresh.clear();
                let role = self.random.one_of(&[Role::empty(), Role::TIED]);
                let run = 0..self.target.shape.length;
                let defs: Vec<_> = run
                    .clone()
                    .map(|_| with(role | early, self.result(&[D]).member_of(PAIR)))
                    .collect();
                let uses: Vec<_> =
                    run.map(|_| with(role, self.old(&[D]).member_of(PAIR))).collect();
                (OP, [&defs[..], &uses, &[self.old(VECTORS)]].concat())
            }
            12 => {
                let other = with(Role::TIED, self.result(bank));
                (OP, vec![tied_def, other, tied, with(Role::TIED, b)])
            }
            13 if bank == INTEGERS => (COPY, vec![def, self.target.stack_pointer.into()]),
            _ => (OP, vec![with(early, def), a, b]),
        };
        self.emit(opcode, &operands);
    }

    fn terminate(&mut self, exit: Exit) {
        let successors = self.function.block(self.block).successors.clone();
        let [a, b] = [(); 2].map(|()| self.old(INTEGERS));
        match (exit, successors.split_last()) {
            (_, None) => {
                let operands = [self.pin(a, 0), b];
                self.emit(RETURN, &operands);
            }
            (Exit::Indirect, _) => self.emit(INDIRECT, &[a]),
            (Exit::Invoke, _) => {
                let mut operands = self.call_operands();
                operands.extend(successors.iter().map(|&block| Operand::from(block)));
                self.emit(INVOKE, &operands);
            }
            (Exit::Direct, Some((&last, others))) => {
                self.emit(COMPARE, &[a, b]);
                for (index, &to) in others.iter().enumerate() {
                    let operands = [to.into(), self.old(&[W, X])];
                    let count = if index < 3 { 1 + self.random.below(2) } else { 1 };
                    self.emit(BRANCH, &operands[..count]);
                }
                self.emit(JUMP, &[last.into()]);
            }
        }
    }
}
