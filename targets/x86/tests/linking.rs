//! Objects and assembly text must link with both linkers in every model, and behave the same.

mod harness;

use harness::{Builder, emit, run};
use lanewright_emit::{FileType, Options, lower_module, merge};
use lanewright_mir::opcode::*;
use lanewright_mir::{
    BlockId, CodeModel, Function, Global, GlobalId, GlobalKind, Modifier, Module, Operand, PhysReg,
    RelocationModel, SymbolTarget,
};
use lanewright_support::{Align, Span};
use lanewright_x86::inst::*;
use lanewright_x86::reg::*;
use lanewright_x86::{X86, modifier};

fn bitcode(text: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("module.ll"), text).unwrap();
    run(directory.path(), "llvm-as-22 module.ll");
    std::fs::read(directory.path().join("module.bc")).unwrap()
}

fn find(module: &Module, name: &str) -> GlobalId {
    module.globals.iter().find(|(_, global)| *global.name == *name.as_bytes()).unwrap().0
}

fn load(register: PhysReg, base: PhysReg, displacement: Operand) -> [Operand; 5] {
    [register.into(), base.into(), Operand::NONE, Operand::imm(1), displacement]
}

/// Returns 100 or 200 through a jump table.
fn choose(global: GlobalId) -> Function {
    let mut f = Builder::new(global, 3);
    let table = f.0.jump_tables.push(Span::push(&mut f.0.jump_targets, [BlockId(1), BlockId(2)]));
    let table = f.symbol(SymbolTarget::JumpTable(table), Modifier::NONE, 0);
    f.add(0, LEA64RM, &load(RCX, RIP, table));
    f.add(0, MOV32RR, &[EDI.into(), EDI.into()]);
    f.add(0, MOVSX64RM32, &[RAX.into(), RCX.into(), RDI.into(), Operand::imm(4), Operand::imm(0)]);
    f.add(0, ADD64RR, &[RAX.into(), RAX.into(), RCX.into()]);
    f.add(0, JMP64R, &[RAX.into()]);
    for block in [1, 2] {
        f.0.block_mut(BlockId(block)).label = Some(block);
        f.add(block, MOV32RI, &[EAX.into(), Operand::imm(100 * block as i32)]);
        f.add(block, RET, &[]);
    }
    f.0
}

fn resolver(module: &Module) -> Function {
    let mut f = Builder::new(find(module, "resolver"), 1);
    let choose = f.symbol(SymbolTarget::Global(find(module, "choose")), Modifier::NONE, 0);
    f.add(0, LEA64RM, &load(RAX, RIP, choose));
    f.add(0, RET, &[]);
    f.0
}

/// Adds up values that are each reached in another way.
fn sum(module: &Module) -> Function {
    let mut f = Builder::new(find(module, "sum"), 1);
    let symbol = |f: &mut Builder, name, modifier, offset| {
        f.symbol(SymbolTarget::Global(find(module, name)), modifier, offset)
    };
    let add = |f: &mut Builder, base, displacement| {
        f.add(0, ADD32RM, &[&[EBX.into()][..], &load(EBX, base, displacement)].concat());
    };
    f.add(0, PUSH64R, &[RBX.into()]);
    f.add(0, MOV32R0, &[EBX.into()]);
    let counter = symbol(&mut f, "counter", Modifier::NONE, 0);
    f.add(0, TLSGD_CALL, &[counter]);
    add(&mut f, RAX, Operand::imm(0));
    let own = symbol(&mut f, "own", modifier::DTPOFF, 4);
    f.add(0, TLSLD_CALL, &[own]);
    add(&mut f, RAX, own);
    let near = symbol(&mut f, "near", Modifier::NONE, 0);
    add(&mut f, RIP, near);
    let exact = symbol(&mut f, "exact", modifier::GOTPCREL, 0);
    f.add(0, MOV64RM, &load(RAX, RIP, exact));
    add(&mut f, RAX, Operand::imm(0));
    let odd = symbol(&mut f, "$odd, (name)", Modifier::NONE, 0);
    f.add(0, LEA64RM, &load(RAX, RIP, odd));
    for _ in 0..2 {
        let constant = f.0.constant_data(&1000u32.to_le_bytes(), Align::covering(4));
        let constant = f.symbol(constant, Modifier::NONE, 0);
        add(&mut f, RIP, constant);
    }
    f.add(0, MOV32RR, &[EAX.into(), EBX.into()]);
    f.add(0, POP64R, &[RBX.into()]);
    f.add(0, RET, &[]);
    f.0
}

