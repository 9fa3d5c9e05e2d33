//! What only AArch64 has: its models of TLS, protected branches, three kinds of atomics, and the
//! idioms of Advanced SIMD. Programs run under the system's qemu.

use super::Scratch;

const COMPILE: &str = "lanewright -mtriple=aarch64-linux-gnu -verify-machineinstrs";
const GCC: &str = "aarch64-linux-gnu-gcc";
const QEMU: &str = "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,pauth-impdef=on";
const CLANG: &str = "clang-22 --target=aarch64-linux-gnu -w -c -emit-llvm";
const LINKERS: [&str; 2] = ["-fuse-ld=bfd", "-fuse-ld=lld -B/usr/lib/llvm-22/bin"];

fn assert_uses(text: &[u8], mnemonics: &str) {
    let text = String::from_utf8_lossy(text);
    let is_missing = |mnemonic: &&str| !text.contains(&format!("\t{mnemonic}\t"));
    assert_eq!(mnemonics.split(' ').filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn frames_unwind_from_any_instruction() {
    let frames = include_str!("../command/frames.ll")
        .replace("preserve_allcc ", "")
        .replace("~{rbx}", "~{x19},~{d8}")
        .replace("~{rbp}", "~{x22},~{x28},~{v9},~{d15}");
    let signed = frames.replace("uwtable", r#"uwtable "sign-return-address"="all""#);
    for (source, flags, output) in [
        (&frames, "-O0", "in.o"),
        (&frames, "-frame-pointer=all", "in.s"),
        (&signed, "-O2", "in.o"),
        (&signed, "-O2", "in.s"),
    ] {
        let scratch = Scratch::new(source);
        scratch.run(&format!("{COMPILE} in.ll {flags} -o {output}"));
        scratch.run(&format!("{GCC} -O1 sampler.c {output} -o program"));
        assert_eq!(scratch.run(&format!("{QEMU} -singlestep program")), "lost 0\n", "{flags}");
    }
}

#[test]
fn probes_hit_the_guard_page() {
    let scratch = Scratch::new("");
    scratch.run(&format!("{COMPILE} probes.ll -o probes.o"));
    scratch.run(&format!("{GCC} probes.c probes.o -o program"));
    assert_eq!(scratch.run(&format!("{QEMU} program")), "hit\nhit\nhit\nmissed\n");
}

#[test]
fn each_model_of_tls_links_in_each_way() {
    let scratch = Scratch::new("");
    scratch.run(&format!("{GCC} -O1 -c user.c"));
    for (model, output) in [
        ("global-dynamic", "library.o"),
        ("initial-exec", "library.s"),
        ("local-exec", "library.o"),
    ] {
        scratch.run(&format!("{CLANG} -O1 -fPIC -ftls-model={model} library.c"));
        scratch.run(&format!("{COMPILE} library.bc -o {output}"));
        for linker in LINKERS {
            let mut ways = vec![output.to_owned(), format!("{output} -static")];
            if model != "local-exec" {
                scratch.run(&format!("{GCC} {linker} -shared {output} -o libshared.so"));
                ways.push("./libshared.so".into());
            }
            for way in ways {
                scratch.run(&format!("{GCC} {linker} user.o {way} -o program"));
                let printed = scratch.run(&format!("{QEMU} program"));
                assert_eq!(printed, "42 12 7 1\n", "{model} {linker} {way}");
            }
        }
    }
}

/// The loader guards the pages of a library that is marked, so an unprotected one must fail there.
#[test]
fn protected_code_runs_where_the_protection_is_enforced() {
    let scratch = Scratch::new("");
    for (protection, output) in [("standard", "l.o"), ("bti+pac-ret+leaf", "l.s"), ("none", "l.o")]
    {
        scratch.run(&format!("{CLANG} -O1 -fPIC -mbranch-protection={protection} library.c"));
        scratch.run(&format!("{COMPILE} library.bc -o {output}"));
        let is_protected = protection != "none";
        let force = if is_protected { "" } else { "-Wl,-z,force-bti" };
        let link = format!("{GCC} -shared -nostdlib {force} {output} -o libshared.so");
        assert!(scratch.output(&link).status.success());
        let notes = scratch.run("llvm-readelf-22 -n libshared.so");
        assert_eq!(notes.contains("BTI, PAC"), is_protected, "{notes}");
        scratch.run(&format!("{GCC} -O1 user.c ./libshared.so -o program"));
        let printed = scratch.output(&format!("{QEMU} program")).stdout;
        assert_eq!(printed, if is_protected { &b"42 12 7 1\n"[..] } else { b"" }, "{protection}");
    }
}

/// Compiles `source` with each set of clang's flags, which must lead to those instructions and
/// print what gcc's build prints.
fn assert_agrees_with_gcc(source: &str, builds: &[(&str, &str)]) {
    let scratch = Scratch::new("");
    scratch.write("source.c", source);
    scratch.run(&format!("{GCC} -O0 -fwrapv source.c -latomic -lm -o reference"));
    let expected = scratch.run(&format!("{QEMU} reference"));
    for (flags, mnemonics) in builds {
        scratch.run(&format!("{CLANG} -O2 -fwrapv {flags} source.c"));
        scratch.run(&format!("{COMPILE} -O2 source.bc -o source.s"));
        assert_uses(&scratch.read("source.s"), mnemonics);
        scratch.run(&format!("{GCC} source.s -lm -o program"));
        assert_eq!(scratch.run(&format!("{QEMU} program")), expected, "{flags}");
    }
}

#[test]
fn atomics_are_exclusive_single_or_outlined() {
    assert_agrees_with_gcc(
        include_str!("../command/atomics.c"),
        &[
            ("-mno-outline-atomics", "ldxrb ldaxrh stlxr ldaxp stlxp ldar stlr dmb"),
            ("-march=armv8.1-a", "ldaddalb ldclrlh ldseta ldeor swpal casal caspal"),
            ("-moutline-atomics", "bl"),
        ],
    );
}

#[test]
fn vector_idioms_become_their_instructions() {
    let always = "ld2 ld3 ld4 st2 st3 st4 tbl smull smull2 umlal umlal2 smlsl uaddl saddw2 usubl \
                  uabdl sshll2 shrn sqxtn sqxtun2 urhadd usra addp faddp fcvtl2 fcvtn2 ldp stp";
    assert_agrees_with_gcc(
        include_str!("idioms.c"),
        &[("", always), ("-march=armv8.2-a+dotprod", "sdot udot")],
    );
}

fn with_vector_bytes(bytes: usize) -> String {
    format!("{QEMU},sve-default-vector-length={bytes}")
}

#[test]
fn scalable_vectors_cross_calls_to_and_from_gcc() {
    let scratch = Scratch::new(include_str!("scalable.ll"));
    scratch.write("scalable.c", include_str!("scalable.c"));
    scratch.run(&format!("{GCC} -O1 -march=armv8-a+sve -c scalable.c"));
    for (level, output) in [("-O0", "in.o"), ("-O2", "in.s")] {
        scratch.run(&format!("{COMPILE} -mattr=+sve {level} in.ll -o {output}"));
        scratch.run(&format!("{GCC} scalable.o {output} -o program"));
        for bytes in [16, 64, 256] {
            assert_eq!(scratch.run(&format!("{} program", with_vector_bytes(bytes))), "0 0\n");
        }
    }
    let symbols = scratch.run("llvm-readelf-22 -s in.o");
    let marked = symbols.lines().filter(|line| line.contains("VARIANT_PCS"));
    let mut names: Vec<_> = marked.filter_map(|line| line.rsplit(' ').next()).collect();
    names.sort();
    assert_eq!(names, ["keeps", "ours", "theirs"], "{symbols}");
}

#[test]
fn scalable_frames_unwind_and_are_probed() {
    let frames = include_str!("../command/frames.ll")
        .replace("preserve_mostcc ", "aarch64_sve_vector_pcs ")
        .replace("preserve_allcc ", "aarch64_sve_vector_pcs ")
        .replace("~{rbx}", "~{x19},~{z8}")
        .replace("[24 x i8]", "<vscale x 24 x i8>")
        .replace("[40000 x i8]", "<vscale x 4096 x i8>")
        .replace("alloca i32, align 128", "alloca <vscale x 4 x i32>, align 128");
    let scratch = Scratch::new(&frames);
    scratch.run(&format!("{COMPILE} -mattr=+sve in.ll -o in.o"));
    scratch.run(&format!("{GCC} -O1 sampler.c in.o -o program"));
    assert_eq!(scratch.run(&format!("{} -singlestep program", with_vector_bytes(32))), "lost 0\n");

    let probes = include_str!("../command/probes.ll")
        .replace("[16000 x i8]", "<vscale x 8000 x i8>")
        .replace("[100000 x i8]", "<vscale x 16 x i8>, i32 3000");
    scratch.write("in.ll", probes);
    scratch.run(&format!("{COMPILE} -mattr=+sve in.ll -o in.o"));
    scratch.run(&format!("{GCC} probes.c in.o -o program"));
    let output = scratch.run(&format!("{} program", with_vector_bytes(32)));
    assert_eq!(output, "hit\nhit\nhit\nmissed\n");
}

#[test]
fn scalable_additions_are_as_short_as_can_be() {
    let scratch = Scratch::new(include_str!("../passes/irtranslator/sve-additions.ll"));
    let text = scratch.assembly("-O2 -mtriple=aarch64 -mattr=+sve");
    let code = text.lines().filter_map(|line| line.strip_prefix('\t'));
    let code: Vec<_> = code.filter(|line| !line.starts_with('.')).collect();
    let expected = "add z0.d, z0.d, z1.d; ret; add z0.s, z0.s, z1.s; ret; add z0.d, z0.d, z1.d; ret; \
        add z0.s, z0.s, z2.s; add z1.s, z1.s, z3.s; ret; add z0.s, z0.s, z1.s; ret; \
        add v0.2d, v0.2d, v1.2d; ret";
    assert_eq!(code.join("; ").replace('\t', " "), expected);
}

#[test]
fn scalable_vectors_that_cannot_be_compiled_are_refused() {
    for (features, ty, words) in [
        ("+neon", "<vscale x 4 x i32>", "the type <vscale x 4 x i32>"),
        ("+sve", "<vscale x 2 x fp128>", "the type <vscale x 2 x fp128>"),
        ("+sve", "[9 x <vscale x 4 x i32>]", "an array of scalable vectors"),
    ] {
        let scratch = Scratch::new(&format!("define void @f({ty} %x) {{\nret void\n}}"));
        for words in [words, "in function 'f' for aarch64"] {
            scratch.refuses(&format!("in.ll -mtriple=aarch64 -mattr={features}"), words);
        }
    }
}

#[test]
fn an_internal_variable_of_the_large_model_survives_gnu_as() {
    let scratch = Scratch::new(
        "@first = internal global i32 1\n@second = internal global i32 0
        define i32 @main() {\n%status = load i32, ptr @second\nret i32 %status\n}",
    );
    for (model, link) in [("pic", "-pie"), ("static", "-no-pie")] {
        for output in ["in.s", "in.o"] {
            let flags = format!("-code-model=large -relocation-model={model}");
            scratch.run(&format!("{COMPILE} {flags} in.ll -o {output}"));
            scratch.run(&format!("{GCC} {link} {} {output} -o program", LINKERS[1]));
            scratch.run(&format!("{QEMU} program"));
        }
    }
}
