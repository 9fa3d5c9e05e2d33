//! The decoded module says what its source said.

use lanewright_ir::*;
use lanewright_reader::{Options, Program, read};
use lanewright_support::{Align, ByteSize};

use crate::{FEATURES_LL, assemble, body, compile, filter, read_all};

fn global<'p>(program: &'p Program, name: &str) -> &'p Global<'p> {
    &program.module().globals[program.module().find_global(name.as_bytes()).expect(name)]
}

fn initializer<'p>(program: &'p Program, name: &str) -> Constant<'p> {
    program.module().constant(global(program, name).variable().unwrap().initializer.unwrap())
}

fn kinds(body: &Body) -> Vec<InstKind> {
    body.insts.values().iter().map(|inst| inst.kind).collect()
}

/// The strings in the metadata arguments of the first call of `intrinsic`.
fn metadata_strings(view: View, intrinsic: Intrinsic) -> Vec<String> {
    let mut calls = view.body.calls.values().iter();
    let call = calls.find(|call| view.intrinsic(call.callee) == Some(intrinsic)).unwrap();
    let strings = view.operands(call.args).iter().filter_map(|&value| match view.constant(value) {
        Some(Constant::Metadata(string)) => Some(String::from_utf8_lossy(string).into_owned()),
        _ => None,
    });
    strings.collect()
}

fn check_c_program(input: &[u8]) {
    let program = &read_all(input, true).unwrap();
    let module = program.module();
    assert!(module.triple.starts_with("x86_64"));
    assert_eq!(module.int_flag("PIC Level"), Some(2));
    assert_eq!(initializer(program, "greeting"), Constant::Data(b"hi\0"));
    assert_eq!(initializer(program, "primes"), Constant::Data(&[2, 0, 3, 0, 0xfb, 0xff]));
    assert_eq!(initializer(program, "three"), Constant::Float(0x4000_c000_0000_0000_0000));
    assert_eq!(initializer(program, "wide"), Constant::WideInt(&[0, u64::MAX << 6]));
    assert!(matches!(initializer(program, "second"), Constant::Gep { .. } | Constant::Cast { .. }));

    let counter = global(program, "counter");
    assert_eq!((counter.linkage, counter.visibility), (Linkage::Weak, Visibility::Hidden));
    assert_eq!((counter.section.as_deref(), counter.align), (Some(&b"here"[..]), Align::new(64)));
    assert!(counter.dso_local && counter.thread_local == Some(TlsModel::GeneralDynamic));
    assert!(global(program, "report").is_declaration() && !global(program, "report").dso_local);

    let (attributes, attrs) =
        (&module.attributes, global(program, "by_value").function().unwrap().attrs);
    assert_eq!(attributes.string(attrs, "target-cpu"), Some("x86-64"));
    assert!(attributes.flags(attrs).contains(FunctionFlags::NO_UNWIND | FunctionFlags::UW_TABLE));
    assert_eq!(attributes.ret(attrs).flags, ParamFlags::SIGN_EXT);
    assert_eq!(attributes.param(attrs, 1).flags, ParamFlags::ZERO_EXT);
    let node = attributes.param(attrs, 0);
    assert_eq!((node.flags, node.align), (ParamFlags::BY_VAL, Align::new(16)));
    assert_eq!(module.types.alloc_size(node.ty), ByteSize::of(64));
    assert_eq!(module.types.field_offset(node.ty, 2), ByteSize::of(32));

    let stack = body(program, "stack");
    assert_eq!(metadata_strings(stack.view(module), Intrinsic::ReadRegister), ["rsp"]);
    let interpret = body(program, "interpret");
    assert_eq!(module.address_taken_blocks(interpret.function).count(), 2);
    assert_eq!(interpret.blocks.values().iter().filter(|block| block.address_taken).count(), 2);

    let mixed = body(program, "mixed");
    let view = mixed.view(module);
    let cases = kinds(&mixed).into_iter().find_map(|kind| match kind {
        InstKind::Switch { cases, .. } => Some(view.edges(cases)),
        _ => None,
    });
    let cases: Vec<_> = cases.unwrap().iter().map(|case| view.signed_int(case.value)).collect();
    assert_eq!(cases, [Some(-1), Some(7), Some(9)]);
    assert!(mixed.calls.values().iter().any(|call| matches!(view.constant(call.callee),
        Some(Constant::InlineAsm(asm)) if asm.constraints.starts_with(b"=r,0,~{memory}"))));
}

