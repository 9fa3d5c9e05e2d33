//! Runs a random program by the language reference, and refuses one whose behaviour is undefined.
//!
//! The arithmetic is the matrix's oracle, so nothing here is shared with the compiler. Whatever the
//! reference leaves open, such as the bits of a NaN, counts as poison.

use super::lanes::{self, Lanes};
use super::program::*;
use crate::matrix::oracle;
use crate::matrix::types::{Bits, Type, is_set, pack, small, unpack};
use std::collections::{HashMap, HashSet};

const MOST_STEPS: usize = 20_000;
/// An address is an object's number, and in this many bits a place within or near that object.
const PLACE_BITS: usize = 16;
const OBJECT_START: usize = 1 << (PLACE_BITS - 1);

/// What the calls of a program's entry give.
pub struct Outcome {
    pub results: Vec<Bits>,
    pub memory: Vec<u8>,
    /// The last value of each instruction that ran, by function.
    pub values: HashMap<(usize, ValueId), Lanes>,
}

pub enum Stop {
    Undefined(&'static str),
    /// It runs too long, passes an object that is not aligned, or keeps a pointer beyond its
    /// object's lifetime. The generator tries again.
    Unsuitable,
    Thrown,
}

struct Object {
    /// A byte is absent if it is poison.
    bytes: Vec<Option<u8>>,
    alignment: usize,
    is_alive: bool,
}

struct Machine<'a> {
    program: &'a Program,
    /// The global object, and then the stack's.
    objects: Vec<Object>,
    steps: usize,
    refuted: HashSet<(usize, ValueId)>,
    values: HashMap<(usize, ValueId), Lanes>,
}

/// Runs `program`, and drops the promises that it does not keep.
pub fn settle(program: &mut Program) -> Result<Outcome, Stop> {
    let bytes = program.memory.iter().copied().map(Some).collect();
    let objects = vec![Object { bytes, alignment: 16, is_alive: true }];
    let (refuted, values) = Default::default();
    let mut machine = Machine { program, objects, steps: 0, refuted, values };
    let mut results = Vec::new();
    for arguments in &program.calls {
        let arguments = arguments.iter().map(|argument| read(argument, &[])).collect();
        results.push(defined(&machine.call(program.functions.len() - 1, arguments)?)?.clone());
    }
    let Machine { objects, refuted, values, .. } = machine;
    let memory = objects[0].bytes.iter().copied().collect::<Option<_>>();
    for (index, function) in program.functions.iter_mut().enumerate() {
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            inst.promise.take_if(|_| refuted.contains(&(index, inst.id)));
        }
    }
    Ok(Outcome { results, memory: memory.ok_or(Stop::Undefined("poison in memory"))?, values })
}

fn defined(scalar: &Lanes) -> Result<&Bits, Stop> {
    scalar[0].as_ref().ok_or(Stop::Undefined("poison is used"))
}

fn address_of(object: usize) -> Lanes {
    vec![Some(((object << PLACE_BITS) + OBJECT_START).into())]
}

fn read(operand: &Operand, values: &[Lanes]) -> Lanes {
    match operand {
        Operand::Value(id) => values[*id].clone(),
        Operand::Constant(_, lanes) => lanes.iter().cloned().map(Some).collect(),
        Operand::Memory => address_of(0),
    }
}

