//! Builds a function in SSA form from variables, labels and jumps.
//!
//! A variable lives either in registers, with phis where paths meet, or in a stack object, as an
//! unoptimised front end leaves it.

use super::program::*;
use super::style::Style;
use crate::matrix::oracle::wrapped;
use crate::matrix::types::Type;
use crate::random::Random;

pub struct Builder<'a> {
    pub random: &'a mut Random,
    pub style: &'a Style,
    pub callees: &'a [Function],
    pub function: Function,
    pub variables: Vec<Variable>,
    pub scope: Scope,
    pub block: BlockId,
}

#[derive(Clone)]
pub struct Variable {
    pub ty: Type,
    pub role: Role,
    /// Its address, if it is kept in memory.
    pub home: Option<Operand>,
}

#[derive(Clone, PartialEq)]
pub enum Role {
    /// Anything may be assigned to it.
    Data,
    /// A pointer that this many bytes follow.
    Pointer(usize),
    /// It stays within these bounds, once `origin` is taken from it.
    Counter { origin: Option<Operand>, least: i64, most: i64 },
    /// A pointer that a loop steps, and that this many bytes follow.
    Cursor(usize),
}

/// What is known at one point of the function.
#[derive(Clone, Default)]
pub struct Scope {
    /// The value of each variable, or the address of one that is kept in memory.
    values: Vec<Operand>,
    /// Values that dominate the point and are not poison, each with the bytes that follow it if it
    /// is a pointer. The oldest come first.
    pub known: Vec<(Operand, usize)>,
}

pub struct Label {
    pub block: BlockId,
    variables: usize,
    arrivals: Vec<(BlockId, Scope)>,
}

pub fn number(ty: Type, value: i64) -> Operand {
    Operand::Constant(ty, vec![wrapped(value, ty.width()); ty.count()])
}

