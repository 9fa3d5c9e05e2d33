//! The named constants of debug metadata.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// The flags that have one bit, from the third on. The two lowest are the access.
const FLAGS: &str = "FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped \
    ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference \
    ExportSymbols SingleInheritance MultipleInheritance IntroducedVirtual BitField NoReturn - \
    TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian \
    AllCallsDescribed";
const SUBPROGRAM_FLAGS: &str = "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted";
const OPERATIONS: &str = "fragment convert tag_offset entry_value implicit_pointer arg extract_bits_sext extract_bits_zext";

static WORDS: LazyLock<FxHashMap<Vec<u8>, u64>> = LazyLock::new(|| {
    let mut words = FxHashMap::default();
    let mut list = |prefix: &str, names: &str, value: fn(u64) -> u64| {
        for (name, position) in names.split(' ').zip(0..) {
            words.insert([prefix, name].concat().into_bytes(), value(position));
        }
    };
    list("", "false true", |position| position);
    list("", "null", |_| 0);
    list("", "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly", |position| position);
    list("DIFlag", "Zero Private Protected Public", |position| position);
    list("DIFlag", FLAGS, |position| 4 << position);
    list("DISPFlag", SUBPROGRAM_FLAGS, |position| 1 << position);
    list("DW_VIRTUALITY_", "none virtual pure_virtual", |position| position);
    list("DW_OP_LLVM_", OPERATIONS, |position| 0x1000 + position);
    for number in (0..0x100).chain(0x4100..0x4110).chain(0x8000..0x8010_u16) {
        let byte = u8::try_from(number).ok();
        let names = [
            gimli::DwTag(number).static_string(),
            gimli::DwLang(number).static_string(),
            byte.and_then(|byte| gimli::DwAte(byte).static_string()),
            byte.and_then(|byte| gimli::DwCc(byte).static_string()),
            byte.and_then(|byte| gimli::DwOp(byte).static_string()),
        ];
        words.extend(names.into_iter().flatten().map(|name| (name.into(), number.into())));
    }
    words
});

/// Flags, languages and conventions that are newer than these lists change nothing that is written.
pub fn value_of(word: &[u8]) -> Option<u64> {
    let is_harmless = ["DIFlag", "DISPFlag", "DW_LANG_", "DW_LNAME_", "DW_CC_"];
    let is_harmless = is_harmless.iter().any(|prefix| word.starts_with(prefix.as_bytes()));
    WORDS.get(word).copied().or(is_harmless.then_some(0))
}
