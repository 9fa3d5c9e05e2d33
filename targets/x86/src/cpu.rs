//! LLVM's names for x86 processors and features, in terms of the features that this target uses.

use lanewright_mir::{Features, Processors, Unsupported};

use crate::feature::*;

const NONE: Features = Features(0);

// An extension together with all that it implies.
const TO_SSE3: Features = SSE2.with(SSE3);
const TO_SSSE3: Features = TO_SSE3.with(SSSE3);
const TO_SSE4_1: Features = TO_SSSE3.with(SSE4_1);
const TO_SSE4_2: Features = TO_SSE4_1.with(SSE4_2);
const TO_AVX: Features = TO_SSE4_2.with(AVX);
const TO_AVX2: Features = TO_AVX.with(AVX2);
const TO_AVX512F: Features = TO_AVX2.with(FMA).with(F16C).with(AVX512F);
const TO_AVX512BW: Features = TO_AVX512F.with(AVX512BW);

/// The parts of AVX-512 without all of which none of it is used.
pub const AVX512: Features = AVX512F.with(AVX512VL).with(AVX512BW).with(AVX512DQ);

// The micro-architecture levels of the psABI.
const LEVEL_1: Features = SSE2;
const LEVEL_2: Features = TO_SSE4_2.with(CRC32).with(POPCNT).with(CX16);
const LEVEL_3: Features =
    LEVEL_2.with(TO_AVX2).with(FMA).with(F16C).with(BMI).with(BMI2).with(LZCNT).with(MOVBE);
const LEVEL_4: Features = LEVEL_3.with(AVX512).with(AVX512CD);

const CIPHERS: Features = AES.with(PCLMUL);
const WIDE_CIPHERS: Features = CIPHERS.with(VAES).with(VPCLMULQDQ);
const ALL_XSAVE: Features = XSAVE.with(XSAVEOPT).with(XSAVEC).with(XSAVES);

const SANDY_BRIDGE: Features = LEVEL_2.with(AVX).with(PCLMUL).with(XSAVE).with(XSAVEOPT);
const IVY_BRIDGE: Features = SANDY_BRIDGE.with(F16C).with(RDRND).with(FSGSBASE);
const HASWELL: Features = IVY_BRIDGE.with(LEVEL_3);
const SKYLAKE: Features = HASWELL.with(RDSEED).with(AES).with(ALL_XSAVE).with(CLFLUSHOPT);
const SKYLAKE_X: Features = SKYLAKE.with(LEVEL_4).with(CLWB);
const CANNON_LAKE: Features = SKYLAKE.with(LEVEL_4).with(AVX512VBMI).with(AVX512IFMA).with(SHA);
const ZEN_2: Features = SKYLAKE.with(SHA).with(CLWB).with(RDPID);
const ALDER_LAKE: Features = ZEN_2.with(WIDE_CIPHERS).with(GFNI).with(AVXVNNI).with(SERIALIZE);
const ICE_LAKE: Features = CANNON_LAKE
    .with(AVX512VPOPCNTDQ)
    .with(AVX512VBMI2)
    .with(AVX512VNNI)
    .with(AVX512BITALG)
    .with(WIDE_CIPHERS)
    .with(GFNI)
    .with(RDPID);
const ZEN_4: Features = ICE_LAKE.with(CLWB).with(AVX512BF16);
const SILVERMONT: Features = LEVEL_2.with(MOVBE).with(PCLMUL).with(RDRND);
const GOLDMONT: Features =
    SILVERMONT.with(AES).with(SHA).with(RDSEED).with(ALL_XSAVE).with(CLFLUSHOPT).with(FSGSBASE);
const XEON_PHI: Features = HASWELL.with(AES).with(RDSEED).with(AVX512F).with(AVX512CD);
const BULLDOZER: Features = LEVEL_2.with(AVX).with(LZCNT).with(CIPHERS).with(XSAVE);
const AVX10: Features = TO_AVX512F
    .with(AVX512)
    .with(AVX512CD)
    .with(AVX512VBMI)
    .with(AVX512VBMI2)
    .with(AVX512VPOPCNTDQ)
    .with(AVX512VNNI)
    .with(AVX512BF16)
    .with(AVX512BITALG)
    .with(AVX512IFMA);

