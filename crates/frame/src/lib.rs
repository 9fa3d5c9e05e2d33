//! Stack frame layout.