/// Calls its argument from a block that lies after the epilogue.
fn framed(module: &Module) -> Function {
    let mut f = Builder::new(find(module, "framed"), 3);
    f.add(0, PUSH64R, &[RBP.into()]);
    f.add(0, CFI_DEF_CFA, &[RSP.into(), Operand::imm(16)]);
    f.add(0, CFI_OFFSET, &[RBP.into(), Operand::imm(-16)]);
    f.add(0, MOV64RR, &[RBP.into(), RSP.into()]);
    f.add(0, CFI_DEF_CFA, &[RBP.into(), Operand::imm(16)]);
    f.add(0, SUB64RI, &[RSP.into(), RSP.into(), Operand::imm(64)]);
    f.add(0, JMP, &[BlockId(2).into()]);
    (0..300).for_each(|_| f.add(1, NOP, &[]));
    f.add(1, CFI_REMEMBER_STATE, &[]);
    f.add(1, LEAVE, &[]);
    f.add(1, CFI_DEF_CFA, &[RSP.into(), Operand::imm(8)]);
    f.add(1, RET, &[]);
    f.add(1, CFI_RESTORE_STATE, &[]);
    f.add(2, CALL64R, &[RDI.into()]);
    f.add(2, JMP, &[BlockId(1).into()]);
    f.0
}

fn links_and_runs(model: RelocationModel, link: &str) {
    let input = bitcode(include_str!("linking/module.ll"));
    let program = lanewright_reader::read(&input, Default::default()).unwrap();
    let module = lower_module(program.module(), model, CodeModel::Small).unwrap();
    let functions = [
        choose(find(&module, "choose")),
        choose(find(&module, "choose_shared")),
        resolver(&module),
        sum(&module),
        framed(&module),
        Builder::new(find(&module, "empty"), 1).0,
    ];
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    let shared = model == RelocationModel::Pic;
    std::fs::write(path.join("main.c"), include_bytes!("linking/main.c")).unwrap();
    run(path, &format!("clang-22 -c -fPIC main.c {}", if shared { "-DSHARED" } else { "" }));
    for separate in [false, true] {
        for (file_type, name) in [(FileType::Object, "direct.o"), (FileType::Assembly, "text.s")] {
            let options =
                Options { file_type, function_sections: separate, data_sections: separate };
            let output = emit(&module, &functions, options, 1);
            assert!(output == emit(&module, &functions, options, 4), "workers show in {name}");
            std::fs::write(path.join(name), output).unwrap();
        }
        run(path, "as text.s -o gnu.o");
        run(path, "llvm-mc-22 -triple=x86_64 -filetype=obj text.s -o llvm.o");
        for object in ["direct.o", "gnu.o", "llvm.o"] {
            for linker in ["-fuse-ld=bfd", "--ld-path=ld.lld-22"] {
                let cc = format!("clang-22 {linker} -Wl,--gc-sections");
                if shared {
                    run(path, &format!("{cc} {link} {object} -o module.so"));
                    run(path, &format!("{cc} main.o ./module.so -o program"));
                } else {
                    run(path, &format!("{cc} {link} main.o {object} -o program"));
                }
                assert_eq!(run(path, &path.join("program").to_string_lossy()), "ok\n");
            }
        }
    }
}

#[test]
fn a_static_executable_runs() {
    links_and_runs(RelocationModel::Static, "-static");
}

#[test]
fn a_position_independent_executable_runs() {
    links_and_runs(RelocationModel::Pie, "-pie");
}

#[test]
fn a_shared_library_runs() {
    links_and_runs(RelocationModel::Pic, "-shared");
}

#[test]
fn section_numbers_go_beyond_sixteen_bits() {
    let function = |number| Global {
        name: format!("f{number}").into_bytes().into(),
        kind: GlobalKind::Function,
        ..Global::default()
    };
    let module = Module { globals: (0..66_000).map(function).collect(), ..Module::default() };
    let body = |global: GlobalId| {
        let mut f = Builder::new(global, 1);
        f.add(0, MOV32RI, &[EAX.into(), Operand::imm(global.0 as i32)]);
        f.add(0, RET, &[]);
        f.0
    };
    let functions: Vec<_> = module.globals.ids().map(body).collect();
    let options = Options { function_sections: true, ..Options::default() };
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    std::fs::write(path.join("many.o"), emit(&module, &functions, options, 2)).unwrap();
    let main = "int f65999(void); int main(void) { return f65999() != 65999; }";
    std::fs::write(path.join("main.c"), main).unwrap();
    run(path, "clang-22 --ld-path=ld.lld-22 main.c many.o -o program");
    run(path, &path.join("program").to_string_lossy());
}

#[test]
fn what_no_relocation_can_hold_is_refused_by_name() {
    let difference = "i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64))";
    for definition in [
        &format!("global {difference}"),
        "global i64 xor (i64 ptrtoint (ptr @a to i64), i64 1)",
        "global i24 ptrtoint (ptr @a to i24)",
        "global i32 1, section \".bss\"",
    ] {
        let input = bitcode(&format!(
            "@a = external global i8\n@b = external global i8\n@bad = {definition}"
        ));
        let program = lanewright_reader::read(&input, Default::default()).unwrap();
        let error = lower_module(program.module(), RelocationModel::Pic, CodeModel::Small)
            .and_then(|module| merge(&X86, &module, &Options::default(), &[]))
            .unwrap_err();
        assert!(error.to_string().ends_with("@bad"), "{error}");
    }
}
