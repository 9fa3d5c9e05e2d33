//! The table that is generated from `intrinsics.def`, and the Rust that it names.

mod neon;
mod sve;

include!(concat!(env!("OUT_DIR"), "/intrinsics.rs"));
