//! How code for the JIT differs from code for a linker.

use lanewright_mir::{Module, TlsModel};

use crate::settings::find_target;
use crate::{Error, ErrorKind, FileType, Options, RelocationModel, targets};

/// `options` as the JIT takes them: for the host's processor, unless they name one.
pub fn for_this_process(mut options: Options) -> Options {
    (options.file_type, options.relocation_model) = (FileType::Object, RelocationModel::Pic);
    if options.cpu.is_none()
        && targets::find("", None).is_ok_and(|(host, _)| (host.features_of)("native").is_some())
    {
        options.cpu = Some("native".into());
    }
    // Only the static libgcc has these routines.
    if cfg!(target_arch = "aarch64") {
        options.features += ",-outline-atomics";
    }
    options
}

/// Comes before the options are checked, since those are meant for the host.
pub(crate) fn require_host(options: &Options, module_triple: &str) -> Result<(), Error> {
    let (target, triple) = find_target(options, module_triple)?;
    if targets::find("", None).is_ok_and(|(host, _)| host.name == target.name) {
        return Ok(());
    }
    let message = format!("cannot run code for {triple} on this {} host", std::env::consts::ARCH);
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// Takes back what a front end has assumed of an executable: that its declarations are near, and
/// that its thread-local variables lie at fixed distances from the thread pointer.
pub(crate) fn adapt(module: &mut Module) {
    for global in module.globals.values_mut() {
        global.local &= global.is_definition();
        global.tls = global.tls.map(|_| TlsModel::GeneralDynamic);
    }
}
