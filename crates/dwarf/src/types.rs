//! The entries of types.

use gimli::constants::*;
use lanewright_ir::debug::{
    Node, NodeId, NodeKind, basic_type, composite_type, derived_type, enumerator, string_type,
    subrange, subroutine_type,
};
use lanewright_mc::unwind::uleb128;

use crate::attributes::flag;
use crate::forest::{EntryId, Value};
use crate::unit::Unit;
use crate::{Context, MAX_DEPTH, Result, TOO_DEEP, expression};

/// A number node's value, extended from its width.
fn signed(number: &Node) -> i64 {
    let unused = 64 - number.number(0).clamp(1, 64);
    (number.number(1) << unused) as i64 >> unused
}

/// The size of a type in bits, or zero if it has none.
pub(crate) fn size_of(context: Context, mut id: NodeId) -> Result<u64> {
    for _ in 0..MAX_DEPTH {
        let Some(node) = id.some().map(|id| context.metadata.node(id)).transpose()? else { break };
        match (node.kind, node.number(derived_type::SIZE)) {
            (NodeKind::BasicType, _) => return Ok(node.number(basic_type::SIZE)),
            (NodeKind::DerivedType, 0) => id = node.get(derived_type::BASE),
            (NodeKind::DerivedType | NodeKind::CompositeType, size) => return Ok(size),
            _ => break,
        }
    }
    Ok(0)
}