#[rustfmt::skip]
const CPUS: &[(Features, &str)] = &[
    (LEVEL_1, "x86-64 generic k8 opteron athlon64 athlon-fx"),
    (TO_SSE3.with(CX16), "nocona k8-sse3 opteron-sse3 athlon64-sse3"),
    (TO_SSE3.with(CX16).with(POPCNT).with(LZCNT), "amdfam10 barcelona"),
    (TO_SSSE3.with(CX16), "core2"),
    (TO_SSSE3.with(CX16).with(MOVBE), "bonnell atom"),
    (TO_SSSE3.with(CX16).with(POPCNT).with(LZCNT), "btver1"),
    (TO_SSE4_1.with(CX16), "penryn"),
    (LEVEL_2, "x86-64-v2 nehalem corei7"),
    (LEVEL_2.with(PCLMUL), "westmere"),
    (SILVERMONT, "silvermont slm"),
    (GOLDMONT, "goldmont"),
    (GOLDMONT.with(RDPID), "goldmont-plus"),
    (GOLDMONT.with(RDPID).with(CLWB).with(GFNI), "tremont"),
    (SANDY_BRIDGE, "sandybridge corei7-avx"),
    (IVY_BRIDGE, "ivybridge core-avx-i"),
    (BULLDOZER, "bdver1"),
    (BULLDOZER.with(F16C).with(BMI).with(MOVBE), "btver2"),
    (BULLDOZER.with(F16C).with(BMI).with(FMA), "bdver2 bdver3"),
    (LEVEL_3.with(XSAVE), "x86-64-v3"),
    (HASWELL, "haswell core-avx2"),
    (HASWELL.with(AES), "bdver4"),
    (HASWELL.with(RDSEED), "broadwell"),
    (SKYLAKE, "skylake"),
    (SKYLAKE.with(SHA), "znver1"),
    (ZEN_2, "znver2"),
    (ZEN_2.with(WIDE_CIPHERS), "znver3"),
    (ALDER_LAKE, "alderlake raptorlake meteorlake gracemont"),
    (ALDER_LAKE.with(AVXIFMA), "arrowlake arrowlake-s lunarlake pantherlake wildcatlake \
        sierraforest grandridge clearwaterforest"),
    (LEVEL_4.with(XSAVE), "x86-64-v4"),
    (SKYLAKE_X, "skylake-avx512 skx"),
    (SKYLAKE_X.with(AVX512VNNI), "cascadelake"),
    (SKYLAKE_X.with(AVX512VNNI).with(AVX512BF16), "cooperlake"),
    (CANNON_LAKE, "cannonlake"),
    (ICE_LAKE, "icelake-client rocketlake"),
    (ICE_LAKE.with(CLWB), "icelake-server tigerlake"),
    (ZEN_4, "znver4"),
    (ZEN_4.with(AVXVNNI), "znver5"),
    (ZEN_4.with(ALDER_LAKE), "sapphirerapids emeraldrapids graniterapids graniterapids-d"),
    (ZEN_4.with(ALDER_LAKE).with(AVXIFMA), "diamondrapids novalake"),
    (XEON_PHI, "knl"),
    (XEON_PHI.with(AVX512VPOPCNTDQ), "knm"),
];

