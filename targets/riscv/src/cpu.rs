//! Processors, extensions and ABIs, by LLVM's names.

use lanewright_mir::{Features, Unsupported};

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

/// An extension that code generation uses, what it implies, its name, and its version if that
/// belongs in the ISA string. They are in the order of that string.
#[rustfmt::skip]
const EXTENSIONS: &[(Features, Features, &str, &str)] = &[
    (M, NONE, "m", "2p0"),
    (A, NONE, "a", "2p1"),
    (F, NONE, "f", "2p2"),
    (D, F, "d", "2p2"),
    (C, NONE, "c", "2p0"),
    (V, VECTORS, "v", "1p0"),
    (ZICOND, NONE, "zicond", "1p0"),
    (ZICSR, NONE, "zicsr", "2p0"),
    (ZMMUL, NONE, "zmmul", "1p0"),
    (ZFHMIN, F, "zfhmin", "1p0"),
    (ZCA, NONE, "zca", "1p0"),
    (ZCD, ZCA.with(D).with(F), "zcd", "1p0"),
    (ZBA, NONE, "zba", "1p0"),
    (ZBB, NONE, "zbb", "1p0"),
    (ZBS, NONE, "zbs", "1p0"),
    (ZVBB, INTEGER_VECTORS.with(ZVKB), "zvbb", "1p0"),
    (ZVBC, LONG_VECTORS, "zvbc", "1p0"),
    (ZVE32F, FLOAT_VECTORS, "zve32f", "1p0"),
    (ZVE32X, INTEGER_VECTORS, "zve32x", "1p0"),
    (ZVE64D, DOUBLE_VECTORS, "zve64d", "1p0"),
    (ZVE64F, FLOAT_VECTORS.with(LONG_VECTORS), "zve64f", "1p0"),
    (ZVE64X, LONG_VECTORS, "zve64x", "1p0"),
    (ZVFBFMIN, FLOAT_VECTORS, "zvfbfmin", "1p0"),
    (ZVFBFWMA, FLOAT_VECTORS.with(ZVFBFMIN), "zvfbfwma", "1p0"),
    (ZVFH, FLOAT_VECTORS.with(ZFHMIN), "zvfh", "1p0"),
    (ZVFHMIN, FLOAT_VECTORS, "zvfhmin", "1p0"),
    (ZVKB, INTEGER_VECTORS, "zvkb", "1p0"),
    (ZVL128B, ZVL64B.with(ZVL32B), "zvl128b", "1p0"),
    (ZVL32B, NONE, "zvl32b", "1p0"),
    (ZVL64B, ZVL32B, "zvl64b", "1p0"),
    (UNALIGNED_SCALAR_MEM, NONE, "unaligned-scalar-mem", ""),
];

/// Names that only matter for the extensions that they imply.
const SUPERSETS: &[(Features, &str)] = &[
    (B, "b"),
    (F, "zfa zfbfmin"),
    (
        ZVL128B.with(ZVL64B).with(ZVL32B),
        "zvl256b zvl512b zvl1024b zvl2048b zvl4096b zvl8192b zvl16384b zvl32768b zvl65536b",
    ),
    (F.with(D), "q"),
    (F.with(ZFHMIN), "zfh"),
    (GC, "rva20u64"),
    (RVA22, "rva22u64"),
    (RVA23.with(ZVBB).with(ZVKB), "rva23u64"),
    (GC.with(B).with(ZICOND), "rvb23u64"),
];

/// Names that change nothing.
const IGNORED: &str = "\
    64bit forced-atomics h i no-trailing-seq-cst-fence relax save-restore unaligned-vector-mem \
    za128rs za64rs zaamo zabha zacas zalasr zalrsc zama16b zawrs zbc zbkb zbkc zbkx zcb zce zcf \
    zclsd zcmop zcmp zcmt zic64b zicbom zicbop zicboz ziccamoa ziccamoc ziccif zicclsm ziccrse \
    zicntr zifencei zihintntl zihintpause zihpm zilsd zimop zk zkn zknd zkne zknh zkr zks zksed \
    zksh zkt ztso zvkg zvkn zvknc zvkned zvkng zvknha zvknhb \
    zvks zvksc zvksed zvksg zvksh zvkt \
    auipc-addi-fusion conditional-cmv-fusion ld-add-fusion lui-addi-fusion no-default-unroll \
    no-sink-splat-operands optimized-zero-stride-load prefer-w-inst use-postra-scheduler \
    xtheadba xtheadbb xtheadbs xtheadcmo xtheadcondmov xtheadfmemidx xtheadmac xtheadmemidx \
    xtheadmempair xtheadsync xventanacondops";

