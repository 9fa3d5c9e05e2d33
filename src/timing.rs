//! Where the time goes, for `-time-passes`.

use std::time::{Duration, Instant};

/// Charges all the time since it was made to one step or another.
#[derive(Default)]
pub(crate) struct Stopwatch {
    /// `None` if nothing is measured.
    last: Option<Instant>,
    /// In the order in which the steps first ended.
    pub times: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    pub fn new(enabled: bool) -> Self {
        Self { last: enabled.then(Instant::now), times: Vec::new() }
    }

    /// Charges `step` with the time since the last lap.
    #[inline]
    pub fn lap(&mut self, step: &'static str) {
        if let Some(last) = self.last {
            self.add(step, last.elapsed());
            self.skip();
        }
    }

    /// Charges nothing with the time since the last lap.
    pub fn skip(&mut self) {
        self.last = self.last.map(|_| Instant::now());
    }

    pub fn add(&mut self, step: &'static str, time: Duration) {
        match self.times.iter_mut().find(|(name, _)| *name == step) {
            Some((_, total)) => *total += time,
            None => self.times.push((step, time)),
        }
    }
}
