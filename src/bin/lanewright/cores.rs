//! Shares the cores with the make or cargo that started this process.

use std::sync::LazyLock;

use jobserver::Client;
use lanewright::command::CoreSource;

#[expect(unsafe_code)]
static JOBSERVER: LazyLock<Option<Client>> = LazyLock::new(|| {
    // SAFETY: every tool calls `source` before it opens anything, so a descriptor that the
    // environment names is either inherited or closed, and the crate checks that it is an open pipe.
    unsafe { Client::from_env_ext(true) }.client.ok()
});

/// The jobserver's tokens, if there is one. The first call must come before any file is opened.
pub fn source() -> Option<CoreSource<'static>> {
    fn claim() -> Option<Box<dyn Send>> {
        Some(Box::new(JOBSERVER.as_ref()?.try_acquire().ok()??))
    }
    JOBSERVER.is_some().then_some(&claim)
}
