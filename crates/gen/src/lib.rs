//! The compiler of target descriptions.
