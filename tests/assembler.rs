//! `lanewright as` against `llvm-mc-22`, on random instructions and on the files in `assembler/`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use lanewright::command::assemble;
use lanewright::{FileType, Options, Position};

const SAMPLES: usize = 40_000;

struct Target {
    triple: &'static str,
    features: &'static str,
    /// Some bytes that may be an instruction, from random bits.
    sample: fn(u64, u64) -> Vec<u8>,
    /// The least percentage of the instructions that we must know.
    known: usize,
    /// How the lines start that LLVM prints wrongly, or for which it has another equal choice.
    disputed: &'static [&'static str],
}

const X86: Target = Target {
    triple: "x86_64-linux-gnu",
    features: "",
    sample: |bits, more| {
        let [choice, a, b, c, ..] = more.to_le_bytes();
        let (prefix, rex) = ([0x66, 0xf2, 0xf3, 0x90][usize::from(a % 4)], 0x40 | b & 15);
        let start: &[u8] = match choice % 8 {
            0 => &[],
            1 => &[rex],
            2 => &[prefix, 0x0f],
            3 => &[0x66, rex, 0x0f, 0x38 + (c & 2)],
            4 => &[0xc5, a | 0x78],
            5 => &[0xc4, a & 0xe0 | (1 + c % 3), b],
            _ => &[
                0x62,
                a & 0xf0 | (1 + choice / 8 % 3),
                b | 4 | if a & 1 == 0 { 0x78 } else { 0 },
                c,
            ],
        };
        // Whatever is left over ends among these, so the next sample starts afresh.
        [start, &bits.to_le_bytes()[..4], &[0x90; 10]].concat()
    },
    known: 85,
    disputed: &["call\t[", "jmp\t["],
};

const AARCH64: Target = Target {
    triple: "aarch64-linux-gnu",
    features: "+v8.2a,+sve2,+fullfp16,+dotprod,+aes,+sha2",
    sample: |bits, more| {
        // The vector operations with one source are too few to come up by chance.
        let (free, set) = if more.is_multiple_of(8) { (0x70d1_f3ff, 0x0e20_0800) } else { (!0, 0) };
        (bits as u32 & free | set).to_le_bytes().into()
    },
    known: 90,
    disputed: &[],
};

const RISCV: Target = Target {
    triple: "riscv64-linux-gnu",
    features: "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbs",
    sample: |bits, more| {
        let opcode = if more.is_multiple_of(4) { 0x57 } else { bits as u32 & 0x7f | 3 };
        // No opcode here starts a longer instruction.
        (bits as u32 & !0x7f | if opcode & 31 == 31 { 0x33 } else { opcode }).to_le_bytes().into()
    },
    known: 95,
    disputed: &["beq\tzero", "bne\tzero"],
};

const ARM: Target = Target {
    triple: "armv7-linux-gnueabihf",
    features: "+neon,+vfp4,+hwdiv-arm",
    sample: |bits, more| {
        let top = [0, 0xf200_0000, 0xf3b0_0000, 0xe000_0000, 0xee00_0a00][more as usize % 5];
        (bits as u32 & if top >> 28 == 15 { !0x0c00_0000 } else { !0 } | top).to_le_bytes().into()
    },
    known: 60,
    disputed: &["vld3.16", "vld4.16"],
};

fn run(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().expect("the tool is installed");
    let mut pipe = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().unwrap().stdout
    })
}

/// Each instruction of a listing with its bytes.
fn encodings(listing: &[u8]) -> Vec<(String, String)> {
    let split = |line: &str| {
        let (text, bytes) = line.split_once(" encoding: ")?;
        Some((text.trim_end_matches(['#', '@', '/']).trim().into(), bytes.into()))
    };
    String::from_utf8_lossy(listing).lines().filter_map(split).collect()
}

impl Target {
    fn theirs(&self, flags: &[&str], input: &[u8]) -> Vec<u8> {
        let choice = [format!("-triple={}", self.triple), format!("-mattr={}", self.features)];
        run(Command::new("llvm-mc-22").args(choice).args(flags), input)
    }

