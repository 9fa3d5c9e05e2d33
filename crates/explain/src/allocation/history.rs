//! Turns a global allocator's trace into bars and into sentences.

use lanewright_mir::{PhysReg, RegisterFile, VirtReg};
use lanewright_regalloc::{Decision, Trace};

use super::axis::{Axis, Tick};
use super::{Bar, Episode, Stretch};

pub(super) struct History<'a> {
    trace: &'a Trace,
    stretches: Vec<Vec<Stretch>>,
    /// For each interval, the whole one that it is a piece of.
    wholes: Vec<usize>,
    pieces: Vec<std::ops::Range<usize>>,
}

impl<'a> History<'a> {
    pub fn new(trace: &'a Trace, axis: &Axis) -> Self {
        let stretches = trace.intervals.iter().map(|interval| {
            let segments = interval.segments.iter().map(|&(ends, value)| {
                let [start, end] = ends.map(|moment| axis.at(moment));
                Stretch { start, end: end.max(start + 1), value }
            });
            segments.collect()
        });
        let count = trace.intervals.len();
        let ends = trace.events.iter().skip(1).map(|next| next.interval_count).chain([count]);
        let pieces: Vec<_> =
            trace.events.iter().zip(ends).map(|(event, end)| event.interval_count..end).collect();
        let mut wholes: Vec<usize> = (0..count).collect();
        for (event, pieces) in trace.events.iter().zip(&pieces) {
            let whole = wholes[event.interval];
            wholes[pieces.clone()].fill(whole);
        }
        Self { trace, stretches: stretches.collect(), wholes, pieces }
    }

    /// One for each interval that has a register, and one for the rest of each whole one.
    pub fn bars(&self) -> Vec<Bar> {
        let mut held = vec![Vec::new(); self.wholes.len()];
        let mut bars = Vec::new();
        for (id, interval) in self.trace.intervals.iter().enumerate() {
            if interval.register != PhysReg::NONE {
                let (whole, stretches) = (self.wholes[id], self.stretches[id].clone());
                held[whole].extend(stretches.iter().map(|it| (it.start, it.end)));
                let (register, is_piece) = (interval.register, whole != id);
                bars.push(Bar {
                    family: whole,
                    register,
                    stretches,
                    is_piece,
                    is_recomputed: false,
                });
            }
        }
        for (id, held) in held.iter_mut().enumerate().filter(|it| self.wholes[it.0] == it.0) {
            held.sort_unstable();
            let stretches: Vec<_> =
                self.stretches[id].iter().flat_map(|it| without(*it, held)).collect();
            let is_recomputed = self.trace.intervals[id].is_recomputed;
            if !stretches.is_empty() {
                bars.push(Bar {
                    family: id,
                    register: PhysReg::NONE,
                    stretches,
                    is_piece: true,
                    is_recomputed,
                });
            }
        }
        bars
    }

    /// A whole interval and all its pieces go by the first value that it holds.
    fn value_of(&self, interval: usize) -> VirtReg {
        self.stretches[self.wholes[interval]][0].value
    }

    fn name(&self, interval: usize) -> String {
        let part = if self.wholes[interval] == interval { "" } else { "a piece of " };
        format!("{part}%{}", self.value_of(interval).0)
    }

    /// Where two intervals first overlap.
    fn clash(&self, a: usize, b: usize) -> Option<Tick> {
        self.stretches[a].iter().find_map(|own| {
            let others = &self.stretches[b];
            let other = others.get(others.partition_point(|it| it.end <= own.start))?;
            (other.start < own.end).then(|| own.start.max(other.start))
        })
    }

    pub fn episodes(&self, file: &RegisterFile) -> Vec<Episode> {
        let mut episodes = Vec::new();
        for (event, pieces) in self.trace.events.iter().zip(&self.pieces) {
            let (id, name) = (event.interval, self.name(event.interval));
            let left = match pieces.len() {
                0 => "no piece needs a register".into(),
                1 => "one piece still wants a register".into(),
                count => format!("{count} pieces still want registers"),
            };
            let split = |how: &str| ("split", format!("Split {name} {how}; {left}."));
            let (mut tick, mut register) = (self.stretches[id][0].start, PhysReg::NONE);
            let (kind, text) = match event.decision {
                Decision::Evicted(lost, by) => {
                    (tick, register) = (self.clash(id, by).unwrap_or(tick), lost);
                    let (own, other) =
                        (self.trace.intervals[id].weight, self.trace.intervals[by].weight);
                    let why = match other / own {
                        ratio @ ..1e6 => format!("is used {ratio:.1} times as much for its length"),
                        _ => "cannot do without one".into(),
                    };
                    let (lost, by) = (file.name_of(lost), self.name(by));
                    ("eviction", format!("Evicted {name} from ${lost} for {by}, which {why}."))
                }
                Decision::SplitAroundRegion => split("around a region in which a register is free"),
                Decision::SplitAroundLoops => split("around its loops"),
                Decision::SplitAroundCalls => split("around calls"),
                Decision::SplitIntoRuns => split("into its runs of uses within blocks"),
                Decision::Spilled => {
                    ("spill", format!("Spilled {name} between all its uses; {left}."))
                }
            };
            let (family, value) = (self.wholes[id], self.value_of(id));
            episodes.push(Episode { kind, text, family, value, tick, register });
        }
        episodes
    }
}

/// The parts of `stretch` outside `holes`, which ascend.
fn without(stretch: Stretch, holes: &[(Tick, Tick)]) -> Vec<Stretch> {
    let (mut parts, mut start) = (Vec::new(), stretch.start);
    let rest = &holes[holes.partition_point(|hole| hole.1 <= stretch.start)..];
    let inside = rest.iter().copied().take_while(|hole| hole.0 < stretch.end);
    for (from, to) in inside.chain([(stretch.end, stretch.end)]) {
        if start < from {
            parts.push(Stretch { start, end: from, ..stretch });
        }
        start = start.max(to);
    }
    parts
}
