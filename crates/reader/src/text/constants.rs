//! The grammar of constants and constant expressions.
//!
//! Constants get the forms that LLVM gives them when it writes bitcode: an array or a vector of
//! plain numbers is `Data`, and an aggregate that is all zero, `undef` or `poison` is that.

use lanewright_ir::{
    BinaryOp, CastOp, Constant, FloatPredicate, InstFlags, IntPredicate, MAX_CONSTANT_DEPTH,
    TypeId, TypeKind, Value,
};

use super::cursor::{spelling, unescape};
use super::numbers::{self, starts_number};
use super::parser::{Parser, Scope};
use super::{BlockReference, Locate, Result, address_of, fail};

/// Whether `word` starts a constant expression.
pub fn is_operator(word: &[u8]) -> bool {
    let word = spelling(word);
    matches!(word, "getelementptr" | "icmp" | "fcmp" | "fneg" | "select" | "shufflevector")
        || matches!(word, "extractelement" | "insertelement" | "extractvalue" | "insertvalue")
        || CastOp::from_name(word).is_some()
        || BinaryOp::from_name(word).is_some()
}

/// Whether `word` starts a constant.
pub fn is_constant_keyword(word: &[u8]) -> bool {
    matches!(word, b"null" | b"true" | b"false" | b"undef" | b"poison" | b"zeroinitializer")
        || matches!(word, b"none" | b"c" | b"splat" | b"blockaddress" | b"dso_local_equivalent")
        || matches!(word, b"no_cfi" | b"ptrauth" | [b'u' | b's', b'0', b'x', ..])
        || is_operator(word)
}

impl<'a, S: Scope<'a>> Parser<'_, 'a, S> {
    #[inline(always)]
    pub fn push(&mut self, ty: TypeId, constant: Constant) -> Value {
        self.scope.constants().push(ty, constant)
    }

    pub fn constant(&mut self, ty: TypeId) -> Result<Value> {
        self.nested_constant(ty, 0)
    }

    pub fn typed_constant(&mut self, depth: u32) -> Result<(Value, TypeId)> {
        let ty = self.ty()?;
        Ok((self.nested_constant(ty, depth)?, ty))
    }

    #[inline(always)]
    fn nested_constant(&mut self, ty: TypeId, depth: u32) -> Result<Value> {
        if starts_number(&self.text) { self.number(ty) } else { self.other_constant(ty, depth) }
    }

    #[inline(always)]
    fn number(&mut self, ty: TypeId) -> Result<Value> {
        let constant = match self.scope.types().kind(ty) {
            TypeKind::Int(bits @ ..=64) => {
                Constant::Int(numbers::narrow_integer(&mut self.text, bits)?)
            }
            TypeKind::Int(bits) => return self.wide_integer(ty, bits, true),
            TypeKind::Float(format) => Constant::Float(numbers::float(&mut self.text, format)?),
            _ => return self.expected_value(ty),
        };
        Ok(self.push(ty, constant))
    }

    /// Reads a literal, or makes a zero.
    fn wide_integer(&mut self, ty: TypeId, bits: u32, has_literal: bool) -> Result<Value> {
        let (scratch, count) = (&mut *self.scratch, bits.div_ceil(64) as usize);
        // A dozen bytes of text can ask for a megabyte.
        scratch.words_stored += count;
        if scratch.words_stored > (1 << 22) + self.index.input.len() {
            return fail(self.text.position, "too many very wide integers");
        }
        scratch.words.clear();
        scratch.words.resize(count, 0);
        if has_literal {
            numbers::integer(&mut self.text, bits, &mut scratch.words)?;
        }
        Ok(self.scope.constants().push(ty, Constant::WideInt(&scratch.words)))
    }

    #[cold]
    fn expected_value<T>(&mut self, ty: TypeId) -> Result<T> {
        let ty = self.show(ty);
        self.text.expected(format_args!("a value of type '{ty}'"))
    }

