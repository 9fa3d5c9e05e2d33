//! `__cpu_features2`, which `__builtin_cpu_supports` reads for the features beyond the first 32.
//!
//! Only the static libgcc has it. Linking that one would have every process ask the processor as it
//! starts, which is slow in a virtual machine.

use std::arch::x86_64::{__cpuid_count, _xgetbv};
use std::sync::OnceLock;

/// The register state that the system must save, as bits of XCR0.
const ANY: u64 = 0;
const YMM: u64 = 0b110;
const ZMM: u64 = 0b1110_0110;
const TILES: u64 = 3 << 17;
const APX: u64 = 1 << 19;

/// A leaf and a subleaf of `cpuid`, and the position of a register among `eax` to `edx`.
type Word = (u32, u32, usize);

/// The bit in `__cpu_features2`, the bit in a word, and the state.
type Feature = (u32, u32, u64);

#[rustfmt::skip]
const FEATURES: [(Word, &[Feature]); 13] = [
    // cx16, f16c, movbe, rdrnd, xsave
    ((1, 0, 2), &[(14, 13, ANY), (17, 29, YMM), (26, 22, ANY), (37, 30, ANY), (49, 26, ANY)]),
    ((7, 0, 1), &[
        // adx, clflushopt, clwb, fsgsbase
        (8, 19, ANY), (11, 23, ANY), (12, 24, ANY), (18, 0, ANY),
        // rdseed, rtm, sgx, sha
        (38, 18, ANY), (39, 11, ANY), (41, 2, ANY), (42, 29, ANY),
    ]),
    ((7, 0, 2), &[
        // gfni, vpclmulqdq, avx512vnni, avx512bitalg, cldemote
        (0, 8, ANY), (1, 10, YMM), (2, 11, ZMM), (3, 12, ZMM), (10, 25, ANY),
        // enqcmd, movdir64b, movdiri, pku, rdpid
        (16, 29, ANY), (27, 28, ANY), (28, 27, ANY), (32, 4, ANY), (36, 22, ANY),
        // shstk, vaes, waitpkg, kl
        (43, 7, ANY), (46, 9, YMM), (47, 5, ANY), (58, 23, ANY),
    ]),
    ((7, 0, 3), &[
        // avx512vp2intersect, pconfig, serialize, tsxldtrk
        (5, 8, ZMM), (31, 18, ANY), (40, 14, ANY), (45, 16, ANY),
        // amx-tile, amx-int8, amx-bf16, uintr, avx512fp16
        (53, 24, TILES), (54, 25, TILES), (55, 22, TILES), (56, 5, ANY), (62, 23, ZMM),
    ]),
    ((7, 1, 0), &[
        // avx512bf16, hreset, avxvnni, avxifma, cmpccxadd, amx-fp16
        (4, 5, ZMM), (57, 22, ANY), (61, 4, YMM), (67, 23, YMM), (70, 7, ANY), (71, 21, TILES),
        // raoint, sm3, sha512, sm4, movrs
        (73, 3, ANY), (76, 1, YMM), (77, 0, YMM), (78, 2, YMM), (89, 31, ANY),
    ]),
    ((7, 1, 3), &[
        // avxvnniint8, avxneconvert, prefetchi, amx-complex
        (68, 4, YMM), (69, 5, YMM), (72, 14, ANY), (74, 8, TILES),
        // avxvnniint16, apxf, usermsr, avx10.1
        (75, 10, YMM), (79, 21, APX), (80, 15, ANY), (AVX10_1, 19, ZMM),
    ]),
    // xsavec, xsaveopt, xsaves
    ((0xd, 1, 0), &[(50, 1, ANY), (51, 0, ANY), (52, 3, ANY)]),
    // ptwrite
    ((0x14, 0, 1), &[(35, 4, ANY)]),
    // widekl
    ((0x19, 0, 1), &[(60, 2, ANY)]),
    // amx-avx512, amx-tf32, amx-fp8, amx-movrs
    ((0x1e, 1, 0), &[(85, 7, TILES), (86, 6, TILES), (88, 4, TILES), (90, 8, TILES)]),
    ((0x8000_0001, 0, 2), &[
        // sahf, lwp, lzcnt, mwaitx, prfchw, tbm
        (SAHF, 0, ANY), (24, 15, ANY), (25, 5, ANY), (29, 29, ANY), (34, 8, ANY), (44, 21, ANY),
    ]),
    // 64bit, x86-64
    ((0x8000_0001, 0, 3), &[(23, 29, ANY), (BASELINE, 29, ANY)]),
    // clzero, wbnoinvd
    ((0x8000_0008, 0, 1), &[(13, 0, ANY), (48, 9, ANY)]),
];

const SAHF: u32 = 22;
/// The psABI's three higher levels follow it.
const BASELINE: u32 = 63;
const AVX10_1: u32 = 82;
const AVX10_2: u32 = 84;

pub fn features() -> &'static u128 {
    static BITS: OnceLock<u128> = OnceLock::new();
    BITS.get_or_init(detect)
}

/// Zero for a leaf that the processor lacks, where `cpuid` may answer for another.
fn read((leaf, subleaf, register): Word) -> u32 {
    // SAFETY: every x86-64 processor has the instruction.
    #[allow(unused_unsafe, reason = "older compilers need it")]
    let ask = |leaf, subleaf| unsafe { __cpuid_count(leaf, subleaf) };
    if leaf > ask(leaf & 0x8000_0000, 0).eax {
        return 0;
    }
    let answer = ask(leaf, subleaf);
    [answer.eax, answer.ebx, answer.ecx, answer.edx][register]
}

fn detect() -> u128 {
    macro_rules! all {
        ($($name:tt)*) => { $(is_x86_feature_detected!($name))&&* };
    }
    // SAFETY: the instruction is there, and the system has enabled it.
    let saved = if all!("xsave") { unsafe { _xgetbv(0) } } else { 0 };
    let mut bits = 0;
    for (word, features) in FEATURES {
        let word = read(word);
        for &(feature, bit, state) in features {
            bits |= u128::from(word >> bit & 1 != 0 && saved & state == state) << feature;
        }
    }
    let has = |feature: u32| bits >> feature & 1 != 0;
    let v2 = has(SAHF) && all!("cmpxchg16b" "popcnt" "sse3" "ssse3" "sse4.1" "sse4.2");
    let v3 = v2 && all!("avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe");
    let v4 = v3 && all!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl");
    let avx10_2 = has(AVX10_1) && read((0x24, 0, 1)) & 0xff >= 2;
    [(BASELINE + 1, v2), (BASELINE + 2, v3), (BASELINE + 3, v4), (AVX10_2, avx10_2)]
        .into_iter()
        .fold(bits, |bits, (feature, is_there)| bits | u128::from(is_there) << feature)
}