impl Builder<'_> {
    pub fn type_of(&self, operand: &Operand) -> Type {
        self.function.type_of(operand)
    }

    fn add(&mut self, block: BlockId, op: Op, ty: Type, operands: Vec<Operand>) -> Operand {
        let promises: &[&str] = match op {
            Op::Arithmetic("add" | "sub" | "mul" | "shl") | Op::Cast("trunc") => &["nsw", "nuw"],
            Op::Arithmetic("lshr" | "ashr" | "sdiv" | "udiv") => &["exact"],
            Op::Arithmetic("or") => &["disjoint"],
            Op::Cast("zext" | "uitofp") => &["nneg"],
            Op::Compare(_) if operands.iter().all(|it| self.type_of(it).is_int()) => &["samesign"],
            Op::Address(_) => &["inbounds"],
            Op::Load { .. } | Op::Store { .. } => &[ALIGNED],
            _ => &[],
        };
        let is_promised = !promises.is_empty() && !self.random.one_in(4);
        let (id, promise) =
            (self.function.types.len(), is_promised.then(|| self.random.pick(promises)));
        self.function.types.push(ty);
        self.function.blocks[block].insts.push(Inst { id, op, operands, promise });
        Operand::Value(id)
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: impl Into<Vec<Operand>>) -> Operand {
        self.add(self.block, op, ty, operands.into())
    }

    pub fn binary(&mut self, name: &'static str, x: Operand, y: Operand) -> Operand {
        self.emit(Op::Arithmetic(name), self.type_of(&x), [x, y])
    }

    pub fn with_number(&mut self, name: &'static str, x: Operand, y: i64) -> Operand {
        let y = number(self.type_of(&x), y);
        self.binary(name, x, y)
    }

    pub fn compare(&mut self, predicate: &'static str, x: Operand, y: Operand) -> Operand {
        self.emit(Op::Compare(predicate), self.type_of(&x).mask(), [x, y])
    }

    pub fn select(&mut self, truth: Operand, x: Operand, y: Operand) -> Operand {
        self.emit(Op::Select, self.type_of(&x), [truth, x, y])
    }

    pub fn offset(&mut self, pointer: Operand, bytes: i64) -> Operand {
        match bytes {
            0 => pointer,
            _ => self.emit(Op::Address(1), POINTER, [pointer, number(index_type(), bytes)]),
        }
    }

    pub fn vscale_times(&mut self, ty: Type, factor: i64) -> Operand {
        let vscale = self.emit(Op::Vscale, ty, []);
        self.with_number("mul", vscale, factor)
    }

    /// A stack object of fixed size.
    pub fn allocate(&mut self, bytes: usize) -> Operand {
        let align = self.random.pick(&[16, 16, 16, 16, 16, 16, 16, 64]);
        let object = self.add(0, Op::Alloca(align), POINTER, vec![number(int(32), bytes as i64)]);
        self.function.blocks[0].insts.rotate_right(1);
        object
    }

    pub fn declare(&mut self, role: Role, value: Operand) -> usize {
        let ty = self.type_of(&value);
        let is_in_memory = self.random.below(4) < self.style.quarters_in_memory;
        let home = is_in_memory.then(|| self.allocate(ty.bytes()));
        self.scope.values.push(home.clone().unwrap_or(value.clone()));
        self.variables.push(Variable { ty, role, home });
        self.assign(self.variables.len() - 1, value);
        self.variables.len() - 1
    }

    /// Ends the life of `first` and of the variables after it.
    pub fn forget(&mut self, first: usize) {
        self.variables.truncate(first);
        self.scope.values.truncate(first);
    }

    pub fn read(&mut self, variable: usize) -> Operand {
        match self.variables[variable].clone() {
            Variable { ty, home: Some(home), .. } => {
                self.emit(Op::Load { volatile: false }, ty, [home])
            }
            _ => self.scope.values[variable].clone(),
        }
    }

    pub fn assign(&mut self, variable: usize, value: Operand) {
        match self.variables[variable].clone() {
            Variable { ty, home: Some(home), .. } => {
                self.emit(Op::Store { volatile: false }, ty, [value, home]);
            }
            _ => self.scope.values[variable] = value,
        }
    }

    pub fn label(&mut self) -> Label {
        self.function.blocks.push(Block::default());
        let (block, variables) = (self.function.blocks.len() - 1, self.variables.len());
        Label { block, variables, arrivals: Vec::new() }
    }

    /// Notes that the current block has an edge to `label`.
    pub fn arrive(&mut self, label: &mut Label) -> BlockId {
        if label.arrivals.last().is_none_or(|&(from, _)| from != self.block) {
            label.arrivals.push((self.block, self.scope.clone()));
        }
        label.block
    }

    pub fn end(&mut self, exit: Exit, operand: Option<Operand>, targets: Vec<BlockId>) {
        let block = &mut self.function.blocks[self.block];
        (block.exit, block.operand, block.targets) = (exit, operand, targets);
    }

    pub fn jump(&mut self, label: &mut Label) {
        let to = self.arrive(label);
        self.end(Exit::Jump, None, vec![to]);
    }

    pub fn branch(&mut self, truth: Operand, yes: &mut Label, no: &mut Label) {
        let exit = match self.random.below(20) {
            0 if self.style.has_indirect_branches => Exit::Indirect,
            0..4 => {
                Exit::Branch(Some([(); 2].map(|()| self.random.pick(&[0, 1, 9, 2000, u32::MAX]))))
            }
            _ => Exit::Branch(None),
        };
        let targets = vec![self.arrive(yes), self.arrive(no)];
        self.end(exit, Some(truth), targets);
    }

    /// Goes on at `label`, and says whether anything arrives there. Each variable in registers gets
    /// a phi, which [`Self::close`] completes if more edges follow.
    pub fn place(&mut self, label: &mut Label) -> bool {
        let Some((_, first)) = label.arrivals.first() else { return false };
        let mut scope = first.clone();
        for (_, other) in &label.arrivals {
            let shared = scope.known.iter().zip(&other.known).take_while(|(x, y)| x == y).count();
            scope.known.truncate(shared);
        }
        (self.block, self.scope) = (label.block, scope);
        self.forget(label.variables);
        for variable in 0..label.variables {
            if let Variable { ty, home: None, .. } = self.variables[variable] {
                self.scope.values[variable] = self.emit(Op::Phi(Vec::new()), ty, []);
            }
        }
        self.close(label);
        true
    }

    /// Adds the edges to a label that have come since it was placed.
    pub fn close(&mut self, label: &mut Label) {
        let in_registers = (0..label.variables).filter(|&it| self.variables[it].home.is_none());
        for (phi, variable) in self.function.blocks[label.block].insts.iter_mut().zip(in_registers)
        {
            let Op::Phi(sources) = &mut phi.op else { unreachable!("phis come first") };
            for (from, scope) in &label.arrivals {
                sources.push(*from);
                phi.operands.push(scope.values[variable].clone());
            }
        }
        label.arrivals.clear();
    }
}

pub fn index_type() -> Type {
    int(POINTER.width())
}
