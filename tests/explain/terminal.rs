//! The summary, and the mistakes that the command refuses.

use crate::{Scratch, X86};

#[test]
fn a_module_is_listed_by_spills_and_one_function_is_described() {
    let scratch = Scratch::with_c();
    let [list, _] = scratch.run("lanewright explain kernels.bc");
    assert!(list.find("polynomial").unwrap() < list.find("choose").unwrap(), "{list}");
    assert!(list.lines().count() < 10 && !list.contains("pbqp"), "{list}");
    let [one, _] = scratch.run("lanewright explain kernels.bc -function=polynomial");
    assert!(one.contains("of them in loops") && one.contains("(xmm0–xmm15) has 16"), "{one}");
    assert!(
        one.contains("greedy (used)") && one.contains("pbqp") && !one.contains("choose"),
        "{one}"
    );
    let [sole, _] = scratch.run("lanewright explain brighten.ll");
    assert!(sole.contains("G_SDIV on <3 x i32> was scalarized: the target has no"), "{sole}");
}

#[test]
fn names_cannot_drive_the_terminal() {
    let [list, _] = Scratch::new().run(&format!("lanewright explain hostile.ll {X86}"));
    assert!(list.contains("\\u{1b}[31mred") && !list.contains('\x1b'), "{list}");
}

#[test]
fn mistakes_are_refused_and_write_nothing() {
    let scratch = Scratch::new();
    std::fs::write(scratch.path("refused.ll"), "define void @f() safestack { ret void }").unwrap();
    for (arguments, expected) in [
        ("explain types.ll -function=foldd", "did you mean 'folded'?"),
        ("explain types.ll -stop-after=regalloc", "whole pipeline"),
        ("explain types.ll -filetype=obj", "whole pipeline"),
        ("explain types.ll -stats", "-stats"),
        ("explain kernels.c", "kernels.c"),
        ("explain refused.ll", "in function 'f'"),
        ("types.ll -function=folded", "lanewright explain"),
    ] {
        let output = scratch.output(&format!("lanewright {arguments} {X86} -o page.html"));
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && error.contains(expected),
            "{arguments}: {error}"
        );
        assert!(!scratch.path("page.html").exists());
    }
}
