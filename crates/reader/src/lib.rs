//! The readers of LLVM IR text and bitcode.