    fn other_constant(&mut self, ty: TypeId, depth: u32) -> Result<Value> {
        let (start, kind) = (self.text.position, self.scope.types().kind(ty));
        if depth > MAX_CONSTANT_DEPTH {
            return fail(start, "constant is nested too deeply");
        }
        match self.text.peek() {
            b'@' => {
                let global = self.global()?;
                let found = self.scope.address_type(global, ty, start);
                self.check_type(start, found, ty)?;
                return Ok(address_of(global));
            }
            b'[' | b'{' | b'<' => return self.aggregate(ty, depth),
            b'%' => return self.text.expected("a constant"),
            _ => {}
        }
        let word = self.text.word();
        let is_value = !matches!(
            kind,
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function { .. }
        );
        let constant = match (word, kind) {
            (b"null", TypeKind::Pointer(_)) | (b"none", TypeKind::Token) => Constant::Null,
            (b"true", TypeKind::Int(1)) => Constant::Int(1),
            (b"false", TypeKind::Int(1)) => Constant::Int(0),
            (b"undef", _) if is_value => Constant::Undef,
            (b"poison", _) if is_value => Constant::Poison,
            (b"zeroinitializer", TypeKind::Int(..=64)) => Constant::Int(0),
            (b"zeroinitializer", TypeKind::Int(bits)) => {
                self.text.advance(word.len());
                return self.wide_integer(ty, bits, false);
            }
            (b"zeroinitializer", TypeKind::Float(_)) => Constant::Float(0),
            (b"zeroinitializer", _) if is_value => Constant::Null,
            (b"c", _) => return self.byte_string(ty),
            (b"splat", TypeKind::Vector { element, .. }) => return self.splat(ty, element, depth),
            (b"blockaddress", TypeKind::Pointer(_)) => return self.block_address(ty),
            (b"dso_local_equivalent" | b"no_cfi", TypeKind::Pointer(_)) => {
                self.text.advance(word.len());
                let form =
                    if word == b"no_cfi" { Constant::NoCfi } else { Constant::DsoLocalEquivalent };
                let global = self.global()?;
                return Ok(self.push(ty, form(global)));
            }
            (b"ptrauth", _) => return fail(start, "ptrauth constants are not supported"),
            _ if is_operator(word) => {
                let (value, found) = self.expression(depth)?;
                self.check_type(start, found, ty)?;
                return Ok(value);
            }
            _ => return self.expected_value(ty),
        };
        self.text.advance(word.len());
        Ok(self.push(ty, constant))
    }

    fn byte_string(&mut self, ty: TypeId) -> Result<Value> {
        let start = self.text.position;
        self.text.advance(1);
        self.scratch.bytes.clear();
        unescape(self.text.raw_string()?, &mut self.scratch.bytes);
        let len = self.scratch.bytes.len() as u64;
        if self.scope.types().kind(ty) != (TypeKind::Array { len, element: TypeId::I8 }) {
            let found = self.scope.types().array(len, TypeId::I8).at(start)?;
            self.check_type(start, found, ty)?;
        }
        Ok(self.push_data(ty))
    }

    fn push_data(&mut self, ty: TypeId) -> Value {
        let bytes = &self.scratch.bytes;
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        self.scope
            .constants()
            .push(ty, if is_zero { Constant::Null } else { Constant::Data(bytes) })
    }

    fn splat(&mut self, ty: TypeId, element: TypeId, depth: u32) -> Result<Value> {
        self.text.expect_keyword("splat")?;
        self.text.expect(b'(')?;
        let scalar = self.member(element, depth)?;
        self.text.expect(b')')?;
        let constant = self.uniform(scalar).unwrap_or(Constant::Splat(scalar));
        Ok(self.push(ty, constant))
    }

    fn block_address(&mut self, ty: TypeId) -> Result<Value> {
        self.text.expect_keyword("blockaddress")?;
        self.text.expect(b'(')?;
        let function = self.global()?;
        self.text.expect(b',')?;
        let offset = self.text.position;
        let label = self.text.symbol_with(b'%', "a label")?;
        self.text.expect(b')')?;
        self.scope.block_address(ty, BlockReference { function, label, offset })
    }

