//! Counts the instructions in the loops of x86 assembly text, by one rule for any compiler.
//!
//! What a register allocator decides is left out: moves to and from the frame, copies between
//! registers, and constants that are loaded or made from nothing.

use std::collections::HashMap;

#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Count {
    /// Those with an operand in a vector or mask register.
    pub vector: usize,
    /// Scalar ones too, so that leaving the vector unit does not look like a gain.
    pub all: usize,
}

struct Instruction<'a> {
    mnemonic: &'a str,
    operands: &'a str,
}

pub fn in_loops(assembly: &str) -> Count {
    let (mut code, mut labels) = (Vec::new(), HashMap::new());
    for line in assembly.lines().map(|line| line.split('#').next().unwrap_or_default().trim()) {
        if let Some(label) = line.strip_suffix(':') {
            labels.insert(label, code.len());
        } else if !line.is_empty() && !line.starts_with('.') {
            let (mnemonic, operands) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            code.push(Instruction { mnemonic, operands: operands.trim() });
        }
    }
    let successors = |index: usize| {
        let Instruction { mnemonic, operands } = code[index];
        let falls = !["jmp", "ret", "ud2"].iter().any(|end| mnemonic.starts_with(end));
        let target = labels.get(operands).copied().filter(|_| mnemonic.starts_with('j'));
        falls.then_some(index + 1).into_iter().chain(target).filter(|&next| next < code.len())
    };
    let reaches_itself = |&start: &usize| {
        let (mut seen, mut pending) = (vec![false; code.len()], vec![start]);
        while let Some(index) = pending.pop() {
            pending.extend(
                successors(index).filter(|&next| !std::mem::replace(&mut seen[next], true)),
            );
        }
        seen[start]
    };

    let has_frame_pointer = code.iter().any(|it| it.operands == "%rsp, %rbp");
    let mut count = Count::default();
    for instruction in (0..code.len()).filter(reaches_itself).map(|index| &code[index]) {
        if !instruction.is_overhead(has_frame_pointer) {
            let names = |bank: &&str| instruction.operands.contains(bank);
            count.vector += usize::from(["%xmm", "%ymm", "%zmm", "%k"].iter().any(names));
            count.all += 1;
        }
    }
    count
}

/// For RISC-V text: the `vsetvli` and `vsetivli` instructions, and all instructions, in or out of loops.
pub fn settings(assembly: &str) -> Count {
    let code = assembly
        .lines()
        .filter_map(|line| line.strip_prefix('\t'))
        .filter(|line| !line.starts_with(['.', '#']));
    Count {
        vector: code.clone().filter(|line| line.starts_with("vset")).count(),
        all: code.count(),
    }
}

impl Instruction<'_> {
    fn is_overhead(&self, has_frame_pointer: bool) -> bool {
        let Self { operands, .. } = *self;
        let name = self.mnemonic.trim_start_matches('v');
        let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        if operands.contains("{%k") {
            return false;
        }
        let is_whole_move = is_any(&["movap", "movup", "movdq", "kmov"]);
        let is_move = is_whole_move
            || matches!(name, "movb" | "movw" | "movl" | "movq" | "movd" | "movss" | "movsd");
        if operands.contains("(%rip)") {
            return is_move
                || is_any(&["broadcast", "pbroadcast", "movddup", "pmovsx", "pmovzx", "lea"]);
        }
        if operands.contains('(') {
            return is_move
                && (operands.contains("(%rsp)")
                    || (has_frame_pointer && operands.contains("(%rbp)")));
        }
        match operands.split(", ").collect::<Vec<_>>()[..] {
            ["$255", ..] if is_any(&["pternlog"]) => true,
            [a, b, ..] if a == b && is_any(&["pxor", "xor", "pcmpeq", "kxor", "kxnor"]) => true,
            [a, _] if a.starts_with('$') => is_move || is_any(&["movabs"]),
            [a, b] => {
                let is_vector = |register: &str| register.contains("mm");
                let is_mask = |register: &str| register.starts_with("%k");
                let is_general = !is_vector(a) && !is_vector(b);
                is_mask(a) == is_mask(b) && (is_whole_move || (is_move && is_general))
            }
            _ => false,
        }
    }
}

#[test]
fn only_the_work_inside_loops_counts() {
    let assembly = "
        paddd %xmm0, %xmm1
    .L1: # the loop
        movdqu (%rsi,%rax,4), %xmm0
        movdqa %xmm0, %xmm1
        movaps 16(%rsp), %xmm2
        movaps .LC0(%rip), %xmm3
        pxor %xmm4, %xmm4
        pxor %xmm3, %xmm1
        paddd .LC0(%rip), %xmm1
        vmovdqa32 %zmm0, %zmm1 {%k1}
        kmovw %k1, %ecx
        jmp .L3
    .L2:
        pshufd $1, %xmm1, %xmm0
        retq
    .L3:
        decq %rax
        jne .L1
        jmp .L2";
    assert_eq!(in_loops(assembly), Count { vector: 5, all: 8 });
}
