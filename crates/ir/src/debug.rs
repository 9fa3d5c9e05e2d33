//! Debug information as the readers give it: what a body says beside its instructions, and
//! metadata nodes that stay in the input until someone asks for one.

use std::borrow::Cow;

use lanewright_support::Span;

use crate::{GlobalId, InstId, Value};

/// What is wrong with some debug metadata. That is never an error: it is dropped with a warning.
pub type Malformed = &'static str;

/// A node or a string, by a number that only its reader understands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u64);

impl NodeId {
    pub const NULL: Self = Self(0);

    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }
}

macro_rules! node_kinds {
    ($($kind:ident $module:ident $code:literal { $($field:ident $name:literal $index:literal),* })+) => {
        /// Each but the first four is spelled with `DI` before it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum NodeKind {
            /// Anything that has no bearing on DWARF.
            #[default]
            Other,
            /// Each field is a node.
            Tuple,
            /// The width of a number, and its low and high 64 bits.
            Number,
            /// The number of a global.
            Global,
            $($kind),+
        }

        $(pub mod $module {
            $(pub const $field: usize = $index;)*
        })+

        impl NodeKind {
            pub fn from_name(name: &[u8]) -> Self {
                $(if name == concat!("DI", stringify!($kind)).as_bytes() { return Self::$kind })+
                Self::Other
            }

            /// From the code of its record in bitcode.
            #[inline]
            pub fn from_code(code: u64) -> Self {
                match code {
                    $($code => Self::$kind,)+
                    _ => Self::Other,
                }
            }

            /// The fields that matter, each with its position.
            pub fn fields(self) -> &'static [(&'static str, usize)] {
                match self {
                    $(Self::$kind => &[$(($name, $index)),*],)+
                    _ => &[],
                }
            }
        }
    };
}

// A field has the position that it has in bitcode. The first holds flags of the format.
node_kinds! {
    Location location 7 { LINE "line" 1, COLUMN "column" 2, SCOPE "scope" 3, INLINED_AT "inlinedAt" 4 }
    Subrange subrange 13 { COUNT "count" 1, LOWER "lowerBound" 2, UPPER "upperBound" 3, STRIDE "stride" 4 }
    GenericSubrange generic_subrange 45 {
        COUNT "count" 1, LOWER "lowerBound" 2, UPPER "upperBound" 3, STRIDE "stride" 4
    }
    Enumerator enumerator 14 { IS_UNSIGNED "isUnsigned" 1, NAME "name" 2, VALUE "value" 3 }
    BasicType basic_type 15 { TAG "tag" 1, NAME "name" 2, SIZE "size" 3, ENCODING "encoding" 5 }
    File file 16 { NAME "filename" 1, DIRECTORY "directory" 2 }
    DerivedType derived_type 17 {
        TAG "tag" 1, NAME "name" 2, FILE "file" 3, LINE "line" 4, SCOPE "scope" 5, BASE "baseType" 6,
        SIZE "size" 7, ALIGN "align" 8, OFFSET "offset" 9, FLAGS "flags" 10, EXTRA "extraData" 11
    }
    CompositeType composite_type 18 {
        TAG "tag" 1, NAME "name" 2, FILE "file" 3, LINE "line" 4, SCOPE "scope" 5, BASE "baseType" 6,
        SIZE "size" 7, ALIGN "align" 8, FLAGS "flags" 10, ELEMENTS "elements" 11,
        VTABLE_HOLDER "vtableHolder" 13, TEMPLATE "templateParams" 14, DISCRIMINATOR "discriminator" 16,
        DATA_LOCATION "dataLocation" 17, ASSOCIATED "associated" 18, ALLOCATED "allocated" 19, RANK "rank" 20
    }
    SubroutineType subroutine_type 19 { FLAGS "flags" 1, TYPES "types" 2, CONVENTION "cc" 3 }
    CompileUnit unit 20 {
        LANGUAGE "language" 1, FILE "file" 2, PRODUCER "producer" 3, EMISSION "emissionKind" 8,
        ENUMS "enums" 9, RETAINED "retainedTypes" 10, GLOBALS "globals" 12, IMPORTS "imports" 13
    }
    Subprogram subprogram 21 {
        SCOPE "scope" 1, NAME "name" 2, LINKAGE_NAME "linkageName" 3, FILE "file" 4, LINE "line" 5,
        TYPE "type" 6, SCOPE_LINE "scopeLine" 7, CONTAINING_TYPE "containingType" 8, OWN_FLAGS "spFlags" 9,
        VIRTUAL_INDEX "virtualIndex" 10, FLAGS "flags" 11, UNIT "unit" 12, TEMPLATE "templateParams" 13,
        DECLARATION "declaration" 14, RETAINED "retainedNodes" 15
    }
    LexicalBlock block 22 { SCOPE "scope" 1, FILE "file" 2 }
    LexicalBlockFile block_file 23 { SCOPE "scope" 1, FILE "file" 2 }
    Namespace namespace 24 { SCOPE "scope" 1, NAME "name" 2, EXPORTS "exportSymbols" 3 }
    TemplateTypeParameter type_parameter 25 { NAME "name" 1, TYPE "type" 2 }
    TemplateValueParameter value_parameter 26 { TAG "tag" 1, NAME "name" 2, TYPE "type" 3, VALUE "value" 5 }
    GlobalVariable global 27 {
        SCOPE "scope" 1, NAME "name" 2, LINKAGE_NAME "linkageName" 3, FILE "file" 4, LINE "line" 5,
        TYPE "type" 6, IS_LOCAL "isLocal" 7, IS_DEFINITION "isDefinition" 8, DECLARATION "declaration" 9,
        TEMPLATE "templateParams" 10
    }
    LocalVariable local 28 {
        SCOPE "scope" 1, NAME "name" 2, FILE "file" 3, LINE "line" 4, TYPE "type" 5, ARGUMENT "arg" 6,
        FLAGS "flags" 7
    }
    Expression expression 29 {}
    ImportedEntity import 31 { TAG "tag" 1, SCOPE "scope" 2, ENTITY "entity" 3, LINE "line" 4, NAME "name" 5, FILE "file" 6 }
    Module module 32 { SCOPE "scope" 2, NAME "name" 3 }
    GlobalVariableExpression global_expression 37 { VARIABLE "var" 1, EXPRESSION "expr" 2 }
    Label label 40 { SCOPE "scope" 1, NAME "name" 2, FILE "file" 3, LINE "line" 4 }
    StringType string_type 41 {
        NAME "name" 2, LENGTH "stringLength" 3, LENGTH_EXPRESSION "stringLengthExpression" 4,
        LOCATION "stringLocationExpression" 5, SIZE "size" 6
    }
    CommonBlock common_block 44 { SCOPE "scope" 1, NAME "name" 3 }
}

