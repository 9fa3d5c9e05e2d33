//! A fast back end for LLVM IR.
