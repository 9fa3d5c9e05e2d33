//! Machine IR and the register model.
