//! The command as `llc`, and what it says about itself.

use crate::shell::Shell;

#[test]
fn as_llc_it_has_llcs_defaults() {
    let shell = Shell::in_copy_of("files");
    shell.write("in.ll", "@v = external global i32\ndefine ptr @f() {\n  ret ptr @v\n}\n");
    shell.run("llc in.ll -o out.o; lanewright in.ll -relocation-model=static; cmp out.o in.s");
    shell.run("ln -s $(which llc) llc-22; ./llc-22 < in.ll > out.s; grep -q retq out.s");
    shell.run(
        "llc in.ll -relocation-model=pic -filetype=obj; lanewright in.ll -o own.o; cmp in.o own.o",
    );
}

#[test]
fn ghc_takes_it_for_llc() {
    let shell = Shell::in_copy_of("files");
    for level in ["-O0", "-O2"] {
        // GHC warns that the version is newer than it knows.
        let ghc = "ghc -fllvm -pgmlo opt-14 -pgmlc lanewright -fforce-recomp";
        shell.run(&format!("{ghc} {level} Primes.hs -o primes 2>&1"));
        assert_eq!(shell.run("./primes"), "(7919,3682913,12.5)\n");
    }
}

#[test]
fn the_help_fits_a_screen_and_the_manual_has_every_flag() {
    let shell = Shell::in_copy_of("files");
    let help = shell.run("lanewright -help");
    assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    let manual = shell.run("lanewright -manual | groff -man -ww -Tascii -P-cbou");
    let everything = shell.run("lanewright -help-hidden");
    let flags = everything.lines().filter(|line| line.starts_with("  -"));
    let names: Vec<_> =
        flags.filter_map(|line| line.trim().split(['=', ' ', '0', 'N']).next()).collect();
    assert!(names.contains(&"-stop-after") && !help.contains("-stop-after"));
    for name in names {
        assert!(manual.contains(name), "the manual page lacks {name}");
    }
}
