//! What the entry of a function, a variable or a label says wherever it stands.

use gimli::constants::*;
use lanewright_emit::Content;
use lanewright_ir::debug::{Node, NodeId, NodeKind, label, local, subprogram, subroutine_type};
use lanewright_ir::debug::{type_parameter, value_parameter};
use lanewright_mc::unwind::uleb128;
use lanewright_mir::GlobalId;

use crate::forest::{EntryId, Forest, Value};
use crate::{Context, MAX_DEPTH, Result, TOO_DEEP};

/// LLVM's `DIFlag`s.
pub(crate) mod flag {
    pub const ACCESS: u64 = 3;
    pub const DECLARATION: u64 = 1 << 2;
    pub const VIRTUAL: u64 = 1 << 5;
    pub const ARTIFICIAL: u64 = 1 << 6;
    pub const EXPLICIT: u64 = 1 << 7;
    pub const PROTOTYPED: u64 = 1 << 8;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const LVALUE_REFERENCE: u64 = 1 << 13;
    pub const RVALUE_REFERENCE: u64 = 1 << 14;
    pub const EXPORTS: u64 = 1 << 15;
    pub const BIT_FIELD: u64 = 1 << 19;
    pub const NO_RETURN: u64 = 1 << 20;
    pub const BY_VALUE: u64 = 1 << 22;
    pub const BY_REFERENCE: u64 = 1 << 23;
    pub const ENUM_CLASS: u64 = 1 << 24;
}

/// LLVM's `DISPFlag`s.
pub(crate) mod own_flag {
    pub const VIRTUALITY: u64 = 3;
    pub const LOCAL: u64 = 1 << 2;
    pub const DEFINITION: u64 = 1 << 3;
    pub const MAIN: u64 = 1 << 8;
    pub const DELETED: u64 = 1 << 9;
}

impl Forest {
    /// What members and methods have in common. DWARF numbers access the other way round.
    pub fn member_flags(&mut self, flags: u64) {
        self.number(DW_AT_accessibility, (4 - (flags & flag::ACCESS)) & 3);
        self.flag(DW_AT_artificial, flags & flag::ARTIFICIAL != 0);
    }

    /// The same for functions and their types.
    pub fn function_flags(&mut self, flags: u64) {
        self.flag(DW_AT_reference, flags & flag::LVALUE_REFERENCE != 0);
        self.flag(DW_AT_rvalue_reference, flags & flag::RVALUE_REFERENCE != 0);
    }

    /// The entries for the `types` of a function's parameters, after its result. Null is `...`.
    pub fn parameters(&mut self, context: Context, owner: EntryId, types: &Node) -> Result {
        for (position, ty) in types.members().enumerate().skip(1) {
            let Some(ty) = ty.some() else {
                self.open(DW_TAG_unspecified_parameters, owner, NodeId::NULL);
                continue;
            };
            self.open(DW_TAG_formal_parameter, owner, NodeId::NULL);
            self.reference(DW_AT_type, ty);
            if position == 1 {
                let first = context.metadata.node(ty)?;
                let flags = first.number(lanewright_ir::debug::derived_type::FLAGS);
                self.flag(
                    DW_AT_artificial,
                    first.kind == NodeKind::DerivedType && flags & flag::ARTIFICIAL != 0,
                );
            }
        }
        Ok(())
    }

    /// Returns the types of the result and the parameters.
    pub fn subprogram(&mut self, context: Context, node: &Node) -> Result<Node> {
        use subprogram::*;
        let mut convention = 0;
        let types = match node.get(TYPE).some() {
            Some(ty) => {
                let ty = context.node_of_kind(
                    ty,
                    NodeKind::SubroutineType,
                    "a function's type is none",
                )?;
                convention = ty.number(subroutine_type::CONVENTION);
                context.list(ty.get(subroutine_type::TYPES))?
            }
            None => Node::default(),
        };
        let (flags, own) = (node.number(FLAGS), node.number(OWN_FLAGS));
        self.string(DW_AT_linkage_name, node.get(LINKAGE_NAME));
        self.declared_at(node.get(FILE), node.number(LINE));
        // A function that has lost parameters or its result is not to be called by a debugger.
        if convention == DW_CC_nocall.0.into() {
            self.number(DW_AT_calling_convention, convention);
        }
        // A declaration has `auto` where the definition has a type.
        self.reference(DW_AT_type, types.get(0));
        if let Some(declaration) = node.get(DECLARATION).some() {
            self.reference(DW_AT_specification, declaration);
            return Ok(types);
        }
        self.string(DW_AT_name, node.get(NAME));
        self.flag(DW_AT_prototyped, flags & flag::PROTOTYPED != 0);
        if own & own_flag::VIRTUALITY != 0 {
            self.number(DW_AT_virtuality, own & own_flag::VIRTUALITY);
            let mut slot = vec![DW_OP_constu.0];
            uleb128(&mut slot, node.number(VIRTUAL_INDEX));
            self.expression(DW_AT_vtable_elem_location, &slot);
            self.reference(DW_AT_containing_type, node.get(CONTAINING_TYPE));
        }
        self.flag(DW_AT_declaration, own & own_flag::DEFINITION == 0);
        self.flag(DW_AT_external, own & own_flag::LOCAL == 0);
        self.flag(DW_AT_noreturn, flags & flag::NO_RETURN != 0);
        self.flag(DW_AT_explicit, flags & flag::EXPLICIT != 0);
        self.flag(DW_AT_main_subprogram, own & own_flag::MAIN != 0);
        self.flag(DW_AT_deleted, context.is_version_5 && own & own_flag::DELETED != 0);
        self.function_flags(flags);
        self.member_flags(flags);
        Ok(types)
    }

