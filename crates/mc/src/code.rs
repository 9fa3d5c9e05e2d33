//! A stretch of code: fragments of fixed bytes, with a branch of open size after each.
//!
//! Branches start short and grow until all of them reach, which gives the smallest code. A chain
//! in which each pushes the next out of reach would take a round for each link, so the rounds are
//! bounded and the time is linear.

use lanewright_support::{IdVec, define_id};

use crate::{Architecture, BranchForm, FixupKind};

const EXACT_ROUNDS: usize = 12;

define_id! {
    pub struct Label;
}

/// A field that waits for the address of `symbol`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup<S> {
    pub offset: u32,
    pub kind: FixupKind,
    pub symbol: S,
    pub addend: i64,
}

/// A place, as the fixed bytes and the branches before it.
#[derive(Clone, Copy, Debug)]
struct Position {
    bytes: u32,
    branches: u32,
}

const UNBOUND: Position = Position { bytes: u32::MAX, branches: u32::MAX };

#[derive(Clone, Copy, Debug)]
struct Branch {
    /// The fixed bytes before it.
    at: u32,
    target: Label,
    bits: u32,
    kind: u8,
    form: u8,
}

/// Code whose fixups know their symbols as an `S`.
#[derive(Debug)]
pub struct Code<S> {
    /// The fixed bytes. An encoder appends to them.
    pub bytes: Vec<u8>,
    labels: IdVec<Label, Position>,
    branches: Vec<Branch>,
    /// Each with the number of branches before it.
    fixups: Vec<(Fixup<S>, u32)>,
    /// Local symbols that tell tools what follows them.
    marks: Vec<(&'static [u8], Label)>,
    /// The total size of the first n branches.
    growth: Vec<u32>,
}

impl<S> Default for Code<S> {
    fn default() -> Self {
        Self {
            bytes: Vec::new(),
            labels: IdVec::default(),
            branches: Vec::new(),
            fixups: Vec::new(),
            marks: Vec::new(),
            growth: Vec::new(),
        }
    }
}

impl<S: Copy> Code<S> {
    /// Starts again, with `labels` labels that are not yet bound, and keeps the memory.
    pub fn reset(&mut self, labels: usize) {
        self.bytes.clear();
        self.labels.reset(labels, UNBOUND);
        self.branches.clear();
        self.fixups.clear();
        self.marks.clear();
    }

    #[inline]
    fn position(&self) -> Position {
        Position { bytes: self.bytes.len() as u32, branches: self.branches.len() as u32 }
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.labels[label] = self.position();
    }

    /// A new label, bound to the end of the code.
    #[inline]
    pub fn here(&mut self) -> Label {
        self.labels.push(self.position())
    }

    /// Appends a branch; see [`Architecture::write_branch`].
    #[inline]
    pub fn branch(&mut self, kind: u8, bits: u32, target: Label) {
        self.branches.push(Branch { at: self.bytes.len() as u32, target, bits, kind, form: 0 });
    }

    /// Notes that the field about to be appended waits for `symbol`.
    #[inline]
    pub fn fixup(&mut self, kind: FixupKind, symbol: S, addend: i64) {
        let Position { bytes, branches } = self.position();
        self.fixups.push((Fixup { offset: bytes, kind, symbol, addend }, branches));
    }

    /// The fixups of one instruction, before it is finished.
    pub fn open_fixups(&self) -> impl Iterator<Item = Fixup<S>> {
        self.fixups.iter().map(|&(fixup, _)| fixup)
    }

    /// The kind and the bits of that instruction, if it is a branch.
    pub fn open_branch(&self) -> Option<(u8, u32)> {
        self.branches.first().map(|branch| (branch.kind, branch.bits))
    }

    /// Replaces some of its bytes that come before all its fixups.
    pub fn splice(&mut self, range: std::ops::Range<usize>, bytes: &[u8]) {
        let change = bytes.len() as i32 - range.len() as i32;
        self.bytes.splice(range, bytes.iter().copied());
        for (fixup, _) in &mut self.fixups {
            fixup.offset = fixup.offset.wrapping_add_signed(change);
        }
    }

    /// Puts a mapping symbol at the end of the code.
    pub fn mark(&mut self, name: &'static [u8]) {
        let label = self.here();
        self.marks.push((name, label));
    }

