//! Text gives the same module as the bitcode that LLVM makes of it.

use crate::{
    FEATURES_LL, HANDWRITTEN_LL, TYPED_POINTERS_LL, assert_agrees_with, assert_same, compile,
    filter,
};

#[test]
fn the_cases_of_the_whole_compiler() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some("ll".as_ref())).collect();
    assert!(!paths.is_empty());
    for path in paths {
        println!("{}", path.display());
        assert_agrees_with("llvm-as-22", std::fs::read(path).unwrap());
    }
}

#[test]
fn each_release_of_clang() {
    for version in [14, 15, 16, 19, 22] {
        for flags in [["-O0", "-g0"], ["-O0", "-g"], ["-O2", "-g"]] {
            println!("clang-{version} {flags:?}");
            let [text, bitcode] =
                ["-S", "-c"].map(|kind| compile(version, &[kind, flags[0], flags[1]]));
            assert_same(text, bitcode);
        }
    }
}

#[test]
fn what_c_does_not_produce() {
    assert_agrees_with("llvm-as-22", FEATURES_LL);
}

#[test]
fn what_people_write() {
    assert_agrees_with("llvm-as-22", HANDWRITTEN_LL);
}

#[test]
fn typed_pointers_and_their_constant_expressions() {
    assert_agrees_with("llvm-as-14", TYPED_POINTERS_LL);
}

#[test]
fn a_summary_for_link_time_optimisation() {
    let bitcode = compile(22, &["-c", "-O2", "-flto=thin"]);
    let text = filter("llvm-dis-22", &[], &bitcode);
    assert!(String::from_utf8_lossy(&text).contains("^0 = module"));
    assert_same(text, bitcode);
}
