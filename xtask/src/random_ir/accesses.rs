//! Random addresses that stay within their objects, and the accesses through them.

use super::builder::{Builder, Role, index_type, number};
use super::program::{MEMORY_BYTES, Op, Operand, POINTER, alignment, int};
use crate::matrix::float::Format;
use crate::matrix::types::{Element, Type};

const ATOMICS: &[&str] =
    &["xchg", "add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax"];

impl Builder<'_> {
    /// A pointer that at least `bytes` follow, and how many do.
    fn base(&mut self, bytes: usize) -> (Operand, usize) {
        let room_of = |role: &Role| match *role {
            Role::Pointer(room) | Role::Cursor(room) => room,
            _ => 0,
        };
        let rooms = self.variables.iter().map(|it| room_of(&it.role)).enumerate();
        let variables: Vec<_> = rooms.filter(|it| it.1 >= bytes).collect();
        let known: Vec<_> = self.scope.known.iter().filter(|it| it.1 >= bytes).cloned().collect();
        match self.random.below(6) {
            0..3 if !variables.is_empty() => {
                let any = self.random.pick(&variables);
                let (variable, room) = self.random.pick(&[any, variables[variables.len() - 1]]);
                (self.read(variable), room)
            }
            0..5 if !known.is_empty() => known[self.random.below(known.len())].clone(),
            _ => (Operand::Memory, MEMORY_BYTES),
        }
    }

    /// An index and its bounds, which are at most `span` apart.
    fn index(&mut self, span: usize) -> (Operand, i64, i64) {
        let fitting =
            self.variables.iter().enumerate().filter_map(|(variable, it)| match &it.role {
                Role::Counter { origin, least, most } if most - least <= span as i64 => {
                    Some((variable, origin.clone(), *least, *most))
                }
                _ => None,
            });
        let mut counters: Vec<_> = fitting.collect();
        counters.truncate(counters.len().saturating_sub(usize::from(self.random.one_in(4))));
        let (index, least, most) = match counters.pop() {
            Some((variable, origin, least, most)) => {
                let counter = self.read(variable);
                (origin.map_or(counter.clone(), |it| self.binary("sub", counter, it)), least, most)
            }
            None => {
                let ty = self.random.pick(&[int(8), int(32), index_type()]);
                let (value, most) = (self.expression(ty, 0), (1 << (span + 1).ilog2().min(4)) - 1);
                (self.with_number("and", value, most), 0, most)
            }
        };
        if self.type_of(&index).width() >= POINTER.width() || self.random.one_in(4) {
            return (index, least, most);
        }
        let extension = if least < 0 { "sext" } else { self.random.pick(&["sext", "zext"]) };
        (self.emit(Op::Cast(extension), index_type(), [index]), least, most)
    }

    /// An address that `bytes` follow. It is usually a multiple of `unit`.
    pub fn address(&mut self, bytes: usize, unit: usize) -> Operand {
        let (mut pointer, mut room) = self.base(bytes);
        let unit = if self.random.one_in(8) { 1 } else { unit };
        let mut displacement = 0;
        for _ in 0..self.random.pick(&[0, 1, 1, 1, 2]) {
            let scale = unit * self.random.pick(&[1, 1, 1, 2, 3, 4]);
            let (mut index, least, most) = self.index((room - bytes) / scale);
            room -= (most - least) as usize * scale;
            let mut first = least;
            if self.type_of(&index).width() > 8 {
                let addend = self.random.below(9) as i64 - 4;
                (index, first) = match self.random.below(6) {
                    0 => (self.with_number("add", index, addend), least + addend),
                    1 => (
                        self.binary("sub", number(self.type_of(&index), addend), index),
                        addend - most,
                    ),
                    _ => (index, least),
                };
            }
            displacement -= first * scale as i64;
            pointer = match self.random.one_in(5) && self.type_of(&index).width() >= 32 {
                true => {
                    let offset = self.with_number("mul", index, scale as i64);
                    self.emit(Op::Address(1), POINTER, [pointer, offset])
                }
                false => self.emit(Op::Address(scale), POINTER, [pointer, index]),
            };
        }
        if let Some(vscale) = self.style.vscale.filter(|it| bytes + it * unit <= room)
            && self.random.one_in(3)
        {
            let offset = self.vscale_times(index_type(), unit as i64);
            pointer = self.emit(Op::Address(1), POINTER, [pointer, offset]);
            room -= vscale * unit;
        }
        let most = ((room - bytes) / unit).min(self.random.pick(&[0, 3, MEMORY_BYTES]));
        let offset = self.random.below(most + 1) * unit;
        let pointer = self.offset(pointer, displacement + offset as i64);
        self.scope.known.push((pointer.clone(), room - offset));
        pointer
    }

    /// The type must have no padding.
    pub fn load(&mut self, ty: Type) -> Operand {
        // Not every pattern of bits is a number to the x87.
        if ty.element == Element::Float(Format::X87) {
            let narrow = self.load(Element::Float(Format::DOUBLE).scalar());
            return self.convert(narrow, ty);
        }
        let (address, volatile) = (self.address(ty.bytes(), alignment(ty)), self.random.one_in(16));
        let value = match self.mask_for(ty) {
            Some(mask) => {
                let others = self.expression(ty, 0);
                self.emit(Op::MaskedLoad, ty, [address, mask, others])
            }
            None => self.emit(Op::Load { volatile }, ty, [address]),
        };
        self.without_nans(value)
    }

    fn storable_type(&mut self) -> Type {
        Some(self.any_type()).filter(|ty| ty.width().is_multiple_of(8)).unwrap_or(int(8))
    }

    pub fn store(&mut self) {
        let ty = self.storable_type();
        let (address, volatile) = (self.address(ty.bytes(), alignment(ty)), self.random.one_in(16));
        let value = if ty.is_int() && self.random.one_in(3) {
            let old = self.emit(Op::Load { volatile }, ty, [address.clone()]);
            self.scope.known.push((old.clone(), 0));
            let (other, name) = (self.expression(ty, 1), self.random.pick(&ATOMICS[1..6]));
            self.binary(name, old, other)
        } else {
            self.expression(ty, 2)
        };
        let value = self.without_nans(value);
        match self.mask_for(ty) {
            Some(mask) => self.emit(Op::MaskedStore, ty, [value, address, mask]),
            None => self.emit(Op::Store { volatile }, ty, [value, address]),
        };
    }

    fn mask_for(&mut self, ty: Type) -> Option<Operand> {
        let is_masked = ty.lanes.is_some() && ty.element.is_native() && self.random.one_in(5);
        is_masked.then(|| self.condition(ty.mask(), 0))
    }

    pub fn bytes_differ(&mut self) -> Operand {
        let bytes = 1 + self.random.below(40);
        let first = self.address(bytes, 1);
        let (copy, length) = (self.allocate(bytes), number(index_type(), bytes as i64));
        self.emit(Op::Bytes("memcpy"), POINTER, [copy.clone(), first.clone(), length.clone()]);
        let at = self.random.below(bytes) as i64;
        let operands = [self.expression(int(8), 0), self.offset(copy.clone(), at)];
        self.emit(Op::Store { volatile: false }, int(8), operands);
        self.emit(Op::Differs, int(1), [first, copy, length])
    }

    /// Reads a part of a stack object that does not escape and was written in other parts, or the same.
    pub fn through_union(&mut self) -> Operand {
        let (object, written) = (self.allocate(16), int(self.random.pick(&[32, 64])));
        for at in (0..16).step_by(written.bytes()) {
            let operands = [self.expression(written, 0), self.offset(object.clone(), at)];
            self.emit(Op::Store { volatile: false }, written, operands);
        }
        let read = int(self.random.pick(&[16, 32, 64]));
        let at = self.random.below(16 / read.bytes()) * read.bytes();
        let address = self.offset(object, at as i64);
        self.emit(Op::Load { volatile: false }, read, [address])
    }

    pub fn move_bytes(&mut self) {
        let bytes = self.random.pick(&[1, 3, 4, 7, 8, 12, 16, 17, 24, 31, 32, 48, 64, 100]);
        let mut length = number(index_type(), bytes as i64);
        if self.random.one_in(4) {
            let any = self.expression(index_type(), 0);
            length = self.with_number("and", any, bytes as i64);
        }
        let (to, name) = (self.address(bytes, 4), self.random.pick(&["memset", "memmove"]));
        let from =
            if name == "memset" { self.expression(int(8), 0) } else { self.address(bytes, 4) };
        self.emit(Op::Bytes(name), POINTER, [to, from, length]);
    }

    pub fn atomic(&mut self) -> Operand {
        let ty = int(self.random.pick(&[8, 16, 32, 64]));
        let offset = self.random.below(MEMORY_BYTES / ty.bytes()) * ty.bytes();
        let operands = [self.offset(Operand::Memory, offset as i64), self.expression(ty, 1)];
        let name = self.random.pick(ATOMICS);
        self.emit(Op::Atomic(name), ty, operands)
    }

    /// A stack object that holds a copy of some of the global one.
    pub fn add_buffer(&mut self) {
        let bytes = self.random.pick(&[8, 16, 32, 64, 256]);
        let buffer = if self.random.one_in(4) {
            let any = self.expression(int(32), 0);
            let more = self.with_number("and", any, 63);
            let size = self.with_number("add", more, bytes as i64);
            self.emit(Op::Alloca(16), POINTER, [size])
        } else {
            // Some frames are too large for an instruction's offset.
            let unused = self.random.pick(&[0, 0, 0, 0, 3000, 20_000]);
            self.allocate(bytes + unused)
        };
        self.fill(buffer, bytes);
    }

    pub fn fill(&mut self, buffer: Operand, bytes: usize) {
        let start = self.random.below(MEMORY_BYTES - bytes) as i64;
        let (source, length) =
            (self.offset(Operand::Memory, start), number(index_type(), bytes as i64));
        self.emit(Op::Bytes("memcpy"), POINTER, [buffer.clone(), source, length]);
        self.scope.known.push((buffer, bytes));
    }
}
