//! The table in which a function's personality routine finds its landing pads: the
//! language-specific data area that GCC's, Rust's and D's personalities all read.
//!
//! It holds a header, the call sites, the chains of actions, the types from last to first, and
//! the filters. Sites cover every call, since C++ ends the program at one that is missing.

use std::ops::Range;

use lanewright_mc::unwind::{sleb128, uleb128};
use lanewright_mc::{Architecture, Fixup, Name, text};
use lanewright_mir::opcode::{ARGUMENTS, INLINEASM};
use lanewright_mir::{
    BlockId, Clause, Effects, Function, GlobalId, InstId, Machine, Module, OperandKind,
};
use lanewright_support::IdVec;

use crate::blob::{Recorder, Reference, names};

const OMITTED: u8 = 0xff;
const ULEB128: u8 = 0x01;
const UDATA4: u8 = 0x03;
/// A distance to a pointer: in four bytes, or in whatever way the platform fixes.
const INDIRECT_SDATA4: u8 = 0x9b;
const INDIRECT_NATIVE: u8 = 0x90;

/// How many of the latest chains a pad's own is compared with.
const CHAINS_COMPARED: usize = 8;

/// Calls that follow each other and unwind to the same pad, or to none.
struct Site<L> {
    /// The label after the last of them. A site starts where the one before it ends.
    end: L,
    pad: BlockId,
}

/// The table of the function that is being emitted, whose labels are `L`s.
pub(crate) struct Handlers<L> {
    sites: Vec<Site<L>>,
    /// For each pad that was seen, one more than the offset of its chain, or zero for a cleanup.
    first_actions: IdVec<BlockId, Option<u32>>,
    actions: Vec<u8>,
    chains: Vec<Range<usize>>,
    /// Lists of types, each of which ends with zero.
    filters: Vec<u32>,
    scratch: Vec<u8>,
}

impl<L> Default for Handlers<L> {
    fn default() -> Self {
        Self {
            sites: Vec::new(),
            first_actions: IdVec::default(),
            actions: Vec::new(),
            chains: Vec::new(),
            filters: Vec::new(),
            scratch: Vec::new(),
        }
    }
}

/// Where the words of a table that name a type go.
pub(crate) struct Types<'a> {
    pub target: &'a dyn Architecture,
    pub function: &'a Function,
    pub recorder: &'a mut Recorder,
}

impl<L: Copy> Handlers<L> {
    pub fn start(&mut self, function: &Function) {
        self.sites.clear();
        self.first_actions.reset(function.block_count(), None);
        self.actions.clear();
        self.chains.clear();
        self.filters.clear();
    }

    /// Notes an instruction that was just emitted. `end` makes a label after it.
    pub fn note(
        &mut self,
        function: &Function,
        machine: &Machine,
        inst: InstId,
        end: impl FnOnce() -> L,
    ) {
        let opcode = function.insts[inst].opcode;
        if opcode != INLINEASM && !machine.effects(opcode).contains(Effects::CALL) {
            return;
        }
        let last = function.operands_of(inst).last().filter(|last| last.kind == OperandKind::Block);
        let pad = last.map_or(BlockId::NONE, |last| last.block());
        match self.sites.last_mut() {
            Some(site) if site.pad == pad => site.end = end(),
            _ => self.sites.push(Site { end: end(), pad }),
        }
    }

    fn action_of(&mut self, types: &Types, pad: BlockId) -> u32 {
        let Some(pad) = pad.some() else { return 0 };
        if let Some(known) = self.first_actions[pad] {
            return known;
        }
        let function = types.function;
        let mut insts = function.block(pad).insts.iter();
        let entry = insts.find(|&&inst| function.insts[inst].opcode == ARGUMENTS);
        let operands = entry.map_or(&[][..], |&entry| function.operands_of(entry));
        let start = self.actions.len();
        for clause in Clause::read(operands).flatten() {
            let selector = match clause {
                Clause::Cleanup => 0,
                Clause::Catch(number) => number.into(),
                Clause::Filter(allowed) => {
                    self.filter(types, allowed.iter().map(|each| each.small_imm() as u32))
                }
            };
            sleb128(&mut self.actions, selector);
            // The distance from here to the next action.
            self.actions.push(1);
        }
        let first = if self.actions.len() == start { 0 } else { self.end_chain(start) + 1 };
        *self.first_actions[pad].insert(first)
    }

    /// Returns where the chain from `start` on, or an equal one, is.
    fn end_chain(&mut self, start: usize) -> u32 {
        *self.actions.last_mut().expect("a chain has an action") = 0;
        let mut latest = self.chains.iter().rev().take(CHAINS_COMPARED);
        match latest.find(|&chain| self.actions[chain.clone()] == self.actions[start..]) {
            Some(equal) => {
                self.actions.truncate(start);
                equal.start as u32
            }
            None => {
                self.chains.push(start..self.actions.len());
                start as u32
            }
        }
    }

    /// The selector of a filter: the complement of its offset, in words or in bytes.
    fn filter(&mut self, types: &Types, allowed: impl Iterator<Item = u32>) -> i64 {
        let list: Vec<u32> = allowed.chain([0]).collect();
        let known = self.filters.windows(list.len()).position(|window| window == list);
        let before = &self.filters[..known.unwrap_or(self.filters.len())];
        let size = |&number: &u32| match types.target.exception_index() {
            Some(_) => 1,
            None => i64::from((number | 1).ilog2() / 7 + 1),
        };
        let offset: i64 = before.iter().map(size).sum();
        if known.is_none() {
            self.filters.extend(list);
        }
        !offset
    }