#[test]
fn c_from_every_release() {
    for version in [14, 15, 16, 19, 22] {
        for flags in [&["-O0"][..], &["-O2", "-g"]] {
            println!("clang-{version} {flags:?}");
            check_c_program(&compile(version, flags));
        }
    }
}

#[test]
fn a_wrapper_header_is_looked_through() {
    let bare = compile(22, &["-O0"]);
    let header = [0x0b17_c0de, 0, 20, bare.len() as u32, 0].map(u32::to_le_bytes);
    check_c_program(&[header.as_flattened(), &bare, &[0; 12]].concat());
}

#[test]
fn globals_of_every_kind() {
    let input = assemble(FEATURES_LL);
    let program = &read_all(&input, true).unwrap();
    let module = program.module();
    assert_eq!(module.asm, b".globl marker\n");
    assert_eq!(module.string_flag("target-abi"), Some("ilp32"));
    assert_eq!(module.types.alloc_size(TypeId::PTR), ByteSize::of(4));

    let unnamed = &module.globals[GlobalId(0)];
    assert!(unnamed.name.is_empty() && unnamed.dso_local && unnamed.variable().unwrap().constant);
    assert_eq!(unnamed.unnamed_addr, UnnamedAddr::Global);
    assert_eq!(module.types.alloc_size(unnamed.value_type), ByteSize::of(5));
    let slot = global(program, "slot");
    assert_eq!(
        (slot.linkage, slot.thread_local),
        (Linkage::LinkOnceOdr, Some(TlsModel::InitialExec))
    );
    let comdat = &module.comdats[slot.comdat.unwrap()];
    assert_eq!((&*comdat.name, comdat.kind), (&b"group"[..], ComdatKind::NoDeduplicate));
    assert!(matches!(initializer(program, "inside"), Constant::Gep { indices: [_, _], .. }));
    assert_eq!(initializer(program, "quad"), Constant::Float(0x4000_8000 << 96 | 1));
    assert_eq!(global(program, "quad").variable().unwrap().code_model, Some("large"));
    assert!(!global(program, "maybe").dso_local);
    assert_eq!(global(program, "other").visibility, Visibility::Protected);
    assert!(matches!(global(program, "chosen").kind, GlobalKind::IFunc { .. }));
    let prefix = global(program, "resolve").function().unwrap().prefix.unwrap();
    assert_eq!(module.constant(prefix), Constant::Int(7));
    assert!(body(program, "labelled").blocks[BlockId(1)].address_taken);

    let function = global(program, "unwinding").function().unwrap();
    let attrs = module.attributes.function(function.attrs);
    assert!(function.conv == CallingConv::Fast && function.personality.is_some());
    assert_eq!((attrs.flags, attrs.align_stack), (FunctionFlags::COLD, Align::new(32)));
    assert_eq!(attrs.vscale_range, Some((2, 16)));
}