    fn ours(&self, file_type: FileType, input: &[u8]) -> Result<Vec<u8>, lanewright::Error> {
        let mut options = Options::default();
        (options.triple, options.file_type) = (Some(self.triple.into()), file_type);
        assemble(input, &options)
    }

    /// Whatever we accept of what the disassembler writes must get the bytes that it gets there.
    fn agrees_on_random_instructions(&self, syntax: &str) {
        let mut state = 0u64;
        let mut random = || {
            state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            mixed ^ mixed >> 31
        };
        let bytes = (0..SAMPLES).flat_map(|_| (self.sample)(random(), random()));
        let bytes: String = bytes.map(|byte| format!("{byte}\n")).collect();
        let variant = format!("-output-asm-variant={}", u8::from(!syntax.is_empty()));
        let text = self.theirs(&["-disassemble", &variant], bytes.as_bytes());
        let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        lines.sort();
        lines.dedup();
        let text = [syntax.as_bytes(), &lines.concat()].concat();
        let mut expected = encodings(&self.theirs(&["-show-encoding", &variant], &text));
        expected.retain(|(line, bytes)| {
            !bytes.contains('A') && !self.disputed.iter().any(|start| line.starts_with(start))
        });

        let (mut missing, mut wrong, mut known) = (BTreeMap::new(), BTreeMap::new(), 0);
        for (line, theirs) in &expected {
            let mnemonic = line.split('\t').next().unwrap();
            match self.ours(FileType::Assembly, format!("{syntax}{line}").as_bytes()) {
                Ok(listing) => match &encodings(&listing)[..] {
                    [(_, ours)] if ours == theirs => known += 1,
                    ours => {
                        _ = wrong.insert(
                            mnemonic,
                            format!("{line}: {:?}, not {theirs}", ours.first().map(|each| &each.1)),
                        )
                    }
                },
                Err(_) => _ = missing.insert(mnemonic, line),
            }
        }
        missing.values().for_each(|line| println!("missing: {line}"));
        wrong.values().for_each(|difference| println!("wrong: {difference}"));
        println!("{}: {known} of {} instructions are known", self.triple, expected.len());
        assert!(wrong.is_empty() && known > 1000 && 100 * known >= self.known * expected.len());
    }

    /// The contents of the sections, the relocations in code, the symbols and the unwind tables.
    fn agrees_on_file(&self, name: &str) {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/assembler");
        let text = ["directives.s", name]
            .map(|name| std::fs::read(directory.join(name)).unwrap())
            .concat();
        let objects =
            [self.ours(FileType::Object, &text).unwrap(), self.theirs(&["-filetype=obj"], &text)];
        let [ours, theirs] = objects.map(|object| {
            let dump =
                |flags: &str| run(Command::new("llvm-objdump-22").args(flags.split(' ')), &object);
            let mut listing = dump("-drz -j.text -");
            listing.extend(dump("-rs -j.data -j.rodata -j.other -j.ARM.extab -j.ARM.exidx -"));
            listing.extend(run(Command::new("llvm-nm-22").args(["-S", "-"]), &object));
            let frames = run(Command::new("llvm-dwarfdump-22").args(["--eh-frame", "-"]), &object);
            let (listing, frames) =
                (String::from_utf8(listing).unwrap(), String::from_utf8(frames).unwrap());
            // Labels have names of either's choice, and sections are in its order.
            let lines = listing.lines().filter(|line| {
                !line.ends_with(">:") && !line.contains(" .L") && !line.contains(" $")
            });
            // Which instructions the disassembler spells out depends on the object's attributes.
            let lines = lines.filter_map(|line| match line.starts_with(' ') {
                true => line.split('\t').next(),
                false => line.split(".L").next(),
            });
            let rows = frames
                .lines()
                .filter(|line| line.contains("CFA="))
                .filter_map(|line| line.split_once(':'));
            let mut lines: Vec<String> = lines
                .chain(rows.map(|row| row.1))
                .filter(|line| !line.is_empty())
                .map(String::from)
                .collect();
            lines.sort();
            lines
        });
        let only = |one: &[String], other: &[String]| {
            one.iter().filter(|line| !other.contains(line)).cloned().collect::<Vec<_>>().join("\n")
        };
        assert!(
            ours == theirs && ours.len() > 50,
            "ours:\n{}\ntheirs:\n{}",
            only(&ours, &theirs),
            only(&theirs, &ours)
        );
    }
}