/// Features that change the registers or promise protection, so that ignoring them would be wrong.
const REFUSED: &str = "\
    32bit e experimental-zicfilp experimental-zicfiss tagged-globals zdinx zfinx zhinx zhinxmin";

/// Each ABI with the extensions that it needs.
const ABIS: [(&str, Features, Features); 3] =
    [("lp64d", ABI_SINGLE.with(ABI_DOUBLE), D), ("lp64f", ABI_SINGLE, F), ("lp64", NONE, NONE)];

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

pub fn cpu_names() -> Vec<&'static str> {
    CPUS.iter().flat_map(|(_, names)| names.split(' ')).collect()
}

pub fn feature_names() -> Vec<&'static str> {
    let lists = EXTENSIONS.iter().map(|row| row.2).chain(SUPERSETS.iter().map(|row| row.1));
    lists.chain([IGNORED, REFUSED]).flat_map(|names| names.split(' ')).collect()
}

/// The features of a processor, or `None` if there is none of that name.
pub fn features_of(cpu: &str) -> Option<Features> {
    CPUS.iter().find(|(_, names)| lists(names, cpu)).map(|&(features, _)| features)
}

/// Applies switches in order. Switching a feature on brings what it implies, and switching it off
/// takes away what implies it. An unknown name changes nothing. Unless a switch names the ABI, it
/// is the one that uses all the floating-point registers that there are.
pub fn switch_features(
    mut features: Features,
    switches: &[(&str, bool)],
) -> Result<Features, Unsupported> {
    let (mut refused, mut abi) = (Vec::new(), None);
    for &(name, on) in switches {
        refused.retain(|&each| each != name);
        match EXTENSIONS.iter().find(|row| row.2 == name) {
            Some(&(own, implied, ..)) if on => features = features.with(own).with(implied),
            Some(&(own, ..)) => {
                let dependents = EXTENSIONS.iter().filter(|row| row.1.has(own));
                features.0 &= !dependents.fold(own, |all, row| all.with(row.0)).0;
            }
            None if !on => {}
            None if lists(REFUSED, name) || name.starts_with("reserve-x") => refused.push(name),
            None => {
                let superset = SUPERSETS.iter().find(|row| lists(row.1, name));
                features = features.with(superset.map_or(NONE, |row| row.0));
                abi = ABIS.iter().find(|row| row.0 == name).or(abi);
            }
        }
    }
    if let Some(name) = refused.first() {
        return Err(Unsupported::new(format_args!("code with the feature {name}")));
    }
    // Older front ends switch these parts off while they mean the whole.
    for (whole, part) in [(M, ZMMUL), (F, ZICSR), (C, ZCA), (C.with(D), ZCD), (ZVFH, ZVFHMIN)] {
        features = features.with(if features.has(whole) { part } else { NONE });
    }
    let widest = || ABIS.iter().find(|row| features.has(row.2));
    match abi.or_else(widest).expect("lp64 needs nothing") {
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

/// The ISA as the attribute `arch` spells it. Parts of C are left out beside it, because
/// binutils 2.40 does not know their names.
pub(crate) fn isa_string(features: Features) -> String {
    let implied = |own| features.has(C) && (own == ZCA || own == ZCD);
    let listed =
        EXTENSIONS.iter().filter(|row| features.has(row.0) && !row.3.is_empty() && !implied(row.0));
    listed
        .fold(format!("rv{XLEN}i2p1"), |isa, (.., name, version)| format!("{isa}_{name}{version}"))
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