#[rustfmt::skip]
const FEATURES: &[(Features, Features, &str)] = &[
    (SSE2, NONE, "sse2"),
    (SSE3, SSE2, "sse3"),
    (SSSE3, TO_SSE3, "ssse3"),
    (SSE4_1, TO_SSSE3, "sse4.1"),
    (SSE4_2, TO_SSE4_1, "sse4.2"),
    (AVX, TO_SSE4_2, "avx"),
    (AVX2, TO_AVX, "avx2"),
    (FMA, TO_AVX, "fma"),
    (F16C, TO_AVX, "f16c"),
    (AVX512F, TO_AVX512F, "avx512f"),
    (AVX512VL, TO_AVX512F, "avx512vl"),
    (AVX512BW, TO_AVX512F, "avx512bw"),
    (AVX512DQ, TO_AVX512F, "avx512dq"),
    (AVX512CD, TO_AVX512F, "avx512cd"),
    (AVX512VBMI, TO_AVX512BW, "avx512vbmi"),
    (AVX512VPOPCNTDQ, TO_AVX512F, "avx512vpopcntdq"),
    (MOVBE, NONE, "movbe"),
    (POPCNT, NONE, "popcnt"),
    (LZCNT, NONE, "lzcnt"),
    (BMI, NONE, "bmi"),
    (BMI2, NONE, "bmi2"),
    (CX16, NONE, "cx16"),
    (AES, NONE, "aes"),
    (PCLMUL, NONE, "pclmul"),
    (SHA, NONE, "sha"),
    (CRC32, NONE, "crc32"),
    (GFNI, NONE, "gfni"),
    (VAES, TO_AVX2.with(AES), "vaes"),
    (VPCLMULQDQ, TO_AVX.with(PCLMUL), "vpclmulqdq"),
    (AVXVNNI, TO_AVX2, "avxvnni"),
    (AVXIFMA, TO_AVX2, "avxifma"),
    (AVX512VNNI, TO_AVX512F, "avx512vnni"),
    (AVX512IFMA, TO_AVX512F, "avx512ifma"),
    (AVX512BF16, TO_AVX512BW, "avx512bf16"),
    (AVX512VBMI2, TO_AVX512BW, "avx512vbmi2"),
    (AVX512BITALG, TO_AVX512BW, "avx512bitalg"),
    (RDRND, NONE, "rdrnd"),
    (RDSEED, NONE, "rdseed"),
    (RDPID, NONE, "rdpid"),
    (FSGSBASE, NONE, "fsgsbase"),
    (CLFLUSHOPT, NONE, "clflushopt"),
    (AVXVNNIINT8, TO_AVX2, "avxvnniint8"),
    (AVXVNNIINT16, TO_AVX2, "avxvnniint16"),
    (SSE4A, TO_SSE3, "sse4a"),
    (PKU, NONE, "pku"),
    (WAITPKG, NONE, "waitpkg"),
    (MOVDIRI, NONE, "movdiri"),
    (CLDEMOTE, NONE, "cldemote"),
    (CLWB, NONE, "clwb"),
    (SERIALIZE, NONE, "serialize"),
    (XSAVE, NONE, "xsave"),
    (XSAVEOPT, XSAVE, "xsaveopt"),
    (XSAVEC, XSAVE, "xsavec"),
    (XSAVES, XSAVE, "xsaves"),
    (NONE, NONE, "sse"),
    (NONE, TO_AVX, "fma4 sm3 xop"),
    (NONE, TO_AVX2, "avxneconvert sha512 sm4"),
    (NONE, TO_AVX512F, "avx512vp2intersect avx512er avx512pf"),
    (NONE, TO_AVX512BW, "avx512fp16"),
    (NONE, AVX10, "\
        avx10.1 avx10.1-256 avx10.1-512 avx10.2 avx10.2-256 avx10.2-512"),
    (NONE, NONE, "\
        64bit 64bit-mode adx allow-light-256-bit amx-avx512 amx-bf16 amx-complex amx-fp16 \
        amx-fp8 amx-int8 amx-movrs amx-tf32 amx-tile branch-hint branchfusion ccmp cf \
        clzero cmov cmpccxadd cx8 egpr enqcmd ermsb evex512 \
        false-deps-getmant false-deps-lzcnt-tzcnt false-deps-mulc false-deps-mullq \
        false-deps-perm false-deps-popcnt false-deps-range fast-11bytenop fast-15bytenop \
        fast-7bytenop fast-bextr fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt \
        fast-movbe fast-scalar-fsqrt fast-scalar-shift-masks fast-shld-rotate \
        fast-variable-crosslane-shuffle fast-variable-perlane-shuffle fast-vector-fsqrt \
        fast-vector-shift-masks faster-shift-than-shuffle fsrm fxsr hreset \
        idivl-to-divb idivq-to-divl inline-asm-use-gpr32 invpcid kl lea-sp lea-uses-ag lwp \
        macrofusion mmx movdir64b movrs mwaitx ndd nf no-bypass-delay \
        no-bypass-delay-blend no-bypass-delay-mov no-bypass-delay-shuffle nopl \
        pad-short-functions pconfig ppx prefer-128-bit prefer-256-bit \
        prefer-legacy-setcc prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather \
        prefer-no-scatter prefetchi prfchw ptwrite push2pop2 raoint rdpru \
        rtm sahf sbb-dep-breaking sgx shstk slow-3ops-lea slow-incdec slow-lea \
        slow-pmaddwd slow-pmulld slow-pmullq slow-shld slow-two-mem-ops slow-unaligned-mem-16 \
        slow-unaligned-mem-32 sse-unaligned-mem tbm tsxldtrk tuning-fast-imm-vector-shift \
        uintr use-glm-div-sqrt-costs use-slm-arith-costs usermsr vzeroupper wbnoinvd \
        widekl x87 zu 3dnow 3dnowa prefetchwt1 amx-transpose mpx"),
];

const REFUSED: &str = "\
    16bit-mode 32bit-mode harden-sls-ijmp harden-sls-ret lvi-cfi lvi-load-hardening retpoline \
    retpoline-external-thunk retpoline-indirect-branches retpoline-indirect-calls seses \
    soft-float tagged-globals x32";