#[test]
fn random_instructions_of_x86() {
    X86.agrees_on_random_instructions("");
}

#[test]
fn random_instructions_in_intel_syntax() {
    X86.agrees_on_random_instructions(".intel_syntax noprefix\n");
}

#[test]
fn random_instructions_of_aarch64() {
    AARCH64.agrees_on_random_instructions("");
}

#[test]
fn random_instructions_of_riscv() {
    RISCV.agrees_on_random_instructions("");
}

#[test]
fn random_instructions_of_arm() {
    ARM.agrees_on_random_instructions("");
}

#[test]
fn files_give_the_same_objects() {
    for (target, name) in
        [(X86, "x86.s"), (AARCH64, "aarch64.s"), (RISCV, "riscv.s"), (ARM, "arm.s")]
    {
        target.agrees_on_file(name);
    }
}

#[test]
fn mistakes_are_reported_where_they_are() {
    for (target, text, line, column, message) in [
        (X86, "nop\n  frobnicate %rax", 2, 3, "unknown instruction 'frobnicate'"),
        (X86, "addl %eax, %rbx", 1, 12, "invalid operands for 'addl'"),
        (X86, "inc (%rax)", 1, 1, "invalid operands for 'inc', or no size"),
        (X86, "movb %ah, %sil", 1, 11, "invalid operands for 'movb'"),
        (X86, ".byte 1, 256", 1, 10, "the value is out of range"),
        (X86, ".long 1 / 0", 1, 9, "division by zero"),
        (X86, "a:\na:", 2, 1, "'a' is already defined"),
        (X86, "jmp 1f", 1, 1, "the label '1' is not defined"),
        (X86, ".macro m\nm\n.endm\nnop; m", 4, 6, "macros and repetitions do not end"),
        (X86, ".incbin \"src\"", 1, 9, "cannot read src: not a regular file"),
        (X86, ".if 1\nnop", 2, 1, "an .if has no .endif"),
        (X86, ".data\n.long a - b", 2, 1, "no relocation can express this value"),
        (X86, ".long \"a\\0\"", 1, 7, "a name cannot have a zero byte"),
        (X86, "a: jmp b\n.org a + 3", 2, 1, "the size is negative"),
        (X86, "1: .skip 2f - 1b + 1\n2:", 1, 1, "the size depends on itself"),
        (X86, ".exitm", 1, 1, ".exitm is outside any macro"),
        (AARCH64, "orr x0, sp, x1", 1, 13, "invalid operands for 'orr'"),
        (AARCH64, "ldr x0, [x1, 32769]", 1, 14, "invalid operands for 'ldr'"),
        (AARCH64, "ld2 {v0.4s, v2.4s}, [x0]", 1, 13, "invalid operands for 'ld2'"),
        (AARCH64, ".cfi_startproc\n.cfi_offset w19, -4", 2, 1, "the offset is no multiple of 8"),
        (AARCH64, "ldr q0, =1", 1, 9, "invalid operands for 'ldr'"),
        (AARCH64, "bfi w0, w1, 20, 15", 1, 5, "invalid operands for 'bfi'"),
        (AARCH64, "ubfx w0, w1, 8, 0", 1, 6, "invalid operands for 'ubfx'"),
        (AARCH64, "dupm z0.b, 0x101", 1, 9, "invalid operands for 'dupm'"),
        (AARCH64, ".inst 1 << 32", 1, 7, "the value is out of range"),
        (AARCH64, "movz x0, :abs_g0:0x12345", 1, 1, "the value 74565 does not fit its field"),
        (AARCH64, "movz w0, :abs_g2:far", 1, 6, "invalid operands for 'movz'"),
        (RISCV, "addi a0, a0, 2048", 1, 14, "invalid operands for 'addi'"),
        (RISCV, "j 1f\n.zero 1 << 20\n1:", 1, 1, "the branch cannot reach its target"),
        (ARM, "ldr r0, 1f\n.zero 5000\n1:", 1, 1, "the value 4996 does not fit its field"),
        (ARM, "aé r0", 1, 1, "unknown instruction 'a'"),
        (
            ARM,
            "ldr r0, 1f\n.subsection 1\n.zero 5000\n1:",
            1,
            1,
            "the value 4996 does not fit its field",
        ),
        (ARM, "usat r0, 8, r1, asr 0", 1, 21, "invalid operands for 'usat'"),
        (ARM, "ubfx r0, r1, 17, 16", 1, 6, "invalid operands for 'ubfx'"),
        (ARM, ".thumb", 1, 1, "Thumb code is not supported"),
    ] {
        let error = target.ours(FileType::Object, text.as_bytes()).expect_err(text);
        let Some(&Position::Text { line: row, column: place, .. }) = error.position() else {
            panic!("{text}: no position")
        };
        assert_eq!((error.message(), row, place), (message, line, column), "{text}");
    }
}