#[test]
fn instructions_keep_their_modifiers() {
    use InstKind::*;
    let input = assemble(FEATURES_LL);
    let program = &read_all(&input, true).unwrap();

    let flags = body(program, "flags");
    let found: Vec<_> =
        flags.insts.values().iter().map(|inst| (inst.kind.name(), inst.flags)).collect();
    let expected = [
        ("add", InstFlags::NUW),
        ("ashr", InstFlags::EXACT),
        ("or", InstFlags::DISJOINT),
        ("trunc", InstFlags::NSW),
        ("zext", InstFlags::NON_NEGATIVE),
        ("icmp", InstFlags::SAME_SIGN),
        ("frem", InstFlags::REASSOC | InstFlags::NO_INFS),
        ("getelementptr", InstFlags::IN_BOUNDS | InstFlags::NSW),
        ("call", InstFlags::FAST),
        ("ret", InstFlags::empty()),
    ];
    assert_eq!(found, expected);
    assert_eq!(flags.calls[CallId(0)].tail, TailKind::Tail);

    let [
        CmpXchg { access, failure, weak, .. },
        AtomicRmw { op, .. },
        Store { access: store, .. },
        Fence { ordering, .. },
        _,
    ] = kinds(&body(program, "atomics"))[..]
    else {
        panic!("wrong instructions")
    };
    let (align, scope) = (Align::covering(8), SyncScope::SingleThread);
    assert_eq!(access, Access { align, volatile: true, ordering: AtomicOrdering::AcqRel, scope });
    assert_eq!((failure, weak, op), (AtomicOrdering::Monotonic, true, RmwOp::UMin));
    assert_eq!((store.ordering, ordering), (AtomicOrdering::SeqCst, AtomicOrdering::Acquire));

    let unwinding = body(program, "unwinding");
    let [Invoke { normal, unwind, .. }, LandingPad { cleanup, clauses }, ..] =
        kinds(&unwinding)[..]
    else {
        panic!("wrong instructions")
    };
    assert_eq!((normal, unwind, cleanup, clauses.len), (BlockId(2), BlockId(1), true, 2));
    assert_eq!(unwinding.bundles[0].tag, BundleTag::Kcfi);
}

#[test]
fn vectors_and_their_constants() {
    let input = assemble(FEATURES_LL);
    let program = &read_all(&input, true).unwrap();
    let body = body(program, "vectors");
    let view = body.view(program.module());
    let [
        InstKind::Binary { rhs, .. },
        InstKind::ShuffleVector { mask, .. },
        _,
        _,
        InstKind::Alloca { ty, .. },
        ..,
    ] = kinds(&body)[..]
    else {
        panic!("wrong instructions")
    };
    assert!(
        matches!(view.constant(rhs), Some(Constant::Splat(three)) if view.int(three) == Some(3))
    );
    assert_eq!([0, 1, 2].map(|lane| view.lane(mask, lane)), [Some(7), None, Some(0)]);
    assert_eq!(
        body.types.display(body.result_type(&body.insts[InstId(2)])).to_string(),
        "<4 x ptr>"
    );
    assert_eq!(body.types.alloc_size(ty), ByteSize::scaled(32, true));
    let strings = metadata_strings(view, Intrinsic::Constrained(ConstrainedOp::FAdd));
    assert_eq!(strings, ["round.upward", "fpexcept.strict"]);
}

#[test]
fn a_vector_written_as_one_number_is_a_splat() {
    let text = "@g = global <4 x i16> splat (i16 -2)";
    let input = filter("llvm-as-22", &["-use-constant-int-for-fixed-length-splat"], text);
    let program = &read_all(&input, true).unwrap();
    let Constant::Splat(scalar) = initializer(program, "g") else { panic!("not a splat") };
    assert_eq!(program.module().constant(scalar), Constant::Int(0xfffe));
}

#[test]
fn definitions_are_ordered_before_uses_without_the_verifier() {
    let input = assemble(FEATURES_LL);
    let program = read_all(&input, false).unwrap();
    assert_eq!(body(&program, "backwards").order(), [0, 3, 1].map(BlockId));
}

#[test]
fn the_caller_supplies_a_missing_data_layout() {
    let input = filter("llvm-as-14", &[], "target triple = \"tiny\"");
    let default_data_layout = &|triple: &str| if triple == "tiny" { "p:16:16" } else { "" }.into();
    let program = read(&input, Options { verify: true, default_data_layout }).unwrap();
    assert_eq!(program.module().types.alloc_size(TypeId::PTR), ByteSize::of(2));
}

#[test]
fn typed_pointers_may_name_a_struct_before_it_is_defined() {
    let text = "%s = type { i8, [2 x %s]*, void (%s)* }\n@g = external global %s";
    let input = filter("llvm-as-14", &[], text);
    let program = &read_all(&input, true).unwrap();
    let ty = program.module().types.display(global(program, "g").value_type);
    assert_eq!(ty.to_string(), "{ i8, ptr, ptr }");
}