    /// A type, which must be `ty`.
    #[inline(always)]
    fn member_type(&mut self, ty: TypeId) -> Result<()> {
        let (start, found) = (self.text.position, self.ty()?);
        self.check_type(start, found, ty)
    }

    fn member(&mut self, ty: TypeId, depth: u32) -> Result<Value> {
        self.member_type(ty)?;
        self.nested_constant(ty, depth + 1)
    }

    /// What an aggregate of nothing but `member` is, if there is a word for it.
    fn uniform(&mut self, member: Value) -> Option<Constant<'static>> {
        let pool = self.scope.constants();
        pool.position(member)?;
        match pool.get(member) {
            Constant::Null | Constant::Int(0) | Constant::Float(0) => Some(Constant::Null),
            Constant::WideInt(words) if words.iter().all(|&word| word == 0) => Some(Constant::Null),
            Constant::Undef => Some(Constant::Undef),
            Constant::Poison => Some(Constant::Poison),
            _ => None,
        }
    }

    fn aggregate(&mut self, ty: TypeId, depth: u32) -> Result<Value> {
        let (opening, types) = (self.text, self.scope.types());
        let (brackets, len, element): (&[u8], _, _) = match types.kind(ty) {
            TypeKind::Array { len, element } => (b"[]", len, Some(element)),
            TypeKind::Vector { count, element } if !count.scalable => {
                (b"<>", count.min.into(), Some(element))
            }
            TypeKind::Struct { fields, packed: false } => (b"{}", fields.len.into(), None),
            TypeKind::Struct { fields, packed: true } => (b"<{}>", fields.len.into(), None),
            _ => return self.expected_value(ty),
        };
        let (open, close) = brackets.split_at(brackets.len() / 2);
        if !open.iter().all(|&bracket| self.text.eat(bracket)) {
            self.text = opening;
            return self.expected_value(ty);
        }
        if let Some(element) = element
            && self.plain_numbers(element, len, close[0])?
        {
            return Ok(self.push_data(ty));
        }

        let (first, mut count) = (self.scratch.values.len(), 0);
        let mut uniform = Some(Constant::Null);
        while self.text.list_continues(close[0], count == 0)? {
            let member = match element.or_else(|| self.scope.types().member(ty, count)) {
                Some(member_type) => self.member(member_type, depth)?,
                None => self.typed_constant(depth + 1)?.0,
            };
            uniform = self.uniform(member).filter(|&form| count == 0 || uniform == Some(form));
            self.scratch.values.push(member);
            count += 1;
        }
        close[1..].iter().try_for_each(|&bracket| self.text.expect(bracket))?;
        if count != len {
            let message = format!("'{}' has {len} members, but {count} are given", self.show(ty));
            return fail(opening.position, message);
        }
        let constant = uniform.unwrap_or(Constant::Aggregate(&self.scratch.values[first..]));
        let value = self.scope.constants().push(ty, constant);
        self.scratch.values.truncate(first);
        Ok(value)
    }

    /// Reads a list of `len` literals into the scratch bytes. If the list is anything else, this
    /// consumes nothing and returns false.
    fn plain_numbers(&mut self, element: TypeId, len: u64, close: u8) -> Result<bool> {
        let (start, types) = (self.text.position, self.scope.types());
        let (format, bits) = match types.kind(element) {
            TypeKind::Int(bits @ (8 | 16 | 32 | 64)) => (None, bits),
            TypeKind::Float(format) if format.bits() <= 64 => (Some(format), format.bits()),
            _ => return Ok(false),
        };
        self.scratch.bytes.clear();
        let mut count = 0;
        while count < len && (count == 0 || self.text.eat(b',')) && self.text.peek() != close {
            self.member_type(element)?;
            let number = match format {
                _ if !starts_number(&self.text) => break,
                Some(format) => numbers::float(&mut self.text, format)? as u64,
                None => numbers::narrow_integer(&mut self.text, bits)?,
            };
            self.scratch.bytes.extend_from_slice(&number.to_le_bytes()[..bits as usize / 8]);
            count += 1;
        }
        let is_complete = count == len && self.text.eat(close);
        if !is_complete {
            self.text.position = start;
        }
        Ok(is_complete)
    }

    /// An operator with its operands in parentheses. The operands give its type.
    pub fn expression(&mut self, depth: u32) -> Result<(Value, TypeId)> {
        let (start, word) = (self.text.position, spelling(self.text.word()));
        self.text.advance(word.len());
        self.flags(InstFlags::all())?;
        let (constant, ty) = if let Some(op) = CastOp::from_name(word) {
            self.text.expect(b'(')?;
            let (value, from) = self.typed_constant(depth + 1)?;
            self.text.expect_keyword("to")?;
            let to = self.ty()?;
            self.text.expect(b')')?;
            // Casts between typed pointers vanish with the pointees, which makes calls direct.
            if op == CastOp::Bitcast && from == to {
                return Ok((value, to));
            }
            (Constant::Cast { op, value }, to)
        } else if let Some(op) = BinaryOp::from_name(word) {
            let [(lhs, ty), (rhs, _)] = self.operands(depth)?;
            (Constant::Binary { op, lhs, rhs }, ty)
        } else if word == "getelementptr" {
            return self.address_expression(depth);
        } else {
            self.rare_expression(word, start, depth)?
        };
        Ok((self.push(ty, constant), ty))
    }

    fn rare_expression(
        &mut self,
        word: &str,
        start: usize,
        depth: u32,
    ) -> Result<(Constant<'static>, TypeId)> {
        Ok(match word {
            "icmp" => {
                let predicate = self.int_predicate()?;
                let [(lhs, ty), (rhs, _)] = self.operands(depth)?;
                let ty = self.scope.types().shaped_like(ty, TypeId::I1).at(start)?;
                (Constant::ICmp { predicate, lhs, rhs }, ty)
            }
            "fcmp" => {
                let predicate = self.float_predicate()?;
                let [(lhs, ty), (rhs, _)] = self.operands(depth)?;
                let ty = self.scope.types().shaped_like(ty, TypeId::I1).at(start)?;
                (Constant::FCmp { predicate, lhs, rhs }, ty)
            }
            "fneg" => {
                let [(value, ty)] = self.operands(depth)?;
                (Constant::FNeg(value), ty)
            }
            "select" => {
                let [(condition, _), (if_true, ty), (if_false, _)] = self.operands(depth)?;
                (Constant::Select { condition, if_true, if_false }, ty)
            }
            "extractelement" => {
                let [(vector, ty), (index, _)] = self.operands(depth)?;
                (Constant::ExtractElement { vector, index }, self.scope.types().scalar(ty))
            }
            "insertelement" => {
                let [(vector, ty), (element, _), (index, _)] = self.operands(depth)?;
                (Constant::InsertElement { vector, element, index }, ty)
            }
            "shufflevector" => {
                let [(lhs, ty), (rhs, _), (mask, shape)] = self.operands(depth)?;
                let types = self.scope.types();
                let ty = types.shaped_like(shape, types.scalar(ty)).at(start)?;
                (Constant::ShuffleVector { lhs, rhs, mask }, ty)
            }
            _ => return fail(start, format!("'{word}' is not supported in a constant")),
        })
    }

    fn operands<const N: usize>(&mut self, depth: u32) -> Result<[(Value, TypeId); N]> {
        let mut operands = [(Value::module_constant(0), TypeId::NONE); N];
        for (position, operand) in operands.iter_mut().enumerate() {
            self.text.expect(if position == 0 { b'(' } else { b',' })?;
            *operand = self.typed_constant(depth + 1)?;
        }
        self.text.expect(b')')?;
        Ok(operands)
    }

    fn address_expression(&mut self, depth: u32) -> Result<(Value, TypeId)> {
        let start = self.text.position;
        if self.text.eat_keyword("inrange") {
            self.text.skip_group()?;
        }
        self.text.expect(b'(')?;
        let (source, mut ty) = self.accessed_and_pointer_types()?;
        let base = self.nested_constant(ty, depth + 1)?;
        let (first, base_type, mut is_base) = (self.scratch.values.len(), ty, true);
        while self.text.list_continues(b')', false)? {
            self.text.eat_keyword("inrange");
            let (index, index_type) = self.typed_constant(depth + 1)?;
            self.scratch.values.push(index);
            is_base &= self.uniform(index) == Some(Constant::Null);
            ty = self.indexed_pointer_type(ty, index_type).at(start)?;
        }
        let constant = Constant::Gep { source, base, indices: &self.scratch.values[first..] };
        // With typed pointers, zero indices were the way to take the address of a string.
        let value = if is_base && ty == base_type {
            base
        } else {
            self.scope.constants().push(ty, constant)
        };
        self.scratch.values.truncate(first);
        Ok((value, ty))
    }

    /// The two types of `load` or `getelementptr`: `T, ptr`, or before LLVM 3.7 just `T*`.
    #[inline(always)]
    pub fn accessed_and_pointer_types(&mut self) -> Result<(TypeId, TypeId)> {
        let first = self.written_type()?;
        if self.text.eat(b',') {
            Ok((first.ty, self.ty()?))
        } else if first.pointee != TypeId::NONE {
            Ok((first.pointee, first.ty))
        } else {
            self.text.expected("',' and then a pointer with its type")
        }
    }

    /// A vector index makes a vector of pointers.
    #[inline(always)]
    pub fn indexed_pointer_type(
        &mut self,
        pointer: TypeId,
        index: TypeId,
    ) -> Result<TypeId, &'static str> {
        let types = self.scope.types();
        types.lanes(index).map_or(Ok(pointer), |lanes| types.vector(lanes, types.scalar(pointer)))
    }

    #[inline]
    pub fn int_predicate(&mut self) -> Result<IntPredicate> {
        self.text.one_of(IntPredicate::from_name, "an integer predicate such as 'eq' or 'slt'")
    }

    pub fn float_predicate(&mut self) -> Result<FloatPredicate> {
        self.text.one_of(FloatPredicate::from_name, "a floating-point predicate such as 'oeq'")
    }

    /// The flags of an operator, in any order.
    #[inline]
    pub fn flags(&mut self, allowed: InstFlags) -> Result<InstFlags> {
        let mut flags = InstFlags::empty();
        // This rules out the commonest types, which are what is usually next.
        while self.text.peek_second().is_ascii_lowercase()
            && !matches!(self.text.peek(), b'%' | b'p' | b'v')
        {
            let word = self.text.word();
            let flag = match word {
                b"nsw" => InstFlags::NSW,
                b"nuw" => InstFlags::NUW,
                b"nusw" => InstFlags::NSW,
                b"inbounds" => InstFlags::IN_BOUNDS | InstFlags::NSW,
                b"exact" => InstFlags::EXACT,
                b"nneg" => InstFlags::NON_NEGATIVE,
                b"disjoint" => InstFlags::DISJOINT,
                b"samesign" => InstFlags::SAME_SIGN,
                b"fast" => InstFlags::FAST,
                b"reassoc" => InstFlags::REASSOC,
                b"nnan" => InstFlags::NO_NANS,
                b"ninf" => InstFlags::NO_INFS,
                b"nsz" => InstFlags::NO_SIGNED_ZEROS,
                b"arcp" => InstFlags::RECIPROCAL,
                b"contract" => InstFlags::CONTRACT,
                b"afn" => InstFlags::APPROX_FUNC,
                _ => break,
            };
            if !allowed.contains(flag) {
                let message = format!("this instruction cannot have the flag '{}'", spelling(word));
                return fail(self.text.position, message);
            }
            flags |= flag;
            self.text.advance(word.len());
        }
        Ok(flags)
    }
}