static PROCESSORS: Processors = Processors { cpus: CPUS, features: FEATURES, refused: REFUSED };

pub fn cpu_names() -> Vec<&'static str> {
    [PROCESSORS.cpu_names(), vec!["native"]].concat()
}

pub fn feature_names() -> Vec<&'static str> {
    PROCESSORS.feature_names()
}

pub fn features_of(cpu: &str) -> Option<Features> {
    if cpu == "native" { Some(host_features()) } else { PROCESSORS.features_of(cpu) }
}

pub fn switch_features(
    features: Features,
    switches: &[(&str, bool)],
) -> Result<Features, Unsupported> {
    let known =
        |&switch: &(_, bool)| if switch == ("sse", false) { ("sse2", false) } else { switch };
    let features = PROCESSORS.switch(features, &switches.iter().map(known).collect::<Vec<_>>())?;
    if features.has(SSE2) { Ok(features) } else { Err(Unsupported::new("code without SSE2")) }
}

#[cfg(target_arch = "x86_64")]
fn host_features() -> Features {
    use std::arch::is_x86_feature_detected as has;
    let detected = [
        (SSE3, has!("sse3")),
        (SSSE3, has!("ssse3")),
        (SSE4_1, has!("sse4.1")),
        (SSE4_2.with(CRC32), has!("sse4.2")),
        (AVX, has!("avx")),
        (AVX2, has!("avx2")),
        (FMA, has!("fma")),
        (F16C, has!("f16c")),
        (AVX512F, has!("avx512f")),
        (AVX512VL, has!("avx512vl")),
        (AVX512BW, has!("avx512bw")),
        (AVX512DQ, has!("avx512dq")),
        (AVX512CD, has!("avx512cd")),
        (AVX512VBMI, has!("avx512vbmi")),
        (AVX512VPOPCNTDQ, has!("avx512vpopcntdq")),
        (MOVBE, has!("movbe")),
        (POPCNT, has!("popcnt")),
        (LZCNT, has!("lzcnt")),
        (BMI, has!("bmi1")),
        (BMI2, has!("bmi2")),
        (CX16, has!("cmpxchg16b")),
        (AES, has!("aes")),
        (PCLMUL, has!("pclmulqdq")),
        (SHA, has!("sha")),
        (GFNI, has!("gfni")),
        (VAES, has!("vaes")),
        (VPCLMULQDQ, has!("vpclmulqdq")),
        (AVXVNNI, has!("avxvnni")),
        (AVXIFMA, has!("avxifma")),
        (AVX512VNNI, has!("avx512vnni")),
        (AVX512IFMA, has!("avx512ifma")),
        (AVX512BF16, has!("avx512bf16")),
        (AVX512VBMI2, has!("avx512vbmi2")),
        (AVX512BITALG, has!("avx512bitalg")),
        (RDRND, has!("rdrand")),
        (RDSEED, has!("rdseed")),
        (XSAVE, has!("xsave")),
        (XSAVEOPT, has!("xsaveopt")),
        (XSAVEC, has!("xsavec")),
        (XSAVES, has!("xsaves")),
    ];
    detected.iter().filter(|(_, present)| *present).fold(LEVEL_1, |all, &(one, _)| all.with(one))
}

#[cfg(not(target_arch = "x86_64"))]
fn host_features() -> Features {
    LEVEL_1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_brings_what_it_implies() {
        assert_eq!(switch_features(LEVEL_1, &[("avx2", true)]), Ok(TO_AVX2));
        assert_eq!(switch_features(LEVEL_1, &[("avx512vl", true)]), Ok(TO_AVX512F.with(AVX512VL)));
    }

    #[test]
    fn a_feature_takes_away_what_implies_it() {
        let left = LEVEL_2.with(MOVBE).with(BMI).with(BMI2).with(LZCNT);
        assert_eq!(switch_features(LEVEL_4, &[("avx", false)]), Ok(left));
        assert_eq!(switch_features(LEVEL_4, &[("avx512vnni", false)]), Ok(LEVEL_4));
    }

    #[test]
    fn only_the_last_word_on_a_feature_is_refused() {
        assert!(switch_features(LEVEL_1, &[("sse", false)]).is_err());
        assert!(switch_features(LEVEL_1, &[("soft-float", true)]).is_err());
        assert!(switch_features(LEVEL_1, &[("sse2", false), ("avx", true)]).is_ok());
        assert!(switch_features(LEVEL_1, &[("soft-float", true), ("soft-float", false)]).is_ok());
    }
}
