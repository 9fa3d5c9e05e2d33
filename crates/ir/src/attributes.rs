//! The attributes of functions and calls that affect code, interned.

use std::hash::BuildHasher;

use bitflags::bitflags;
use hashbrown::HashTable;
use lanewright_support::{Align, IdVec, Span, define_id};
use rustc_hash::FxBuildHasher;

use crate::TypeId;

define_id! {
    /// Everything attached to one function or one call.
    pub struct AttrsId;
}

impl AttrsId {
    pub const EMPTY: Self = Self(0);
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u32 {
        const NO_RETURN = 1 << 0;
        const NO_UNWIND = 1 << 1;
        const RETURNS_TWICE = 1 << 2;
        const NAKED = 1 << 3;
        const OPT_NONE = 1 << 4;
        const OPT_SIZE = 1 << 5;
        const MIN_SIZE = 1 << 6;
        const COLD = 1 << 7;
        const HOT = 1 << 8;
        const SSP = 1 << 9;
        const SSP_STRONG = 1 << 10;
        const SSP_REQ = 1 << 11;
        const NO_RED_ZONE = 1 << 12;
        const NON_LAZY_BIND = 1 << 13;
        /// Either kind of `uwtable`.
        const UW_TABLE = 1 << 14;
        const STRICT_FP = 1 << 15;
        const NO_BUILTIN = 1 << 16;
        const BUILTIN = 1 << 17;
        const NO_IMPLICIT_FLOAT = 1 << 18;
        const NO_CF_CHECK = 1 << 19;
        const NO_MERGE = 1 << 20;
        const NO_DUPLICATE = 1 << 21;
        const CONVERGENT = 1 << 22;
        const SAFE_STACK = 1 << 23;
        const SHADOW_CALL_STACK = 1 << 24;
        const SPECULATIVE_LOAD_HARDENING = 1 << 25;
        const NULL_POINTER_IS_VALID = 1 << 26;
        const RETURN_THUNK_EXTERN = 1 << 27;
        const SANITIZE_MEMTAG = 1 << 28;
        /// Has a string attribute that is too rare to search every function or call for.
        const RARE_STRING = 1 << 29;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamFlags: u16 {
        const ZERO_EXT = 1 << 0;
        const SIGN_EXT = 1 << 1;
        const IN_REG = 1 << 2;
        const BY_VAL = 1 << 3;
        const STRUCT_RET = 1 << 4;
        const NEST = 1 << 5;
        const RETURNED = 1 << 6;
        const SWIFT_SELF = 1 << 7;
        const SWIFT_ERROR = 1 << 8;
        const SWIFT_ASYNC = 1 << 9;
        const IN_ALLOCA = 1 << 10;
        const PREALLOCATED = 1 << 11;
        const ELEMENT_TYPE = 1 << 12;
        const BY_REF = 1 << 13;
        const IMM_ARG = 1 << 14;
        const NO_ALIAS = 1 << 15;
    }
}

impl FunctionFlags {
    /// The flag for a keyword of IR text.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "noreturn" => Self::NO_RETURN,
            "nounwind" => Self::NO_UNWIND,
            "returns_twice" => Self::RETURNS_TWICE,
            "naked" => Self::NAKED,
            "optnone" => Self::OPT_NONE,
            "optsize" => Self::OPT_SIZE,
            "minsize" => Self::MIN_SIZE,
            "cold" => Self::COLD,
            "hot" => Self::HOT,
            "ssp" => Self::SSP,
            "sspstrong" => Self::SSP_STRONG,
            "sspreq" => Self::SSP_REQ,
            "noredzone" => Self::NO_RED_ZONE,
            "nonlazybind" => Self::NON_LAZY_BIND,
            "uwtable" => Self::UW_TABLE,
            "strictfp" => Self::STRICT_FP,
            "nobuiltin" => Self::NO_BUILTIN,
            "builtin" => Self::BUILTIN,
            "noimplicitfloat" => Self::NO_IMPLICIT_FLOAT,
            "nocf_check" => Self::NO_CF_CHECK,
            "nomerge" => Self::NO_MERGE,
            "noduplicate" => Self::NO_DUPLICATE,
            "convergent" => Self::CONVERGENT,
            "safestack" => Self::SAFE_STACK,
            "shadowcallstack" => Self::SHADOW_CALL_STACK,
            "speculative_load_hardening" => Self::SPECULATIVE_LOAD_HARDENING,
            "null_pointer_is_valid" => Self::NULL_POINTER_IS_VALID,
            "fn_ret_thunk_extern" => Self::RETURN_THUNK_EXTERN,
            "sanitize_memtag" => Self::SANITIZE_MEMTAG,
            _ => return None,
        })
    }

    /// The flags that a string attribute with this key brings.
    pub fn of_key(key: &str) -> Self {
        match key {
            "aarch64_pstate_sm_enabled"
            | "dontcall-error"
            | "implicit-section-name"
            | "no_callee_saved_registers"
            | "trap-func-name" => Self::RARE_STRING,
            _ => Self::empty(),
        }
    }
}

impl ParamFlags {
    /// The flags that come with a type.
    pub const TYPED: Self = Self::BY_VAL
        .union(Self::STRUCT_RET)
        .union(Self::IN_ALLOCA)
        .union(Self::PREALLOCATED)
        .union(Self::ELEMENT_TYPE)
        .union(Self::BY_REF);

