//! Symbols, protection, constructors, unwinding and errors.

use std::ffi::c_void;
use std::fs;
use std::ptr::NonNull;
use std::sync::Mutex;

use lanewright::jit::Code;
use lanewright::{Error, ErrorKind};

use crate::{bitcode, call, jit, load};

fn refusal(modules: &[&str]) -> Error {
    let modules: Vec<_> = modules.iter().map(|module| module.as_bytes()).collect();
    unsafe { jit().load_all(&modules) }.unwrap_err()
}

#[test]
fn the_resolver_comes_before_the_process() {
    extern "C" fn replacement() -> i32 {
        -5
    }
    static VARIABLE: i32 = 100;
    let jit = jit().with_resolver(|name| match name.to_bytes() {
        b"getpid" => NonNull::new(replacement as *mut c_void),
        b"far" => Some(NonNull::from(&VARIABLE).cast()),
        _ => None,
    });
    let module = b"@far = external hidden global i32
        declare dso_local i32 @getpid()
        declare i32 @abs(i32)
        define i32 @f() {
          %a = call i32 @getpid()
          %b = call i32 @abs(i32 signext %a)
          %c = load i32, ptr @far
          %d = add i32 %b, %c
          ret i32 %d
        }";
    assert_eq!(call(&unsafe { jit.load(module) }.unwrap(), "f"), 105);
}

#[test]
fn modules_link_by_the_usual_rules() {
    let first = b"@common = common global i32 0
        declare i32 @theirs()
        declare extern_weak void @absent()
        define weak i32 @choice() { ret i32 1 }
        define internal i32 @own() { ret i32 10 }
        define i32 @f() {
          store i32 1000, ptr @common
          %a = call i32 @theirs()
          %b = call i32 @choice()
          %c = call i32 @own()
          %ab = add i32 %a, %b
          %sum = add i32 %ab, %c
          %is_absent = icmp eq ptr @absent, null
          %result = select i1 %is_absent, i32 %sum, i32 -1
          ret i32 %result
        }";
    let second = b"@common = common global [4 x i32] zeroinitializer, align 16384
        define i32 @choice() { ret i32 2 }
        define internal i32 @own() { ret i32 300 }
        define i32 @theirs() {
          %a = load i32, ptr @common
          %b = call i32 @own()
          %sum = add i32 %a, %b
          ret i32 %sum
        }";
    let code = unsafe { jit().load_all(&[first, second]) }.unwrap();
    assert_eq!(call(&code, "f"), 1312);
    assert_eq!(code.address("common").unwrap().addr().get() % 16384, 0);
    assert_eq!((code.address("own"), code.address("absent")), (None, None));
}

#[test]
fn a_comdat_lies_once_between_the_bounds_of_its_section() {
    let entry = r#"$entry = comdat any
        @entry = linkonce_odr global i32 1, section "registry", comdat
        "#;
    let counter = r#"@own = global i32 2, section "registry"
        @__start_registry = external global i8
        @__stop_registry = external global i8
        define i32 @f() {
          %start = ptrtoint ptr @__start_registry to i32
          %stop = ptrtoint ptr @__stop_registry to i32
          %size = sub i32 %stop, %start
          ret i32 %size
        }"#;
    let second = [entry, counter].concat();
    let code = unsafe { jit().load_all(&[entry.as_bytes(), second.as_bytes()]) }.unwrap();
    assert_eq!(call(&code, "f"), 8);
}

#[test]
fn a_module_is_compiled_alike_whatever_came_before() {
    let used = jit();
    for entry in fs::read_dir(crate::source("cases")).unwrap() {
        let (path, host) = (entry.unwrap().path(), crate::HOST);
        let text = fs::read_to_string(&path).unwrap();
        if text.starts_with("; targets:") && text.lines().next().unwrap().contains(host) {
            let [fresh, again] =
                [&jit(), &used].map(|it| unsafe { it.load(text.as_bytes()) }.unwrap());
            // Where `main` starts depends on all the code before it.
            let offset = |code: &Code| code.address("main").unwrap().addr().get() % 4096;
            assert_eq!((call(&again, "main"), offset(&again)), (0, offset(&fresh)), "{path:?}");
        }
    }
}