/// One decoded node. A field that the input leaves out is zero.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: NodeKind,
    /// An expression's operations start at the second.
    pub fields: smallvec::SmallVec<[u64; 28]>,
    /// A reference above `shared` is to a function's own metadata, whose ids start at `owner`.
    pub shared: u64,
    pub owner: u64,
}

impl Node {
    #[inline]
    pub fn number(&self, field: usize) -> u64 {
        self.fields.get(field).copied().unwrap_or(0)
    }

    #[inline]
    pub fn get(&self, field: usize) -> NodeId {
        let number = self.number(field);
        NodeId(if number > self.shared { number.wrapping_add(self.owner) } else { number })
    }

    /// The members of a tuple.
    pub fn members(&self) -> impl Iterator<Item = NodeId> {
        (0..self.fields.len()).map(|field| self.get(field))
    }
}

/// A module's metadata, which any number of threads may decode.
pub trait Metadata: Sync {
    fn node(&self, id: NodeId) -> Result<Node, Malformed>;

    fn string(&self, id: NodeId) -> Result<Cow<'_, [u8]>, Malformed>;

    /// The members of `!llvm.dbg.cu`.
    fn units(&self) -> Result<Vec<NodeId>, Malformed>;

    /// The `!dbg` attachments of variables.
    fn attachments(&self) -> Result<Vec<(GlobalId, NodeId)>, Malformed>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceLocation {
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    /// The location of the call, if the scope is that of an inlined function.
    pub inlined_at: NodeId,
}

impl SourceLocation {
    pub fn of(node: &Node) -> Result<Self, Malformed> {
        if node.kind != NodeKind::Location {
            return Err("a location is not a DILocation");
        }
        Ok(Self {
            line: node.number(location::LINE) as u32,
            column: node.number(location::COLUMN) as u32,
            scope: node.get(location::SCOPE),
            inlined_at: node.get(location::INLINED_AT),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// The variable is in memory at this address for all of its life.
    Declare,
    /// The variable has this value from here on.
    Value,
    /// The source assigns this value to the variable. The next record is its `Home`.
    Assign,
    /// The address that the assignment is stored to by the instructions with this `DIAssignID`, if
    /// there still are any.
    Home(NodeId),
    Label,
}

/// A debug record, or a call of `llvm.dbg.*` that says the same.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub kind: RecordKind,
    /// It takes effect just before this instruction.
    pub before: InstId,
    /// A `DILocation`, or null for that of the instruction.
    pub location: NodeId,
    /// A variable or a label.
    pub subject: NodeId,
    pub expression: NodeId,
    /// In [`DebugBody::values`].
    pub values: Span,
}

/// What a body says for the debugger.
#[derive(Clone, Debug, Default)]
pub struct DebugBody {
    /// Whether readers should fill in the rest. It lasts from one function to the next.
    pub is_wanted: bool,
    pub subprogram: NodeId,
    /// An instruction's `location` is one more than a position here.
    pub locations: Vec<SourceLocation>,
    /// In the order of their instructions.
    pub records: Vec<Record>,
    /// `None` stands for anything that is neither a local nor a constant.
    pub values: Vec<Option<Value>>,
    /// The instructions that have a `DIAssignID`, each after that.
    pub stores: Vec<(NodeId, InstId)>,
    pub damage: Option<Malformed>,
}

impl DebugBody {
    pub(crate) fn clear(&mut self) {
        (self.subprogram, self.damage) = (NodeId::NULL, None);
        self.locations.clear();
        self.records.clear();
        self.values.clear();
        self.stores.clear();
    }

    /// Returns the `location` of an instruction that is there.
    #[inline]
    pub fn add_location(&mut self, location: SourceLocation) -> u32 {
        self.locations.push(location);
        self.locations.len() as u32
    }
}