    /// The flag for a keyword of IR text.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "zeroext" => Self::ZERO_EXT,
            "signext" => Self::SIGN_EXT,
            "inreg" => Self::IN_REG,
            "byval" => Self::BY_VAL,
            "sret" => Self::STRUCT_RET,
            "nest" => Self::NEST,
            "returned" => Self::RETURNED,
            "swiftself" => Self::SWIFT_SELF,
            "swifterror" => Self::SWIFT_ERROR,
            "swiftasync" => Self::SWIFT_ASYNC,
            "inalloca" => Self::IN_ALLOCA,
            "preallocated" => Self::PREALLOCATED,
            "elementtype" => Self::ELEMENT_TYPE,
            "byref" => Self::BY_REF,
            "immarg" => Self::IMM_ARG,
            "noalias" => Self::NO_ALIAS,
            _ => return None,
        })
    }
}

/// A list of `"key"="value"` pairs. Equal handles have equal pairs, so one can key a cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StringAttrs(Span);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionAttrs {
    pub flags: FunctionFlags,
    pub align_stack: Option<Align>,
    /// The least and the greatest `vscale`; a greatest of zero means unbounded.
    pub vscale_range: Option<(u32, u32)>,
    pub strings: StringAttrs,
}

/// The attributes of one parameter, or of the returned value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParamAttrs {
    pub flags: ParamFlags,
    pub align: Option<Align>,
    pub align_stack: Option<Align>,
    /// The type of whichever of [`ParamFlags::TYPED`] is set, or `NONE`.
    pub ty: TypeId,
}

impl ParamAttrs {
    pub const EMPTY: Self =
        Self { flags: ParamFlags::empty(), align: None, align_stack: None, ty: TypeId::NONE };
}

impl Default for ParamAttrs {
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    function: FunctionAttrs,
    ret: ParamAttrs,
    params: Span,
}

#[derive(Clone, Debug)]
pub struct Attributes {
    entries: IdVec<AttrsId, Entry>,
    params: Vec<ParamAttrs>,
    /// Keys and values, as ranges of `text`.
    pairs: Vec<(Span, Span)>,
    text: String,
    /// Each entry with its hash.
    index: HashTable<(u64, AttrsId)>,
}

impl Default for Attributes {
    fn default() -> Self {
        let mut attributes = Self {
            entries: IdVec::default(),
            params: Vec::new(),
            pairs: Vec::new(),
            text: String::new(),
            index: HashTable::new(),
        };
        attributes.intern(FunctionAttrs::default(), ParamAttrs::EMPTY, &[]);
        attributes
    }
}

impl Attributes {
    #[inline]
    pub fn function(&self, attrs: AttrsId) -> &FunctionAttrs {
        &self.entries[attrs].function
    }

    #[inline]
    pub fn flags(&self, attrs: AttrsId) -> FunctionFlags {
        self.function(attrs).flags
    }

    #[inline]
    pub fn ret(&self, attrs: AttrsId) -> ParamAttrs {
        self.entries[attrs].ret
    }

    #[inline]
    pub fn param(&self, attrs: AttrsId, index: usize) -> ParamAttrs {
        self.params(attrs).get(index).copied().unwrap_or_default()
    }

    /// The parameters up to the last one that has an attribute.
    #[inline]
    pub fn params(&self, attrs: AttrsId) -> &[ParamAttrs] {
        self.entries[attrs].params.of(&self.params)
    }

    /// The value of a string attribute of the function; empty if it has only a key.
    pub fn string(&self, attrs: AttrsId, key: &str) -> Option<&str> {
        let mut pairs = self.strings(self.function(attrs).strings);
        pairs.rfind(|pair| pair.0 == key).map(|pair| pair.1)
    }

    /// The same, at no cost where it is absent, for a key that [`FunctionFlags::of_key`] knows.
    #[inline]
    pub fn rare_string(&self, attrs: AttrsId, key: &str) -> Option<&str> {
        debug_assert_eq!(FunctionFlags::of_key(key), FunctionFlags::RARE_STRING);
        self.flags(attrs).contains(FunctionFlags::RARE_STRING).then(|| self.string(attrs, key))?
    }

    pub fn strings(&self, strings: StringAttrs) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        let pairs = strings.0.of(&self.pairs).iter();
        pairs.map(|(key, value)| (&self.text[key.range()], &self.text[value.range()]))
    }

    /// Stores a list of pairs, without looking for an equal one. A later key overrides an earlier.
    pub fn add_strings<'s>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'s str, &'s str)>,
    ) -> StringAttrs {
        let mut store = |string: &str| {
            let start = self.text.len();
            self.text.push_str(string);
            Span::since(start, self.text.as_bytes())
        };
        let pairs = pairs.into_iter().map(|(key, value)| (store(key), store(value)));
        let span = Span::push(&mut self.pairs, pairs);
        if span.len == 0 { StringAttrs::default() } else { StringAttrs(span) }
    }

    pub fn intern(
        &mut self,
        function: FunctionAttrs,
        ret: ParamAttrs,
        params: &[ParamAttrs],
    ) -> AttrsId {
        let last = params.iter().rposition(|param| *param != ParamAttrs::EMPTY);
        let params = &params[..last.map_or(0, |last| last + 1)];
        let hash = FxBuildHasher.hash_one((function, ret, params));
        let same = |&(_, attrs): &(u64, AttrsId)| {
            let entry = &self.entries[attrs];
            entry.function == function && entry.ret == ret && self.params(attrs) == params
        };
        if let Some(&(_, attrs)) = self.index.find(hash, same) {
            return attrs;
        }
        let params = Span::push(&mut self.params, params.iter().copied());
        let attrs = self.entries.push(Entry { function, ret, params });
        self.index.insert_unique(hash, (hash, attrs), |entry| entry.0);
        attrs
    }
}