    /// Which parameter a node is, from one, or zero.
    pub fn argument(node: &Node) -> u16 {
        if node.kind == NodeKind::LocalVariable { node.number(local::ARGUMENT) as u16 } else { 0 }
    }

    /// The tag for a local variable or a label.
    pub fn local_tag(node: &Node) -> Result<DwTag> {
        match node.kind {
            NodeKind::LocalVariable if node.number(local::ARGUMENT) > 0 => {
                Ok(DW_TAG_formal_parameter)
            }
            NodeKind::LocalVariable => Ok(DW_TAG_variable),
            NodeKind::Label => Ok(DW_TAG_label),
            _ => Err("a debug record is about neither a variable nor a label"),
        }
    }

    pub fn local(&mut self, node: &Node) {
        const { assert!(local::NAME == label::NAME && local::LINE == label::LINE) };
        self.string(DW_AT_name, node.get(local::NAME));
        self.declared_at(node.get(local::FILE), node.number(local::LINE));
        if node.kind == NodeKind::LocalVariable {
            self.reference(DW_AT_type, node.get(local::TYPE));
            self.flag(DW_AT_artificial, node.number(local::FLAGS) & flag::ARTIFICIAL != 0);
        }
    }

    /// The value of a number node. A debugger extends it as the entry's type says.
    pub fn constant(&mut self, number: &Node) {
        let all = u128::from(number.number(2)) << 64 | u128::from(number.number(1));
        let size = (number.number(0).div_ceil(8) as usize).min(16);
        let block = self.block(|table| table.bytes.extend(&all.to_le_bytes()[..size]));
        self.add(DW_AT_const_value, Value::Bytes(block));
    }

    /// A value that is the address of `global`. Naming one that is defined elsewhere could change
    /// what the linker takes from an archive.
    fn address(&mut self, context: Context, global: GlobalId) {
        let known = context.module.globals.values().get(global.0 as usize);
        if known.is_some_and(|it| it.is_definition() && it.tls.is_none()) {
            let block = self.block(|table| {
                table.bytes.push(DW_OP_addr.0);
                table.field(context.address_size(), Content::Global(global));
                table.bytes.push(DW_OP_stack_value.0);
            });
            self.add(DW_AT_location, Value::Expression(block));
        }
    }

    pub fn template_parameters(
        &mut self,
        context: Context,
        owner: EntryId,
        list: NodeId,
        depth: usize,
    ) -> Result {
        if depth > MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        for member in context.list(list)?.members().filter_map(NodeId::some) {
            let node = context.metadata.node(member)?;
            if node.kind == NodeKind::TemplateTypeParameter {
                self.open(DW_TAG_template_type_parameter, owner, NodeId::NULL);
                self.string(DW_AT_name, node.get(type_parameter::NAME));
                self.reference(DW_AT_type, node.get(type_parameter::TYPE));
                continue;
            } else if node.kind != NodeKind::TemplateValueParameter {
                return Err("a template parameter is none");
            }
            let tag = DwTag(node.number(value_parameter::TAG) as u16);
            let entry = self.open(tag, owner, NodeId::NULL);
            self.string(DW_AT_name, node.get(value_parameter::NAME));
            self.reference(DW_AT_type, node.get(value_parameter::TYPE));
            let Some(value) = node.get(value_parameter::VALUE).some() else { continue };
            if tag == DW_TAG_GNU_template_template_param {
                self.string(DW_AT_GNU_template_name, value);
            } else if tag == DW_TAG_GNU_template_parameter_pack {
                self.template_parameters(context, entry, value, depth + MAX_DEPTH / 2)?;
            } else {
                let value = context.metadata.node(value)?;
                match value.kind {
                    NodeKind::Number => self.constant(&value),
                    NodeKind::Global => self.address(context, GlobalId(value.number(0) as u32)),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
