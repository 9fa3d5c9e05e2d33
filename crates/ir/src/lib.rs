//! LLVM IR in memory, and its verifier.
