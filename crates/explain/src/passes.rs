//! What each column shows, in a sentence for someone who is new to back ends.

const ABOUT: &[(&str, &str)] = &[
    ("source", "The lines that the debug information names."),
    ("LLVM IR", "The input."),
    ("machine IR", "The input."),
    ("irtranslator", "Turns LLVM IR into generic machine instructions, and lowers calls."),
    ("promote-slots", "Keeps local variables in values instead of on the stack."),
    ("combiner", "Simplifies neighbouring instructions."),
    ("shape-branches", "Gives each side of && and || its own branch, and guesses the odds."),
    ("reduce-strength", "Replaces multiplications in loops by steps."),
    ("remove-redundancy", "Computes repeated and loop-invariant values once."),
    ("sink", "Moves instructions to where they are used."),
    ("legalizer", "Rewrites the types and operations that the target does not have."),
    ("regbankselect", "Says which kind of register each value needs."),
    ("instruction-select", "Picks the target's instructions by rules."),
    ("share-constants", "Makes constants once, outside loops."),
    ("vector-configuration", "Sets the vector length and type where instructions need them."),
    ("regalloc", "Gives each value a register, or a place on the stack."),
    ("block-placement", "Orders the blocks so that likely branches fall through."),
    ("tail-duplication", "Copies small blocks to spare jumps."),
    ("shrink-wrap", "Lets frame-lowering keep the prologue off the paths that need no frame."),
    ("frame-lowering", "Lays out the stack, and adds the prologue and the epilogue."),
    ("late-peephole", "Joins neighbouring instructions."),
    ("branch-folder", "Removes jumps to the next block."),
    ("literal-pools", "Places constants within reach of their loads."),
    ("assembly", "The output, with the bytes of each instruction."),
];

pub(crate) fn about(name: &str) -> &'static str {
    ABOUT.iter().find(|entry| entry.0 == name).map_or("", |entry| entry.1)
}
