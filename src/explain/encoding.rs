//! The bytes of a finished function, as an object would have them.

use lanewright_asm as asm;
use lanewright_emit::{Emitter, FileType};
use lanewright_explain::{Code, Encoding};
use lanewright_mir::Function;

use crate::job::Job;

pub(super) fn with<T>(job: &Job, function: &Function, look: impl FnOnce(&Encoding) -> T) -> T {
    let hooks = job.settings.target.hooks;
    let mut emitter = Emitter::new(hooks, job.module, FileType::Object).with_positions(true);
    emitter.emit(function);
    let (code, starts) = emitter.last_code().expect("positions are kept");
    if emitter.offsets().is_some() {
        let mut fixups: Vec<_> = emitter.last_fixups().collect();
        fixups.sort_unstable();
        return look(&Encoding::Encoded(Code(code, starts), fixups));
    }
    // Inline assembly has made it text, which may use the macros of the module's assembly.
    let options = asm::Options {
        features: function.features,
        is_part: true,
        listing: true,
        directories: &[],
    };
    let list = |text: &[u8]| asm::assemble(hooks, text, options).ok().map(|output| output.listing);
    let listing = list(code).or_else(|| {
        let preamble = [&job.module.assembly[..], b"\n"].concat();
        let own = list(&[&preamble, &b".text\n"[..], code].concat())?;
        Some(own.get(list(&preamble)?.len()..)?.to_vec())
    });
    look(
        &listing
            .map_or(Encoding::Unknown, |it| Encoding::Listed(String::from_utf8_lossy(&it).into())),
    )
}