#[test]
fn an_error_in_inline_assembly_points_into_its_template() {
    let module = "target triple = \"x86_64-linux-gnu\"\ndefine void @f(i32 %x) {\n  \
        call void asm sideeffect \"nop\\0Aaddl $0, %rbx\", \"{ax}\"(i32 %x)\n  ret void\n}";
    let error = lanewright::compile(module.as_bytes(), &Options::default()).unwrap_err();
    let expected = "in the inline assembly of function 'f': invalid operands for 'addl'\n   \
        2 | addl %eax, %rbx\n     |            ^";
    assert_eq!(error.message(), expected);
    assert!(matches!(error.position(), Some(Position::Text { line: 3, .. })));
}

#[test]
fn compiled_code_follows_an_alias_of_an_undefined_symbol() {
    let module = "target triple = \"x86_64-linux-gnu\"\n\
        module asm \"renamed = actual; .weakref optional, absent\"\n\
        declare void @renamed()\ndeclare void @optional()\n@pointer = global ptr @optional\n\
        define void @f() {\n  call void @renamed()\n  ret void\n}";
    let mut options = Options::default();
    options.file_type = FileType::Object;
    let object = lanewright::compile(module.as_bytes(), &options).unwrap();
    let undefined = run(Command::new("llvm-nm-22").args(["-u", "-"]), &object);
    let undefined = String::from_utf8(undefined).unwrap();
    assert_eq!(undefined.split_whitespace().collect::<Vec<_>>(), ["w", "absent", "U", "actual"]);
}

#[test]
fn a_number_is_an_address_to_a_branch_of_x86() {
    let object = X86.ours(FileType::Object, b"jmp 0x1004; jne 0x2004; call 0x3004").unwrap();
    let listing = run(Command::new("llvm-objdump-22").args(["-r", "-"]), &object);
    let listing = String::from_utf8(listing).unwrap();
    assert!(["+0x1000", "+0x2000", "+0x3000"].iter().all(|it| listing.contains(it)), "{listing}");
}

/// What GNU as takes and LLVM does not, beside a way to write it that both take.
#[test]
fn other_spellings_give_the_same_code() {
    for (target, text, plain) in [
        (AARCH64, "ldr d0, =5; ldr s0, =6", "ldr d0, 1f; ldr s0, 2f; 1: .quad 5; 2: .word 6"),
        (ARM, "vldr d0, =5; nop", "vldr d0, 1f; nop; 1: .quad 5"),
        (ARM, ".globl g; g: adr r0, g; vldr d0, g", "1: adr r0, 1b; vldr d0, 1b"),
    ] {
        let ours = target.ours(FileType::Object, text.as_bytes()).expect(text);
        let [ours, theirs] = [ours, target.theirs(&["-filetype=obj"], plain.as_bytes())]
            .map(|object| run(Command::new("llvm-readelf-22").args(["-x.text", "-"]), &object));
        assert!(ours == theirs && !ours.is_empty(), "{text}");
    }
}