impl Machine<'_> {
    fn call(&mut self, index: usize, mut values: Vec<Lanes>) -> Result<Lanes, Stop> {
        let (function, depth) = (&self.program.functions[index], self.objects.len());
        for (value, &ty) in values.iter_mut().zip(&function.types) {
            if ty == POINTER && function.takes_copies {
                if !small(defined(value)?).is_multiple_of(COPY_ALIGNMENT) {
                    return Err(Stop::Unsuitable);
                }
                let bytes = self.bytes(value, PASSED_BYTES)?.to_vec();
                self.objects.push(Object { bytes, alignment: COPY_ALIGNMENT, is_alive: true });
                *value = address_of(self.objects.len() - 1);
            }
        }
        values.resize(function.types.len(), Vec::new());
        let result = self.run_blocks(index, &mut values);
        self.objects.truncate(depth);
        let computed = values.into_iter().enumerate().filter(|(_, lanes)| !lanes.is_empty());
        self.values.extend(computed.map(|(id, lanes)| ((index, id), lanes)));
        result
    }

    fn run_blocks(&mut self, index: usize, values: &mut [Lanes]) -> Result<Lanes, Stop> {
        let function = &self.program.functions[index];
        let (mut from, mut at) = (0, 0);
        'blocks: loop {
            let block = &function.blocks[at];
            self.steps += 1 + block.insts.len();
            if self.steps > MOST_STEPS {
                return Err(Stop::Unsuitable);
            }
            let phis = block.insts.iter().map_while(|inst| {
                let Op::Phi(sources) = &inst.op else { return None };
                let edge = sources.iter().position(|&it| it == from).expect("one for each edge");
                Some((inst.id, read(&inst.operands[edge], values)))
            });
            let phis: Vec<_> = phis.collect();
            let rest = &block.insts[phis.len()..];
            phis.into_iter().for_each(|(id, lanes)| values[id] = lanes);
            from = at;
            for inst in rest {
                let inputs = inst.operands.iter().map(|operand| read(operand, values)).collect();
                match (self.execute(index, function, inst, inputs), &inst.op) {
                    (Err(Stop::Thrown), &Op::Call { pad: Some(pad), .. }) => {
                        at = pad;
                        continue 'blocks;
                    }
                    (result, _) => values[inst.id] = result?,
                }
            }
            let operand = block.operand.as_ref().map(|it| read(it, values)).unwrap_or_default();
            at = block.targets[match &block.exit {
                Exit::Jump => 0,
                Exit::Branch(_) | Exit::Indirect => usize::from(!is_set(defined(&operand)?)),
                Exit::Switch(cases) => {
                    let value = defined(&operand)?;
                    cases.iter().position(|case| case == value).map_or(0, |case| case + 1)
                }
                Exit::Return => return Ok(operand),
                Exit::Throw => return Err(Stop::Thrown),
                Exit::Unreachable => return Err(Stop::Undefined("unreachable is reached")),
            }];
        }
    }

    fn execute(
        &mut self,
        index: usize,
        function: &Function,
        inst: &Inst,
        inputs: Vec<Lanes>,
    ) -> Result<Lanes, Stop> {
        let (ty, type_of) = (function.types[inst.id], |at| function.type_of(&inst.operands[at]));
        let number = |at: usize| defined(&inputs[at]).map(small);
        let mut keeps_promise = true;
        let result = match inst.op {
            Op::Call { callee, .. } => self.call(callee, inputs)?,
            Op::Vscale => vec![self.program.vscale.map(Bits::from)],
            Op::Alloca(alignment) => {
                let bytes = usize::try_from(defined(&inputs[0])?).ok();
                let bytes = bytes.filter(|&it| it < OBJECT_START).ok_or(Stop::Unsuitable)?;
                let marks = |it: &Inst| {
                    matches!(it.op, Op::Lifetime(_)) && it.operands[0] == Operand::Value(inst.id)
                };
                let is_alive = !function.insts().any(marks);
                self.objects.push(Object { bytes: vec![None; bytes], alignment, is_alive });
                address_of(self.objects.len() - 1)
            }
            Op::Lifetime(which) => {
                let object = &mut self.objects[number(0)? >> PLACE_BITS];
                object.bytes.fill(None);
                object.is_alive = which == "start";
                Vec::new()
            }
            Op::Address(scale) => {
                let offset = oracle::signed(defined(&inputs[1])?, type_of(1).width()) * scale;
                let address = oracle::wrapped(offset + number(0)?, POINTER.width());
                let stays = &address >> PLACE_BITS == (number(0)? >> PLACE_BITS).into();
                let address = vec![stays.then_some(address)];
                keeps_promise = [&inputs[0], &address].iter().all(|it| self.bytes(it, 0).is_ok());
                address
            }
            Op::Load { .. } => {
                keeps_promise = self.is_aligned(number(0)?, alignment(ty));
                self.load(&inputs[0], ty)?
            }
            Op::Store { .. } => {
                keeps_promise = self.is_aligned(number(1)?, alignment(ty));
                self.store(&inputs[1], ty, &inputs[0])?
            }
            Op::MaskedLoad | Op::MaskedStore => {
                let is_store = matches!(inst.op, Op::MaskedStore);
                let [address, mask, value] = if is_store { [1, 2, 0] } else { [0, 1, 2] };
                // Lanes that are off keep their bits, even those of a NaN.
                let ty = ty.of(int(ty.width()).element);
                let old = self.load(&inputs[address], ty)?;
                let mut operands = [inputs[mask].clone(), old, inputs[value].clone()];
                operands[1..].rotate_left(usize::from(is_store));
                let blend = lanes::compute(&Op::Select, ty.mask(), ty, &operands)?;
                if is_store { self.store(&inputs[address], ty, &blend)? } else { blend }
            }
            Op::Differs => {
                let bytes = int(8).element.times(number(2)?);
                let (x, y) = (self.load(&inputs[0], bytes)?, self.load(&inputs[1], bytes)?);
                vec![(!x.contains(&None) && !y.contains(&None)).then(|| (x != y).into())]
            }
            Op::Bytes(name) => {
                let length = defined(&inputs[2])?.try_into().unwrap_or(usize::MAX);
                let bytes = match name {
                    "memset" => vec![Some(number(1)? as u8); self.bytes(&inputs[0], length)?.len()],
                    _ => self.bytes(&inputs[1], length)?.to_vec(),
                };
                if name == "memcpy" && number(0)?.abs_diff(number(1)?) < length {
                    return Err(Stop::Undefined("memcpy overlaps"));
                }
                self.bytes(&inputs[0], length)?.copy_from_slice(&bytes);
                Vec::new()
            }
            Op::Atomic(_) if !self.is_aligned(number(0)?, alignment(ty)) => {
                return Err(Stop::Undefined("an atomic access is misaligned"));
            }
            Op::Atomic(name) => {
                let old = self.load(&inputs[0], ty)?;
                let new = match name {
                    "xchg" => defined(&inputs[1])?.clone(),
                    _ => oracle::arithmetic(
                        name,
                        ty.element,
                        &[defined(&old)?, defined(&inputs[1])?],
                    ),
                };
                self.store(&inputs[0], ty, &vec![Some(new)])?;
                old
            }
            Op::Compare(_)
                if type_of(0) == POINTER && (number(0)? ^ number(1)?) >> PLACE_BITS != 0 =>
            {
                vec![None]
            }
            _ => {
                let result = lanes::compute(&inst.op, type_of(0), ty, &inputs)?;
                keeps_promise = lanes::keeps_promise(inst, type_of(0), ty, &inputs, &result);
                result
            }
        };
        if !keeps_promise {
            self.refuted.insert((index, inst.id));
        }
        Ok(result)
    }

    fn is_aligned(&self, address: usize, alignment: usize) -> bool {
        let object = self.objects.get(address >> PLACE_BITS);
        address.is_multiple_of(alignment) && object.is_some_and(|it| it.alignment >= alignment)
    }

    fn bytes(&mut self, address: &Lanes, count: usize) -> Result<&mut [Option<u8>], Stop> {
        let address = small(defined(address)?);
        let start = (address % (1 << PLACE_BITS)).checked_sub(OBJECT_START);
        let found = self.objects.get_mut(address >> PLACE_BITS).zip(start);
        if found.as_ref().is_some_and(|(object, _)| !object.is_alive) {
            return Err(Stop::Unsuitable);
        }
        let bytes =
            found.and_then(|(object, start)| object.bytes.get_mut(start..)?.get_mut(..count));
        bytes.ok_or(Stop::Undefined("an access is out of bounds"))
    }

    fn load(&mut self, address: &Lanes, ty: Type) -> Result<Lanes, Stop> {
        let bytes: Option<Vec<u8>> = self.bytes(address, ty.bytes())?.iter().copied().collect();
        Ok(match bytes {
            Some(bytes) => unpack(&bytes, ty.width(), ty.count()).into_iter().map(Some).collect(),
            None => vec![None; ty.count()],
        })
    }

    fn store(&mut self, address: &Lanes, ty: Type, value: &Lanes) -> Result<Lanes, Stop> {
        // The checksum reads the global object as bytes.
        let is_global = small(defined(address)?) >> PLACE_BITS == 0;
        let is_open = |bits: &Bits| is_global && (lanes::is_nan(ty, bits) || ty == POINTER);
        let lanes: Option<Vec<Bits>> =
            value.iter().map(|lane| lane.clone().filter(|it| !is_open(it))).collect();
        let packed = lanes.map(|lanes| pack(&lanes, ty.width()));
        for (at, byte) in self.bytes(address, ty.bytes())?.iter_mut().enumerate() {
            *byte = packed.as_ref().map(|bytes| bytes[at]);
        }
        Ok(Vec::new())
    }
}
