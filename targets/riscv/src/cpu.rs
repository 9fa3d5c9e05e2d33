//! Processors, extensions and ABIs, by LLVM's names.

use lanewright_mir::{Features, Processors, Unsupported};

use crate::XLEN;
use crate::feature::*;

/// The processor of a function that names none: RV64GC, which Linux distributions require.
pub const DEFAULT: &str = "baseline-rv64";

const NONE: Features = Features(0);
const IMAC: Features = M.with(A).with(C);
const GC: Features = IMAC.with(F).with(D);
const B: Features = ZBA.with(ZBB).with(ZBS);
const RVA22: Features = GC.with(B).with(ZFHMIN);
const INTEGER_VECTORS: Features = ZVE32X.with(ZVL32B).with(ZICSR);
const FLOAT_VECTORS: Features = INTEGER_VECTORS.with(ZVE32F).with(F);
const LONG_VECTORS: Features = INTEGER_VECTORS.with(ZVE64X).with(ZVL64B);
const DOUBLE_VECTORS: Features = FLOAT_VECTORS.with(LONG_VECTORS).with(ZVE64F).with(ZVE64D).with(D);
const VECTORS: Features = DOUBLE_VECTORS.with(ZVL128B).with(V);
const RVA23: Features = RVA22.with(ZICOND).with(VECTORS).with(ZVFHMIN);

#[rustfmt::skip]
const CPUS: &[(Features, &str)] = &[
    (NONE, "generic generic-ooo generic-rv64 rocket rocket-rv64"),
    (IMAC, "sifive-s21 sifive-s51 syntacore-scr3-rv64"),
    (GC, "baseline-rv64 andes-ax25 andes-ax45 andes-nx45 sifive-s54 sifive-s76 sifive-u54 \
        sifive-u74 syntacore-scr5-rv64"),
    (GC.with(ZBA).with(ZBB), "mips-p8700 sifive-p550"),
    (GC.with(ZBA).with(ZBB).with(VECTORS), "sifive-x280"),
    (GC.with(B), "syntacore-scr7 veyron-v1 xiangshan-nanhu"),
    (RVA22, "sifive-p450"),
    (RVA22.with(VECTORS), "sifive-p470 sifive-p670"),
    (RVA23, "sifive-p870 sifive-x390 spacemit-x60 tt-ascalon-d8 xiangshan-kunminghu"),
];

#[rustfmt::skip]
const FEATURES: &[(Features, Features, &str)] = &[
    // Those that code generation uses, in the order of the ISA string.
    (M, NONE, "m"),
    (A, NONE, "a"),
    (F, NONE, "f"),
    (D, F, "d"),
    (C, NONE, "c"),
    (V, VECTORS, "v"),
    (ZICOND, NONE, "zicond"),
    (ZICSR, NONE, "zicsr"),
    (ZMMUL, NONE, "zmmul"),
    (ZFHMIN, F, "zfhmin"),
    (ZCA, NONE, "zca"),
    (ZCD, ZCA.with(D).with(F), "zcd"),
    (ZBA, NONE, "zba"),
    (ZBB, NONE, "zbb"),
    (ZBS, NONE, "zbs"),
    (ZVBB, INTEGER_VECTORS.with(ZVKB), "zvbb"),
    (ZVBC, LONG_VECTORS, "zvbc"),
    (ZVE32F, FLOAT_VECTORS, "zve32f"),
    (ZVE32X, INTEGER_VECTORS, "zve32x"),
    (ZVE64D, DOUBLE_VECTORS, "zve64d"),
    (ZVE64F, FLOAT_VECTORS.with(LONG_VECTORS), "zve64f"),
    (ZVE64X, LONG_VECTORS, "zve64x"),
    (ZVFBFMIN, FLOAT_VECTORS, "zvfbfmin"),
    (ZVFBFWMA, FLOAT_VECTORS.with(ZVFBFMIN), "zvfbfwma"),
    (ZVFH, FLOAT_VECTORS.with(ZFHMIN), "zvfh"),
    (ZVFHMIN, FLOAT_VECTORS, "zvfhmin"),
    (ZVKB, INTEGER_VECTORS, "zvkb"),
    (ZVL128B, ZVL64B.with(ZVL32B), "zvl128b"),
    (ZVL32B, NONE, "zvl32b"),
    (ZVL64B, ZVL32B, "zvl64b"),
    (UNALIGNED_SCALAR_MEM, NONE, "unaligned-scalar-mem"),
    (FORCED_ATOMICS, NONE, "forced-atomics"),
    // Those that only matter for what they imply.
    (NONE, B, "b"),
    (NONE, F, "zfa zfbfmin"),
    (NONE, ZVL128B.with(ZVL64B).with(ZVL32B),
        "zvl256b zvl512b zvl1024b zvl2048b zvl4096b zvl8192b zvl16384b zvl32768b zvl65536b"),
    (NONE, F.with(D), "q"),
    (NONE, F.with(ZFHMIN), "zfh"),
    (NONE, GC, "rva20u64"),
    (NONE, RVA22, "rva22u64"),
    (NONE, RVA23.with(ZVBB).with(ZVKB), "rva23u64"),
    (NONE, GC.with(B).with(ZICOND), "rvb23u64"),
    (NONE, NONE, "\
        64bit h i no-trailing-seq-cst-fence relax save-restore unaligned-vector-mem \
        za128rs za64rs zaamo zabha zacas zalasr zalrsc zama16b zawrs zbc zbkb zbkc zbkx zcb zce zcf \
        zclsd zcmop zcmp zcmt zic64b zicbom zicbop zicboz ziccamoa ziccamoc ziccif zicclsm ziccrse \
        zicntr zifencei zihintntl zihintpause zihpm zilsd zimop zk zkn zknd zkne zknh zkr zks zksed \
        zksh zkt ztso zvkg zvkn zvknc zvkned zvkng zvknha zvknhb \
        zvks zvksc zvksed zvksg zvksh zvkt \
        auipc-addi-fusion conditional-cmv-fusion ld-add-fusion lui-addi-fusion no-default-unroll \
        no-sink-splat-operands optimized-zero-stride-load prefer-w-inst use-postra-scheduler \
        xtheadba xtheadbb xtheadbs xtheadcmo xtheadcondmov xtheadfmemidx xtheadmac xtheadmemidx \
        xtheadmempair xtheadsync xventanacondops"),
];