    /// Appends all that comes before the sites, which take `size` bytes. Returns the padding that
    /// aligns the types.
    fn header(&self, types: &Types, encoding: u8, size: usize, out: &mut Vec<u8>) -> usize {
        let (start, caught) = (out.len(), types.function.caught_types.len());
        let mut rest = vec![encoding];
        uleb128(&mut rest, size as u64);
        let mut padding = 0;
        if caught == 0 && self.filters.is_empty() {
            out.extend([OMITTED, OMITTED]);
        } else {
            let is_native = types.target.exception_index().is_some();
            out.extend([OMITTED, if is_native { INDIRECT_NATIVE } else { INDIRECT_SDATA4 }]);
            let to_types = rest.len() + size + self.actions.len();
            // The padding counts towards the distance, whose own length then may change.
            loop {
                out.truncate(start + 2);
                uleb128(out, (to_types + padding + 4 * caught) as u64);
                if (out.len() - start + to_types + padding).is_multiple_of(4) {
                    break;
                }
                padding += 1;
            }
        }
        out.extend(rest);
        padding
    }

    /// The types that follow the actions, and where filters list types, those too.
    fn type_words(&self, types: &Types) -> Vec<Option<GlobalId>> {
        let caught = &types.function.caught_types;
        let listed = self.filters.iter().filter(|_| types.target.exception_index().is_some());
        let listed = listed.map(|&number| caught[number.checked_sub(1)? as usize]);
        caught.iter().rev().copied().chain(listed).collect()
    }

    fn numbered_filters(&self, types: &Types, out: &mut Vec<u8>) {
        if types.target.exception_index().is_none() {
            self.filters.iter().for_each(|&number| uleb128(out, number.into()));
        }
    }

    /// Appends the table to the recorder's data, where fixups count from `origin`.
    pub fn encode(
        &mut self,
        mut types: Types,
        origin: usize,
        offset_of: impl Fn(L) -> u32,
        offset_of_block: impl Fn(BlockId) -> u32,
        fixups: &mut Vec<Fixup<u32>>,
    ) {
        let (mut sites, mut start) = (std::mem::take(&mut self.scratch), 0);
        for index in 0..self.sites.len() {
            let Site { end, pad } = self.sites[index];
            let (end, action) = (offset_of(end), self.action_of(&types, pad));
            let fields = [start, end - start, pad.some().map_or(0, &offset_of_block), action];
            fields.into_iter().for_each(|field| uleb128(&mut sites, field.into()));
            start = end;
        }
        let mut out = std::mem::take(&mut types.recorder.data);
        let padding = self.header(&types, ULEB128, sites.len(), &mut out);
        out.append(&mut sites);
        out.extend(&self.actions);
        out.resize(out.len() + padding, 0);
        for caught in self.type_words(&types) {
            fixups.extend(caught.map(|global| Fixup {
                offset: (out.len() - origin) as u32,
                kind: match types.target.exception_index() {
                    Some(format) => format.type_reference.0,
                    None => types.target.data_fixup(4, true).expect("every target has distances"),
                },
                symbol: types.refer(global),
                addend: 0,
            }));
            out.extend([0; 4]);
        }
        self.numbered_filters(&types, &mut out);
        (types.recorder.data, self.scratch) = (out, sites);
    }
}

impl Handlers<Name<'static>> {
    /// Appends the table as text. Its sites have fields of a fixed size, so that no assembler
    /// has to find the length of a number that depends on the code.
    pub fn print(&mut self, mut types: Types, module: &Module, out: &mut Vec<u8>) {
        let (function, mut sites, mut size) = (types.function.global, Vec::new(), 0);
        let origin = names::site(function, 0);
        let mut start = origin;
        for index in 0..self.sites.len() {
            let Site { end, pad } = self.sites[index];
            let entry = pad.some().map_or(origin, |pad| names::block(function, pad.0));
            for (to, from) in [(start, origin), (end, start), (entry, origin)] {
                sites.extend(b"\t.long\t");
                to.print(&mut sites);
                sites.push(b'-');
                from.print(&mut sites);
                sites.push(b'\n');
            }
            let mut action = Vec::new();
            uleb128(&mut action, self.action_of(&types, pad).into());
            text::bytes(&mut sites, &action);
            (start, size) = (end, size + 12 + action.len());
        }
        let mut bytes = Vec::new();
        let padding = self.header(&types, UDATA4, size, &mut bytes);
        text::bytes(out, &bytes);
        out.extend(sites);
        text::bytes(out, &[&self.actions[..], &vec![0; padding]].concat());
        for caught in self.type_words(&types) {
            out.extend(b"\t.long\t");
            match (caught, types.target.exception_index()) {
                (None, _) => out.push(b'0'),
                (Some(global), Some(format)) => {
                    Name::Given(&module.globals[global].name).print(out);
                    out.extend(format.type_reference.1.bytes());
                }
                (Some(global), None) => {
                    names::pointer(global).print(out);
                    out.extend(b"-.");
                }
            }
            out.push(b'\n');
            if let Some(global) = caught {
                types.refer(global);
            }
        }
        bytes.clear();
        self.numbered_filters(&types, &mut bytes);
        text::bytes(out, &bytes);
    }
}

impl Types<'_> {
    /// A reference to a type or a personality: direct from an index's table, else by a pointer.
    pub fn refer(&mut self, global: GlobalId) -> u32 {
        self.recorder.add(match self.target.exception_index() {
            Some(_) => Reference::Exact(global),
            None => Reference::Pointer(global),
        })
    }
}
