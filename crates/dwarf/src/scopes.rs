//! The lexical blocks and inlined calls of one function, and the instructions in each.

use std::ops::Range;

use lanewright_ir::debug::{NodeId, NodeKind, SourceLocation, block, subprogram};
use lanewright_support::{IdVec, define_id};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Context, Result, TOO_DEEP};

/// Inlining nests far deeper than any source does.
const MAX_DEPTH: usize = 1 << 16;

define_id! {
    #[derive(Default)]
    pub struct ScopeId;
}

pub(crate) struct Scope {
    pub node: NodeId,
    /// The location of the call, if this is a part of an inlined function.
    pub inlined_at: NodeId,
    /// That location, if this is all of it.
    pub call: Option<(SourceLocation, NodeId)>,
    /// `NONE` for the function itself. A parent comes before its children.
    pub parent: ScopeId,
    depth: u32,
    pub ranges: SmallVec<[Range<u32>; 2]>,
}

#[derive(Default)]
pub(crate) struct Scopes {
    pub all: IdVec<ScopeId, Scope>,
    /// By a node and where it is inlined: the scope that it is or names, and its file.
    known: FxHashMap<(NodeId, NodeId), (ScopeId, NodeId)>,
    current: ScopeId,
}

impl Scopes {
    pub const ROOT: ScopeId = ScopeId(0);

    pub fn start(&mut self, node: NodeId, file: NodeId) {
        self.all.clear();
        self.known.clear();
        let (inlined_at, parent, ranges) = (NodeId::NULL, ScopeId::NONE, SmallVec::new());
        self.current =
            self.all.push(Scope { node, inlined_at, call: None, parent, depth: 0, ranges });
        self.known.insert((node, NodeId::NULL), (Self::ROOT, file));
    }

    /// The scope and the file of `node`, which are made if they are new.
    pub fn find(
        &mut self,
        context: Context,
        node: NodeId,
        inlined_at: NodeId,
    ) -> Result<(ScopeId, NodeId)> {
        let (mut key, mut missing) = ((node, inlined_at), Vec::new());
        let mut found = loop {
            if let Some(&known) = self.known.get(&key) {
                break known;
            } else if missing.len() > MAX_DEPTH {
                return Err(TOO_DEEP);
            }
            let node = context.metadata.node(key.0)?;
            let (call, file, outer) = match node.kind {
                NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => {
                    (None, node.get(block::FILE), (node.get(block::SCOPE), key.1))
                }
                NodeKind::Subprogram if key.1 != NodeId::NULL => {
                    let call = SourceLocation::of(&context.metadata.node(key.1)?)?;
                    (Some(call), node.get(subprogram::FILE), (call.scope, call.inlined_at))
                }
                _ => return Err("a location is not in its function"),
            };
            missing.push((std::mem::replace(&mut key, outer), node.kind, call, file));
        };
        for (key @ (node, inlined_at), kind, call, file) in missing.into_iter().rev() {
            let (parent, outer_file) = found;
            if kind != NodeKind::LexicalBlockFile {
                let (depth, call) =
                    (self.all[parent].depth + 1, call.map(|call| (call, outer_file)));
                found.0 = self.all.push(Scope {
                    node,
                    inlined_at,
                    call,
                    parent,
                    depth,
                    ranges: SmallVec::new(),
                });
            }
            found.1 = file.some().unwrap_or(outer_file);
            self.known.insert(key, found);
        }
        Ok(found)
    }

    /// Notes that the instructions from `position` on are in `scope`.
    pub fn enter(&mut self, scope: ScopeId, position: u32) {
        let (mut left, mut entered) = (std::mem::replace(&mut self.current, scope), scope);
        while left != entered {
            if self.all[left].depth >= self.all[entered].depth {
                self.all[left].ranges.last_mut().expect("it was entered").end = position;
                left = self.all[left].parent;
            } else {
                self.all[entered].ranges.push(position..position);
                entered = self.all[entered].parent;
            }
        }
    }

    pub fn finish(&mut self, end: u32) {
        self.enter(Self::ROOT, end);
        self.all[Self::ROOT].ranges.push(0..end);
    }

    /// From the first instruction of a scope to its last.
    pub fn hull(&self, scope: ScopeId) -> Range<u32> {
        let ranges = &self.all[scope].ranges;
        ranges.first().zip(ranges.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }
}