#[test]
fn faults_are_errors_that_name_them() {
    let function = "define void @f() { ret void }";
    let other = if cfg!(target_arch = "x86_64") { "aarch64" } else { "x86_64" };
    let foreign = format!("target triple = \"{other}-unknown-linux-gnu\"");
    let both = "module asm \".section .both,\\22awx\\22\"\nmodule asm \".byte 0\"";
    let missing =
        "@a = external global i8\n@b = external global i8\n@p = global [2 x ptr] [ptr @a, ptr @b]";
    let plain = "@t = external global i8\n@p = global ptr @t";
    for (modules, kind, expected) in [
        (&[missing][..], ErrorKind::Link, "undefined symbols 'a', 'b'"),
        (&[function, function], ErrorKind::Link, "'f' is defined twice"),
        (&["@t = thread_local global i8 0", plain], ErrorKind::Link, "'t' is used both"),
        (&[&foreign], ErrorKind::Unsupported, other),
        (&["machine-ir 1\n"], ErrorKind::Unsupported, "not machine IR"),
        (&[both], ErrorKind::Unsupported, ".both, which is both writable and executable"),
    ] {
        let error = refusal(modules);
        assert!(error.kind() == kind && error.message().contains(expected), "{error:?}");
    }
    let error = refusal(&[function, "nonsense"]);
    assert_eq!((error.kind(), error.module()), (ErrorKind::Input, Some(1)));
    assert_eq!(load("").address("f"), None);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_module_that_no_memory_holds_is_an_error() {
    let error = refusal(&["@huge = global [1125899906842624 x i8] zeroinitializer"]);
    assert_eq!(error.kind(), ErrorKind::System, "{error}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_large_variable_leaves_the_others_in_reach() {
    let code = load(
        r#"@large = internal global [2200000000 x i8] zeroinitializer, code_model "large"
        @small = internal global i32 0
        define i32 @f() {
          store volatile i8 1, ptr getelementptr (i8, ptr @large, i64 2199999999)
          store volatile i32 7, ptr @small
          %a = load volatile i32, ptr @small
          ret i32 %a
        }"#,
    );
    assert_eq!(call(&code, "f"), 7);
}

#[test]
fn no_page_is_writable_and_executable() {
    let code = load(
        "@variable = global i32 1
         @table = constant ptr @f
         define void @f() { ret void }",
    );
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let protection = |name| {
        let address = code.address(name).unwrap().addr().get();
        let holds = |line: &&str| {
            let mut bounds =
                line.split(['-', ' ']).map(|it| usize::from_str_radix(it, 16).unwrap());
            (bounds.next().unwrap()..bounds.next().unwrap()).contains(&address)
        };
        &maps.lines().find(holds).unwrap().split(' ').nth(1).unwrap()[..3]
    };
    assert_eq!(["f", "table", "variable"].map(protection), ["r-x", "r-x", "rw-"]);
}

#[test]
fn an_ifunc_is_resolved_before_constructors_run() {
    let code = load(
        "@chosen = ifunc i32 (), ptr @choose
         @pointer = constant ptr @chosen
         @early = global i32 0
         @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
         define internal i32 @seven() { ret i32 7 }
         define internal ptr @choose() { ret ptr @seven }
         define internal void @start() {
           %value = call i32 @chosen()
           store i32 %value, ptr @early
           ret void
         }",
    );
    let [early, pointer] = ["early", "pointer"].map(|name| code.address(name).unwrap());
    assert_eq!((call(&code, "chosen"), unsafe { early.cast::<i32>().read() }), (7, 7));
    assert_eq!(Some(unsafe { pointer.cast().read() }), code.address("chosen"));
}

#[test]
fn dropping_code_runs_its_destructors_in_order() {
    static NOTES: Mutex<String> = Mutex::new(String::new());
    extern "C" fn note(letter: i32) {
        NOTES.lock().unwrap().push(letter as u8 as char);
    }
    let jit =
        jit().with_resolver(|name| NonNull::new(note as *mut c_void).filter(|_| name == c"note"));
    let code = unsafe { jit.load(&bitcode("jit/lifetimes.cpp", "")) }.unwrap();
    let notes = || std::mem::take(&mut *NOTES.lock().unwrap());
    assert_eq!(notes(), "ABS");
    std::thread::scope(|scope| scope.spawn(|| call(&code, "use")).join().unwrap());
    assert_eq!(notes(), "Tt");
    call(&code, "use");
    let (sender, receiver) = std::sync::mpsc::channel();
    let (used, wait) = std::sync::mpsc::channel();
    let function = *unsafe { code.function::<extern "C" fn() -> i32>("use") }.unwrap();
    let survivor = std::thread::spawn(move || {
        used.send(function()).unwrap();
        receiver.recv().unwrap()
    });
    wait.recv().unwrap();
    assert_eq!(notes(), "TT");
    drop(code);
    assert_eq!(notes(), "txxxsba");
    sender.send(()).unwrap();
    survivor.join().unwrap();
    assert_eq!(notes(), "");
}

#[test]
fn a_rust_panic_unwinds_through_loaded_code() {
    extern "C-unwind" fn fail() {
        std::panic::resume_unwind(Box::new(42));
    }
    let code = load("define i32 @through(ptr %f) uwtable {\n call void %f()\n ret i32 0 }");
    type Through = extern "C-unwind" fn(extern "C-unwind" fn()) -> i32;
    let through = *unsafe { code.function::<Through>("through") }.unwrap();
    let payload = std::panic::catch_unwind(|| through(fail)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&42));
}
