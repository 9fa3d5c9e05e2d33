//! LLVM's names for ARMv7-A processors and features, in terms of the features that this target uses.

use lanewright_mir::{Features, Processors, Unsupported};

use crate::feature::*;

const NONE: Features = Features(0);

const TO_D32: Features = VFP3.with(D32);
const TO_NEON: Features = TO_D32.with(NEON);
const ALL: Features = TO_NEON.with(VFP4).with(HWDIV_ARM);
const V8: Features = ALL.with(FP_ARMV8).with(CRC).with(AES).with(SHA2);

#[rustfmt::skip]
pub static PROCESSORS: Processors = Processors {
    cpus: &[
        (TO_NEON, "generic cortex-a8 cortex-a9"),
        (TO_NEON.with(VFP4), "cortex-a5"),
        (ALL, "cortex-a7 cortex-a12 cortex-a15 cortex-a17 krait swift"),
        (V8, "cortex-a32 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73"),
        (V8.with(DOTPROD), "cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 \
            neoverse-n1"),
    ],
    features: &[
        (VFP3, NONE, "vfp3d16 vfp3d16sp vfp2 vfp2sp fp64 fpregs"),
        (D32, VFP3, "d32 vfp3 vfp3sp"),
        (NEON, TO_D32, "neon"),
        (VFP4, VFP3, "vfp4d16 vfp4d16sp"),
        (HWDIV_ARM, NONE, "hwdiv-arm"),
        (STRICT_SUBNORMALS, NONE, "strict-subnormals"),
        (NONE, TO_D32.with(VFP4), "vfp4 vfp4sp fp-armv8sp"),
        (FP_ARMV8, TO_D32.with(VFP4), "fp-armv8"),
        (CRC, NONE, "crc"),
        (AES, TO_NEON, "aes"),
        (SHA2, TO_NEON, "sha2"),
        (DOTPROD, TO_NEON, "dotprod"),
        (NONE, TO_NEON.with(AES).with(SHA2), "crypto"),
        (NONE, VFP3.with(VFP4), "fp-armv8d16 fp-armv8d16sp"),
        (NONE, HWDIV_ARM, "armv7ve virtualization"),
        (NONE, NONE, "\
            aclass armv7-a armv8-a armv8.1-a armv8.2-a bf16 db dsp fp16 \
            fp16fml fpregs64 fullfp16 hwdiv i8mm mp perfmon ras read-tp-tpidruro thumb-mode \
            thumb2 trustzone v6 v6k v6t2 v7 v8"),
    ],
    refused: "\
        armv4 armv4t armv5t armv5te armv6 armv6-m armv6k armv6kz armv6t2 armv7-m armv7e-m \
        armv8-m.base armv8-m.main armv8.1-m.main execute-only harden-sls-blr harden-sls-retbr \
        long-calls mclass no-movt noarm read-tp-tpidrprw read-tp-tpidrurw reserve-r9 soft-float \
        soft-float-abi strict-align",
};

pub fn switch_features(
    features: Features,
    switches: &[(&str, bool)],
) -> Result<Features, Unsupported> {
    let features = PROCESSORS.switch(features, switches)?;
    if features.has(VFP3) { Ok(features) } else { Err(Unsupported::new("code without VFPv3")) }
}

/// The directives that allow the instructions of ARMv8 in a text for ARMv7.
pub(crate) fn later_directives(features: Features) -> &'static str {
    if features.has(DOTPROD) {
        // llvm-mc has no name for the extension, and GNU as has no version that implies it.
        "\t.arch\tarmv8.4-a\n\t.fpu\tcrypto-neon-fp-armv8\n\
         \t.ifdef\t.gasversion.\n\t.arch_extension\tdotprod\n\t.endif\n"
    } else if [FP_ARMV8, CRC, AES, SHA2].into_iter().any(|each| features.has(each)) {
        "\t.arch\tarmv8-a\n\t.fpu\tcrypto-neon-fp-armv8\n\t.arch_extension\tcrc\n"
    } else {
        ""
    }
}