    /// The mapping symbols of the finished code, with their offsets.
    pub fn marks(&self) -> impl Iterator<Item = (&'static [u8], u32)> {
        self.marks.iter().map(|&(name, label)| (name, self.offset_of(label)))
    }

    /// Chooses the form of every branch, and appends the finished code to `out`.
    pub fn finish(&mut self, architecture: &dyn Architecture, out: &mut Vec<u8>) {
        self.relax(architecture.format().branches);
        out.reserve(self.bytes.len() + self.growth[self.branches.len()] as usize);
        let mut done = 0;
        for (index, &Branch { at, bits, kind, form, .. }) in self.branches.iter().enumerate() {
            out.extend_from_slice(&self.bytes[done..at as usize]);
            architecture.write_branch(kind, form, bits, self.distance(index), out);
            done = at as usize;
        }
        out.extend_from_slice(&self.bytes[done..]);
    }

    /// Where a label is in the finished code.
    #[inline]
    pub fn offset_of(&self, label: Label) -> u32 {
        let Position { bytes, branches } = self.labels[label];
        bytes + self.growth.get(branches as usize).expect("the label is bound")
    }

    /// The fixups of the finished code.
    pub fn fixups(&self) -> impl Iterator<Item = Fixup<S>> {
        self.fixups.iter().map(|&(fixup, branches)| Fixup {
            offset: fixup.offset + self.growth[branches as usize],
            ..fixup
        })
    }

    fn distance(&self, index: usize) -> i64 {
        let branch = &self.branches[index];
        i64::from(self.offset_of(branch.target)) - i64::from(branch.at + self.growth[index])
    }

    fn relax(&mut self, kinds: &[&[BranchForm]]) {
        let forms = |branch: &Branch| kinds[usize::from(branch.kind)];
        let chosen = |branch: &Branch| forms(branch)[usize::from(branch.form)].size;
        for _ in 0..EXACT_ROUNDS {
            self.measure(chosen);
            if !self.grow(kinds) {
                return;
            }
        }
        // What reaches while every branch is at its longest reaches in any case.
        self.measure(|branch| forms(branch).last().map_or(0, |form| form.size));
        self.grow(kinds);
        self.measure(chosen);
    }

    fn measure(&mut self, size: impl Fn(&Branch) -> u8) {
        let mut total = 0;
        self.growth.clear();
        self.growth.push(0);
        self.growth.extend(self.branches.iter().map(|branch| {
            total += u32::from(size(branch));
            total
        }));
    }

    /// Lengthens the branches that do not reach, and says whether there were any.
    fn grow(&mut self, kinds: &[&[BranchForm]]) -> bool {
        let mut grown = false;
        for index in 0..self.branches.len() {
            let distance = self.distance(index);
            let branch = &mut self.branches[index];
            let forms = kinds[usize::from(branch.kind)];
            while let [BranchForm { reach, .. }, _, ..] = forms[usize::from(branch.form)..]
                && !(reach.0..=reach.1).contains(&distance)
            {
                branch.form += 1;
                grown = true;
            }
        }
        grown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMS: &[BranchForm] = &[
        BranchForm { size: 2, reach: (-126, 129) },
        BranchForm { size: 5, reach: (i64::MIN, i64::MAX) },
    ];

    /// Branches that each just reach over the next, until the last, which goes `last` bytes.
    fn chain(links: u32, last: usize) -> Code<()> {
        let mut code = Code::default();
        code.reset(links as usize);
        for link in 0..links {
            code.branch(0, 0, Label(link));
            if link > 0 {
                code.bind(Label(link - 1));
            }
            code.bytes.resize(code.bytes.len() + if link + 1 < links { 125 } else { last }, 0);
        }
        code.bind(Label(links - 1));
        code.relax(&[FORMS]);
        code
    }

    #[test]
    fn branches_that_just_reach_stay_short() {
        assert!(chain(100, 127).branches.iter().all(|branch| branch.form == 0));
    }

    #[test]
    fn growth_spreads_along_a_chain_of_any_length() {
        for links in [3, 100_000] {
            assert!(chain(links, 128).branches.iter().all(|branch| branch.form == 1));
        }
    }
}
