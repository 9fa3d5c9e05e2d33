//! LLVM's names for AArch64 processors and features, in terms of the features that this target uses.

use lanewright_mir::{Features, Processors, Unsupported};

use crate::feature::*;

const NONE: Features = Features(0);

const CRYPTO: Features = NEON.with(AES).with(SHA2);
const V8_1: Features = NEON.with(LSE).with(CRC).with(RDM);
const V8_3: Features = V8_1.with(COMPLXNUM).with(JSCONV);
const V8_4: Features = V8_3.with(DOTPROD).with(LSE2);
const V8_5: Features = V8_4.with(FPTOINT);
const V8_6: Features = V8_5.with(I8MM).with(BF16);
/// What the cores of version 8.2 have.
const V8_2_CORE: Features = V8_1.with(CRYPTO).with(FULLFP16).with(DOTPROD);
const TO_SVE: Features = NEON.with(FULLFP16).with(SVE);
const TO_SVE2: Features = TO_SVE.with(SVE2);

#[rustfmt::skip]
pub static PROCESSORS: Processors = Processors {
    cpus: &[
        (NEON, "generic"),
        (CRYPTO, "apple-a7 apple-a8 apple-a9 cyclone"),
        (CRYPTO.with(CRC), "apple-a10 cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 \
            cortex-a73 exynos-m3 falkor kryo thunderx thunderxt81 thunderxt83 thunderxt88"),
        (V8_1.with(CRYPTO), "saphira thunderx2t99 thunderx3t110"),
        (V8_1.with(CRYPTO).with(FULLFP16), "apple-a11 apple-a12 apple-s4 apple-s5 carmel"),
        (V8_2_CORE, "cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae \
            cortex-a77 cortex-a78 cortex-a78ae cortex-a78c cortex-r82 cortex-r82ae cortex-x1 \
            cortex-x1c exynos-m4 exynos-m5 neoverse-e1 neoverse-n1 tsv110"),
        (V8_2_CORE.with(V8_4).with(SHA3).with(FP16FML), "apple-a13 apple-a14 apple-m1 apple-s6 \
            apple-s7 apple-s8"),
        (V8_2_CORE.with(V8_6).with(SHA3).with(FP16FML), "ampere1 ampere1a ampere1b apple-a15 \
            apple-a16 apple-a17 apple-a18 apple-a19 apple-m2 apple-m3 apple-m4 apple-m5 apple-s9 \
            apple-s10 oryon-1"),
        (V8_1.with(CRYPTO).with(TO_SVE), "a64fx"),
        (V8_2_CORE.with(V8_4).with(TO_SVE).with(SHA3).with(SM4).with(FP16FML).with(I8MM).with(BF16),
            "neoverse-512tvb neoverse-v1"),
        (V8_6.with(TO_SVE2).with(FP16FML).with(SVE2_BITPERM),
            "ampere1c c1-nano c1-premium c1-pro c1-ultra cobalt-100 cortex-a320 \
            cortex-a510 cortex-a520 cortex-a520ae cortex-a710 cortex-a715 cortex-a720 \
            cortex-a720ae cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 fujitsu-monaka \
            gb10 grace neoverse-n2 neoverse-n3 neoverse-v2 neoverse-v3 neoverse-v3ae olympus"),
    ],
    features: &[
        (NEON, NONE, "neon fp-armv8"),
        (FULLFP16, NEON, "fullfp16"),
        (DOTPROD, NEON, "dotprod"),
        (LSE, NONE, "lse"),
        (LSE2, NONE, "lse2"),
        (OUTLINE_ATOMICS, NONE, "outline-atomics"),
        (SVE, TO_SVE, "sve"),
        (SVE2, TO_SVE, "sve2"),
        (CRC, NONE, "crc"),
        (AES, NEON, "aes"),
        (SHA2, NEON, "sha2"),
        (SHA3, NEON.with(SHA2), "sha3"),
        (SM4, NEON, "sm4"),
        (RDM, NEON, "rdm"),
        (FP16FML, NEON.with(FULLFP16), "fp16fml"),
        (COMPLXNUM, NEON, "complxnum"),
        (JSCONV, NEON, "jsconv"),
        (FPTOINT, NEON, "fptoint"),
        (I8MM, NEON, "i8mm"),
        (BF16, NEON, "bf16"),
        (NONE, CRYPTO, "crypto"),
        (NONE, LSE, "lse128"),
        (NONE, V8_1, "v8.1a v8.2a"),
        (NONE, V8_3, "v8.3a"),
        (NONE, V8_4, "v8.4a"),
        (NONE, V8_5, "v8.5a v9a"),
        (NONE, V8_6, "v8.6a v8.7a v8.8a v8.9a v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a v9.7a"),
        (F32MM, TO_SVE, "f32mm"),
        (F64MM, TO_SVE, "f64mm"),
        (SVE2_AES, TO_SVE2.with(AES), "sve2-aes"),
        (SVE2_BITPERM, TO_SVE2, "sve2-bitperm"),
        (SVE2_SHA3, TO_SVE2.with(SHA2).with(SHA3), "sve2-sha3"),
        (SVE2_SM4, TO_SVE2.with(SM4), "sve2-sm4"),
        // Newer names for the same instructions, which do not bring SVE2 with them.
        (SVE2_AES, AES, "sve-aes"),
        (SVE2_BITPERM, NONE, "sve-bitperm"),
        (SVE2_SHA3, SHA2.with(SHA3), "sve-sha3"),
        (SVE2_SM4, SM4, "sve-sm4"),
        (NONE, TO_SVE2, "sve2p1 sve2p2 sve2p3"),
        (NONE, NONE, "\
            addr-lsl-slow-14 aggressive-fma altnzcv alu-lsl-fast am amvs arith-bcc-fusion \
            arith-cbz-fusion ascend-store-address balance-fp-ops brbe bti ccdp ccidx ccpp \
            chk clrbhb cmp-bcc-fusion cmpbr cpa cssc d128 dit ecv el2vmsa \
            el3 enable-select-opt ete faminmax fgt flagm fmv fp8 fp8dot2 fp8dot4 fp8fma fpac \
            fprcvt fuse-address fuse-adrp-add fuse-aes fuse-arith-logic fuse-crypto-eor \
            fuse-csel fuse-literals gcs hbc hcx ite lor ls64 lsfe lsui lut mec \
            mops mpam mte nmi nv pan pan-rwv pauth pauth-lr perfmon \
            predictable-select-expensive predres rand ras rasv2 rcpc rcpc-immo rcpc3 \
            reserve-x18 rme sb sel2 sme sme-b16b16 sme-f16f16 sme-f64f64 sme-fa64 \
            sme-i16i64 sme2 sme2p1 spe spe-eef specres2 specrestrict ssbs sve-b16b16 \
            the tlb-rmi tracev8.4 trbe uaops use-postra-scheduler \
            v8a v8r vh wfxt xs"),
        (NONE, NONE, "\
            alternate-sextload-cvt-f32-pattern disable-latency-sched-heuristic disable-ldp \
            disable-stp slow-misaligned-128store slow-paired-128 slow-strqro-store \
            store-pair-suppress use-experimental-zeroing-pseudos use-reciprocal-square-root"),
    ],
    refused: "\
        call-saved-x8 call-saved-x9 call-saved-x10 call-saved-x11 call-saved-x12 call-saved-x13 \
        call-saved-x14 call-saved-x15 fix-cortex-a53-835769 harden-sls-blr harden-sls-retbr \
        reserve-x1 reserve-x2 reserve-x3 reserve-x4 reserve-x5 reserve-x6 reserve-x7 reserve-x9 \
        reserve-x10 reserve-x11 reserve-x12 reserve-x13 reserve-x14 reserve-x15 reserve-x20 \
        reserve-x21 reserve-x22 reserve-x23 reserve-x24 reserve-x25 reserve-x26 reserve-x27 \
        reserve-x28 strict-align tagged-globals tpidr-el1 tpidr-el2 tpidr-el3 tpidrro-el0",
};

