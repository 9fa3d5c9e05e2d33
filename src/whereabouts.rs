//! What each thread is working on, so that the report of a panic can say.

use std::cell::{Cell, RefCell};

thread_local! {
    static FUNCTION: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    /// Empty between functions.
    static STEP: Cell<&'static str> = const { Cell::new("") };
}

/// Lasts for as long as this thread works on one function.
pub(crate) struct Visit(());

impl Visit {
    pub fn new(function: &[u8]) -> Self {
        FUNCTION.with_borrow_mut(|name| function.clone_into(name));
        Self(())
    }

    pub fn enter(&self, step: &'static str) {
        STEP.set(step);
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        STEP.set("");
    }
}

/// The function that this thread is compiling, and the pass or other step that it has come to.
pub fn whereabouts() -> Option<(String, &'static str)> {
    let step = Some(STEP.get()).filter(|step| !step.is_empty())?;
    Some((FUNCTION.with_borrow(|name| String::from_utf8_lossy(name).into_owned()), step))
}
