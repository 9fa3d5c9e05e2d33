//! LLVM's names for a target's processors and features, in terms of the features that it uses.
//!
//! A row of a table holds several names, separated by spaces, to keep pointers out of the data.

use crate::{Features, Unsupported};

pub struct Processors {
    pub cpus: &'static [(Features, &'static str)],
    /// The feature's own bit, if the target uses it; what it implies; its names.
    pub features: &'static [(Features, Features, &'static str)],
    /// Features that change the calling convention or promise protection, so that ignoring them
    /// would be wrong.
    pub refused: &'static str,
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

impl Processors {
    pub fn cpu_names(&self) -> Vec<&'static str> {
        self.cpus.iter().flat_map(|(_, names)| names.split(' ')).collect()
    }

    pub fn feature_names(&self) -> Vec<&'static str> {
        let lists = self.features.iter().map(|row| row.2).chain([self.refused]);
        lists.flat_map(|names| names.split(' ')).collect()
    }

    /// The features of a processor, or `None` if there is none of that name.
    pub fn features_of(&self, cpu: &str) -> Option<Features> {
        self.cpus.iter().find(|(_, names)| lists(names, cpu)).map(|&(features, _)| features)
    }

    /// Applies switches in order. Switching a feature on brings what it implies, and switching it
    /// off takes away what implies it. An unknown name changes nothing.
    pub fn switch(
        &self,
        mut features: Features,
        switches: &[(&str, bool)],
    ) -> Result<Features, Unsupported> {
        let mut refused = Vec::new();
        for &(name, on) in switches {
            // clang switches hundreds off, and the long rows have no bit to take away.
            let mut rows = self.features.iter().filter(|row| on || row.0 != Features(0));
            match rows.find(|row| lists(row.2, name)) {
                Some(&(own, implied, _)) if on => features = features.with(own).with(implied),
                Some(&(own, ..)) => {
                    let dependents = self.features.iter().filter(|row| row.1.has(own));
                    features.0 &= !dependents.fold(own, |all, row| all.with(row.0)).0;
                }
                None if !on => refused.retain(|&each| each != name),
                None => refused.extend(lists(self.refused, name).then_some(name)),
            }
        }
        match refused.first() {
            Some(name) => Err(Unsupported::new(format_args!("the feature +{name}"))),
            None => Ok(features),
        }
    }
}
