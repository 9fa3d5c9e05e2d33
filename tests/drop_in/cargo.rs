//! `lanewright cargo` on a workspace with a library, a procedural macro and a build script.

use crate::shell::Shell;

const PRINTED: &str = "built 42 499500 caught\n";

/// The manifests have another name in the repository, where they would count as packages.
fn workspace() -> Shell {
    let shell = Shell::in_copy_of("crate");
    shell.run("for d in . kernel macros; do mv $d/manifest.toml $d/Cargo.toml; done; mkdir .cargo");
    shell.write(".cargo/config.toml", "[target.'cfg(all())']\nlinker = './no-bitcode.sh'\n");
    shell
}

#[test]
fn a_debug_build_runs_and_recompiles_only_what_changed() {
    let shell = workspace();
    assert_eq!(shell.run("lanewright cargo run -q"), PRINTED);
    shell.run("test -x target/lanewright/debug/app; test ! -e target/debug; test -s linked");
    assert!(!shell.run("lanewright cargo build 2>&1").contains("Compiling"));

    let objects = || shell.run("ls -i target/lanewright/debug/incremental/lanewright/app-*/linked");
    let before = objects();
    let rebuilt = shell.run("sed -i s/caught/held/ src/unwinding.rs; lanewright cargo run 2>&1");
    assert!(rebuilt.ends_with("held\n") && rebuilt.matches("Compiling").count() == 1, "{rebuilt}");
    let after = objects();
    let new = after.lines().filter(|object| !before.contains(object)).count();
    // The module, and the generic code that it instantiates, of some two dozen units.
    assert!(
        (1..=2).contains(&new) && after.lines().count() == before.lines().count(),
        "{before}\n{after}"
    );

    let tested = shell.run("rm linked; lanewright cargo test -q -p kernel");
    assert_eq!(tested.matches("ok. 1 passed").count(), 2, "{tested}");
    assert_eq!(shell.run("wc -l < linked"), "2\n", "the documentation's test is ours too");
    shell.write("src/unwinding.rs", "nonsense");
    shell.fails("lanewright cargo build", "could not compile `app`");
    shell.run("touch target/other; lanewright cargo clean -q");
    assert_eq!(shell.run("ls target"), "other\n");
    shell.assert_no_litter();
}

#[test]
fn a_release_build_is_vectorised_with_and_without_lto() {
    let shell = workspace();
    for lto in ["false", "thin"] {
        let cargo = format!("CARGO_PROFILE_RELEASE_LTO={lto} lanewright cargo");
        assert_eq!(shell.run(&format!("{cargo} run -q --release --target-dir out")), PRINTED);
        shell.prints("objdump --disassemble=add_up out/lanewright/release/app", "paddd");
    }
}

#[test]
fn a_static_library_links_with_c() {
    let shell = workspace();
    shell.run("lanewright cargo rustc -q --manifest-path kernel/Cargo.toml --crate-type staticlib");
    shell.write("user.c", "unsigned add_up(unsigned *, long); int main() { unsigned v[] = {2, 3}; return add_up(v, 2) - 5; }");
    shell.run("./no-bitcode.sh user.c target/lanewright/debug/libkernel.a; ./a.out");
}

#[test]
fn a_newer_back_end_rebuilds() {
    let shell = workspace();
    let build = "./lanewright cargo build -p kernel 2>&1";
    shell.prints(&format!("cp -L $(which lanewright) .; {build}"), "Compiling kernel");
    assert!(!shell.run(build).contains("Compiling"));
    shell.prints(&format!("touch lanewright; {build}"), "Compiling kernel");
}
