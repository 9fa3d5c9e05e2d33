//! Keeps an assembler from using one function's features in another.
//!
//! A file is assembled with the features of all its functions together. Where an assembler chooses
//! instructions by those, text that has fewer stands between directives that say so.

use lanewright_mir::{Features, Module};
use rustc_hash::FxHashMap;

use crate::{Blobs, Emission};

/// The features of all the functions together.
pub(super) fn of_file(module: &Module, workers: &[Blobs]) -> Features {
    let busy = workers.iter().filter(|worker| !worker.functions.is_empty());
    busy.map(|worker| worker.features).reduce(Features::with).unwrap_or(module.features)
}

#[derive(Default)]
pub(super) struct Scopes {
    of_module: Features,
    directives: FxHashMap<Features, Option<[String; 2]>>,
}

impl Scopes {
    pub(super) fn new(target: &dyn Emission, module: &Module, workers: &[Blobs]) -> Self {
        let whole = of_file(module, workers);
        let of_module = Features(module.features.0 & whole.0);
        let functions = workers.iter().flat_map(|worker| &worker.functions);
        let mut directives = FxHashMap::default();
        for own in functions.map(|blob| blob.features).chain([of_module]) {
            directives.entry(own).or_insert_with(|| target.feature_directives(own, whole));
        }
        Self { of_module, directives }
    }

    /// The lines before and after text that has these features.
    pub(super) fn around(&self, features: Features) -> [&[u8]; 2] {
        let lines = self.directives.get(&features).and_then(Option::as_ref);
        lines.map_or([&[]; 2], |lines| lines.each_ref().map(String::as_bytes))
    }

    pub(super) fn around_module_assembly(&self) -> [&[u8]; 2] {
        self.around(self.of_module)
    }
}