const REFUSED: &str = "\
    32bit e experimental-zicfilp experimental-zicfiss tagged-globals zdinx zfinx zhinx zhinxmin";

pub static PROCESSORS: Processors = Processors { cpus: CPUS, features: FEATURES, refused: REFUSED };

/// Each ABI with the extensions that it needs.
const ABIS: [(&str, Features, Features); 3] =
    [("lp64d", ABI_SINGLE.with(ABI_DOUBLE), D), ("lp64f", ABI_SINGLE, F), ("lp64", NONE, NONE)];

/// The first refused feature that stays switched on. Any register may be named as reserved.
fn first_refused<'a>(switches: &[(&'a str, bool)]) -> Option<&'a str> {
    let is_refused =
        |name: &str| name.starts_with("reserve-x") || REFUSED.split(' ').any(|each| each == name);
    switches.iter().enumerate().find_map(|(position, &(name, on))| {
        let is_last = || switches[position + 1..].iter().all(|later| later.0 != name);
        (on && is_refused(name) && is_last()).then_some(name)
    })
}

/// Unless a switch names the ABI, it is the one that uses all the floating-point registers that
/// there are.
pub fn switch_features(
    features: Features,
    switches: &[(&str, bool)],
) -> Result<Features, Unsupported> {
    if let Some(name) = first_refused(switches) {
        return Err(Unsupported::new(format_args!("code with the feature {name}")));
    }
    let mut features = PROCESSORS.switch(features, switches)?;
    // Older front ends switch these parts off while they mean the whole.
    for (whole, part) in [(M, ZMMUL), (F, ZICSR), (C, ZCA), (C.with(D), ZCD), (ZVFH, ZVFHMIN)] {
        features = features.with(if features.has(whole) { part } else { NONE });
    }
    let switched_on = switches.iter().filter(|switch| switch.1);
    let named = switched_on.rev().find_map(|switch| ABIS.iter().find(|row| row.0 == switch.0));
    let widest = || ABIS.iter().find(|row| features.has(row.2));
    match named.or_else(widest).expect("lp64 needs nothing") {
        &(name, _, needed) if !features.has(needed) => Err(Unsupported::new(format_args!(
            "the ABI {name} without its floating-point registers"
        ))),
        // A callee would keep only half of each register.
        ("lp64f", ..) if features.has(D) => {
            Err(Unsupported::new("the ABI lp64f with the feature d"))
        }
        &(_, own, _) => Ok(features.with(own)),
    }
}

/// A switch for each extension in a string such as `rv64imac_zba1p0`.
pub(crate) fn extensions_of(isa: &str) -> Option<Vec<(&str, bool)>> {
    let is_version = |letter: char| letter.is_ascii_digit() || letter == 'p';
    let mut names = Vec::new();
    for name in isa.strip_prefix("rv64")?.split('_') {
        match name.as_bytes() {
            [b'z' | b's' | b'x', .., b'0'..=b'9'] => names.push(name.trim_end_matches(is_version)),
            [b'z' | b's' | b'x', ..] => names.push(name),
            _ => {
                names.extend(name.split_inclusive(|_| true));
                names.extend(["m", "a", "f", "d"].iter().filter(|_| name.contains('g')));
            }
        }
    }
    Some(names.into_iter().map(|name| (name, true)).collect())
}

/// The ISA as the attribute `arch` spells it. Parts of C are left out beside it, because
/// binutils 2.40 does not know their names.
pub(crate) fn isa_string(features: Features) -> String {
    let implied = |own| features.has(C) && (own == ZCA || own == ZCD);
    let present = FEATURES.iter().filter(|row| features.has(row.0) && !implied(row.0));
    let listed = present.filter_map(|&(own, _, name)| Some((name, version(own)?)));
    listed.fold(format!("rv{XLEN}i2p1"), |isa, (name, version)| format!("{isa}_{name}{version}"))
}

/// `None` for a feature that is no extension.
fn version(feature: Features) -> Option<&'static str> {
    match feature {
        NONE | UNALIGNED_SCALAR_MEM | FORCED_ATOMICS => None,
        M | C | ZICSR => Some("2p0"),
        A => Some("2p1"),
        F | D => Some("2p2"),
        _ => Some("1p0"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_abi_follows_the_registers_unless_it_is_named() {
        let of = |switches: &[_]| switch_features(GC, switches);
        assert!(of(&[]).unwrap().has(ABI_DOUBLE));
        assert!(!of(&[("f", false)]).unwrap().has(ABI_SINGLE));
        assert!(!of(&[("lp64", true)]).unwrap().has(ABI_SINGLE));
        assert!(of(&[("d", false), ("lp64d", true)]).is_err());
    }

    #[test]
    fn switching_a_part_off_leaves_the_whole() {
        let features =
            switch_features(NONE, &[("m", true), ("c", true), ("zmmul", false)]).unwrap();
        assert_eq!(isa_string(features), "rv64i2p1_m2p0_c2p0_zmmul1p0");
    }
}