impl Unit<'_> {
    pub(crate) fn basic_type(&mut self, node: &Node) {
        self.forest.string(DW_AT_name, node.get(basic_type::NAME));
        if node.number(basic_type::TAG) != DW_TAG_unspecified_type.0.into() {
            self.forest.number(DW_AT_encoding, node.number(basic_type::ENCODING));
            let size = node.number(basic_type::SIZE).div_ceil(8);
            self.forest.add(DW_AT_byte_size, Value::Unsigned(size));
        }
    }

    pub(crate) fn string_type(&mut self, node: &Node) -> Result {
        use string_type::*;
        self.forest.string(DW_AT_name, node.get(NAME));
        self.forest.number(DW_AT_byte_size, node.number(SIZE) / 8);
        self.computed(DW_AT_string_length, node.get(LENGTH))?;
        self.computed(DW_AT_string_length, node.get(LENGTH_EXPRESSION))?;
        self.computed(DW_AT_data_location, node.get(LOCATION))
    }

    pub(crate) fn subroutine_type(&mut self, entry: EntryId, node: &Node) -> Result {
        let types = self.context.list(node.get(subroutine_type::TYPES))?;
        // C says that a function has no prototype by giving it nothing but `...`.
        let is_prototyped = types.fields.len() != 2 || types.get(1) != NodeId::NULL;
        self.forest.reference(DW_AT_type, types.get(0));
        self.forest.flag(DW_AT_prototyped, is_prototyped);
        self.forest.function_flags(node.number(subroutine_type::FLAGS));
        self.forest.parameters(self.context, entry, &types)
    }

    pub(crate) fn derived_type(&mut self, node: &Node) -> Result {
        use derived_type::*;
        let (tag, flags) = (DwTag(node.number(TAG) as u16), node.number(FLAGS));
        let forest = &mut self.forest;
        forest.string(DW_AT_name, node.get(NAME));
        forest.reference(
            if tag == DW_TAG_friend { DW_AT_friend } else { DW_AT_type },
            node.get(BASE),
        );
        forest.declared_at(node.get(FILE), node.number(LINE));
        forest.member_flags(flags);
        let offset = node.number(OFFSET);
        if flags & flag::STATIC_MEMBER != 0 {
            forest.flag(DW_AT_external, true);
            forest.flag(DW_AT_declaration, true);
            if let Some(value) = node.get(EXTRA).some()
                && let number @ Node { kind: NodeKind::Number, .. } =
                    self.context.metadata.node(value)?
            {
                forest.constant(&number);
            }
        } else if tag == DW_TAG_inheritance && flags & flag::VIRTUAL != 0 {
            // The virtual table says how far on the base is, this many bytes before its start.
            let mut path = vec![DW_OP_dup.0, DW_OP_deref.0, DW_OP_constu.0];
            uleb128(&mut path, offset);
            path.extend([DW_OP_minus.0, DW_OP_deref.0, DW_OP_plus.0]);
            forest.expression(DW_AT_data_member_location, &path);
            forest.number(DW_AT_virtuality, DW_VIRTUALITY_virtual.0.into());
        } else if flags & flag::BIT_FIELD != 0 {
            forest.add(DW_AT_bit_size, Value::Unsigned(node.number(SIZE)));
            forest.add(DW_AT_data_bit_offset, Value::Unsigned(offset));
        } else if tag == DW_TAG_member || tag == DW_TAG_inheritance {
            forest.add(DW_AT_data_member_location, Value::Unsigned(offset / 8));
        } else if tag == DW_TAG_ptr_to_member_type {
            forest.reference(DW_AT_containing_type, node.get(EXTRA));
        }
        Ok(())
    }

    /// An attribute that is a number, an expression or the value of a variable.
    fn computed(&mut self, name: DwAt, id: NodeId) -> Result {
        let Some(id) = id.some() else { return Ok(()) };
        let node = self.context.metadata.node(id)?;
        match node.kind {
            // An array of unknown length has a count of -1.
            NodeKind::Number if name == DW_AT_count && signed(&node) < 0 => {}
            NodeKind::Number => self.forest.add(name, Value::Signed(signed(&node))),
            NodeKind::Expression => {
                let mut bytes = Vec::new();
                if expression::copy(&node.fields[1..], &mut bytes).is_some() {
                    self.forest.expression(name, &bytes);
                }
            }
            _ => self.forest.reference(name, id),
        }
        Ok(())
    }

    pub(crate) fn composite_type(&mut self, entry: EntryId, node: &Node, depth: usize) -> Result {
        use composite_type::*;
        let (tag, flags) = (DwTag(node.number(TAG) as u16), node.number(FLAGS));
        let forest = &mut self.forest;
        forest.string(DW_AT_name, node.get(NAME));
        forest.reference(DW_AT_type, node.get(BASE));
        forest.declared_at(node.get(FILE), node.number(LINE));
        forest.member_flags(flags & flag::ACCESS);
        forest.flag(DW_AT_declaration, flags & flag::DECLARATION != 0);
        forest.flag(DW_AT_GNU_vector, flags & flag::VECTOR != 0);
        forest.flag(DW_AT_enum_class, flags & flag::ENUM_CLASS != 0);
        forest.flag(DW_AT_export_symbols, flags & flag::EXPORTS != 0);
        forest.reference(DW_AT_containing_type, node.get(VTABLE_HOLDER));
        // A vector may be padded, and an enumeration has values even if it is only declared.
        let is_sized = flags & flag::VECTOR != 0 || tag == DW_TAG_enumeration_type;
        if is_sized && node.number(SIZE) > 0
            || flags & flag::DECLARATION == 0
                && ![DW_TAG_array_type, DW_TAG_variant_part].contains(&tag)
        {
            forest.add(DW_AT_byte_size, Value::Unsigned(node.number(SIZE).div_ceil(8)));
            forest.number(DW_AT_alignment, node.number(ALIGN) / 8);
        }
        for (bit, passing) in
            [(flag::BY_VALUE, DW_CC_pass_by_value), (flag::BY_REFERENCE, DW_CC_pass_by_reference)]
        {
            forest.number(
                DW_AT_calling_convention,
                if flags & bit != 0 { passing.0.into() } else { 0 },
            );
        }
        for (name, field) in [
            (DW_AT_data_location, DATA_LOCATION),
            (DW_AT_associated, ASSOCIATED),
            (DW_AT_allocated, ALLOCATED),
            (DW_AT_rank, RANK),
        ] {
            self.computed(name, node.get(field))?;
        }
        let mut is_signed = false;
        if let Some(discriminator) = node.get(DISCRIMINATOR).some() {
            let member = self.context.node_of_kind(
                discriminator,
                NodeKind::DerivedType,
                "a discriminator is no member",
            )?;
            self.forest.add(DW_AT_discr, Value::Entry(self.forest.entries.next_id()));
            self.forest.open(DW_TAG_member, entry, NodeId::NULL);
            self.derived_type(&member)?;
            let ty = self.context.metadata.node(member.get(derived_type::BASE))?;
            is_signed = ty.kind == NodeKind::BasicType
                && ty.number(basic_type::ENCODING) == DW_ATE_signed.0.into();
        }
        self.forest.template_parameters(self.context, entry, node.get(TEMPLATE), 0)?;
        for id in self.context.list(node.get(ELEMENTS))?.members().filter_map(NodeId::some) {
            let element = self.context.metadata.node(id)?;
            let owner = if tag == DW_TAG_variant_part {
                self.variant(entry, &element, is_signed)?
            } else {
                entry
            };
            self.element(owner, id, &element, depth)?;
        }
        Ok(())
    }

    /// The entry around one `member` of a variant part. One with no value is the default.
    fn variant(&mut self, part: EntryId, member: &Node, is_signed: bool) -> Result<EntryId> {
        let variant = self.forest.open(DW_TAG_variant, part, NodeId::NULL);
        let value =
            member.get(derived_type::EXTRA).some().filter(|_| member.kind == NodeKind::DerivedType);
        if let Some(value) = value
            && let number @ Node { kind: NodeKind::Number, .. } =
                self.context.metadata.node(value)?
        {
            let value = if is_signed {
                Value::Signed(signed(&number))
            } else {
                Value::Unsigned(number.number(1))
            };
            self.forest.add(DW_AT_discr_value, value);
        }
        Ok(variant)
    }

    fn element(&mut self, owner: EntryId, id: NodeId, node: &Node, depth: usize) -> Result {
        let tag = DwTag(node.number(derived_type::TAG) as u16);
        match node.kind {
            NodeKind::Enumerator => {
                self.forest.open(DW_TAG_enumerator, owner, NodeId::NULL);
                self.forest.string(DW_AT_name, node.get(enumerator::NAME));
                let (bits, is_unsigned) =
                    (node.number(enumerator::VALUE), node.number(enumerator::IS_UNSIGNED) != 0);
                let value =
                    if is_unsigned { Value::Unsigned(bits) } else { Value::Signed(bits as i64) };
                self.forest.add(DW_AT_const_value, value);
            }
            NodeKind::Subrange | NodeKind::GenericSubrange => {
                let is_generic = node.kind == NodeKind::GenericSubrange;
                let tag = if is_generic { DW_TAG_generic_subrange } else { DW_TAG_subrange_type };
                self.forest.open(tag, owner, NodeId::NULL);
                self.computed(DW_AT_lower_bound, node.get(subrange::LOWER))?;
                self.computed(DW_AT_count, node.get(subrange::COUNT))?;
                self.computed(DW_AT_upper_bound, node.get(subrange::UPPER))?;
                self.computed(DW_AT_byte_stride, node.get(subrange::STRIDE))?;
            }
            NodeKind::DerivedType
                if node.number(derived_type::FLAGS) & flag::STATIC_MEMBER == 0
                    && [DW_TAG_member, DW_TAG_inheritance, DW_TAG_friend].contains(&tag) =>
            {
                self.forest.open(tag, owner, NodeId::NULL);
                self.derived_type(node)?;
            }
            NodeKind::CompositeType if tag == DW_TAG_variant_part => {
                if depth > MAX_DEPTH {
                    return Err(TOO_DEEP);
                }
                let part = self.forest.open(tag, owner, NodeId::NULL);
                self.composite_type(part, node, depth + MAX_DEPTH / 8)?;
            }
            // These find their own way here, and a debugger lists them in the order they come in.
            NodeKind::Subprogram | NodeKind::DerivedType => {
                self.entry_of(id, false, depth + 1)?;
            }
            _ => self.wanted.push(id),
        }
        Ok(())
    }
}
