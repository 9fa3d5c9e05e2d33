//! Fragments, fixups, unwind tables and ELF.