pub fn switch_features(
    features: Features,
    switches: &[(&str, bool)],
) -> Result<Features, Unsupported> {
    let features = PROCESSORS.switch(features, switches)?;
    if features.has(NEON) { Ok(features) } else { Err(Unsupported::new("code without NEON")) }
}

/// The operand of the directive `.arch`.
pub(crate) fn architecture(features: Features) -> String {
    #[rustfmt::skip]
    let extensions = [
        (LSE, "+lse"), (FULLFP16, "+fp16"), (DOTPROD, "+dotprod"), (CRC, "+crc"), (AES, "+aes"),
        (SHA2, "+sha2"), (SHA3, "+sha3"), (SM4, "+sm4"), (RDM, "+rdma"), (FP16FML, "+fp16fml"),
        (I8MM, "+i8mm"), (BF16, "+bf16"), (SVE, "+sve"), (SVE2, "+sve2"), (F32MM, "+f32mm"),
        (F64MM, "+f64mm"), (SVE2.with(SVE2_AES), "+sve2-aes"), (SVE2.with(SVE2_SM4), "+sve2-sm4"),
        (SVE2.with(SVE2_BITPERM), "+sve2-bitperm"), (SVE2.with(SVE2_SHA3), "+sve2-sha3"),
    ];
    let present = extensions.into_iter().filter(|&(feature, _)| features.has(feature));
    // GNU as takes some extensions only on top of the version that brought them.
    let has_any = |wanted: &[Features]| wanted.iter().any(|&each| features.has(each));
    let version = match () {
        _ if features.has(FPTOINT) => "armv8.5-a",
        _ if has_any(&[COMPLXNUM, JSCONV]) => "armv8.3-a",
        _ if has_any(&[DOTPROD, SHA3, SM4, FP16FML, I8MM, BF16]) => "armv8.2-a",
        _ => "armv8-a",
    };
    present.fold(version.to_owned(), |all, (_, name)| all + name)
}
