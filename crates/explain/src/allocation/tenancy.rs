//! Reads from allocated code which value is in which register when.
//!
//! It names the value that each added move carries, and is all that can be drawn of the fast
//! allocator, which keeps no intervals.

use lanewright_mir::{
    BlockId, Function, InstId, OperandKind, PhysReg, RegisterFile, UnitSet, VirtReg,
};
use lanewright_support::IdVec;

/// One stay of a value in a register, within a block.
#[derive(Clone)]
pub(super) struct Tenancy {
    pub block: BlockId,
    pub register: PhysReg,
    /// `NONE` if no operand says.
    pub value: VirtReg,
    /// What writes it and what reads it last; `None` for the ends of the block.
    pub first: Option<InstId>,
    pub last: Option<InstId>,
    /// The instructions that touch it through an operand that names no value.
    pub moves: Vec<InstId>,
}

struct Walk<'a> {
    function: &'a Function,
    file: &'a RegisterFile,
    reserved: UnitSet,
    live_in: IdVec<BlockId, Vec<(PhysReg, VirtReg)>>,
}

pub(super) fn find(function: &Function, file: &RegisterFile, reserved: UnitSet) -> Vec<Tenancy> {
    let live_in = (0..function.block_count()).map(|_| Vec::new()).collect();
    let mut walk = Walk { function, file, reserved: reserved | file.reserved, live_in };
    let (mut pending, mut is_pending) =
        (function.layout.clone(), vec![true; function.block_count()]);
    while let Some(block) = pending.pop() {
        is_pending[block.index()] = false;
        let (stays, known) = (walk.block(block), walk.live_in[block].len());
        for stay in stays.iter().filter(|stay| stay.first.is_none()) {
            let meets = |it: &(PhysReg, _)| file.units(it.0).meets(file.units(stay.register));
            if !walk.live_in[block].iter().any(meets) {
                walk.live_in[block].push((stay.register, stay.value));
            }
        }
        if walk.live_in[block].len() > known {
            let before = function.block(block).predecessors.iter();
            pending
                .extend(before.filter(|it| !std::mem::replace(&mut is_pending[it.index()], true)));
        }
    }
    function.layout.iter().flat_map(|&block| walk.block(block)).collect()
}

impl Walk<'_> {
    fn block(&self, block: BlockId) -> Vec<Tenancy> {
        let (function, file) = (self.function, self.file);
        let (mut open, mut done) = (Vec::<Tenancy>::new(), Vec::new());
        let find = |open: &mut Vec<Tenancy>, register, value: VirtReg, last| {
            let meets = |it: &Tenancy| file.units(it.register).meets(file.units(register));
            let position = open.iter().position(meets).unwrap_or(open.len());
            if position == open.len() {
                open.push(Tenancy { block, register, value, first: None, last, moves: Vec::new() });
            }
            open[position].value = value.some().unwrap_or(open[position].value);
            position
        };
        for &next in &function.block(block).successors {
            for &(register, value) in &self.live_in[next] {
                find(&mut open, register, value, None);
            }
        }
        for &inst in function.block(block).insts.iter().rev() {
            let operands = function.operands_of(inst);
            let registers = |is_def: bool| {
                let wanted = operands.iter().filter(move |it| it.is_def() == is_def);
                let named = wanted.filter_map(|it| Some((it.as_phys()?, it.origin())));
                named.filter(|it| !file.units(it.0).meets(self.reserved))
            };
            let mut carried = VirtReg::NONE;
            for (register, origin) in registers(true) {
                let at = find(&mut open, register, origin.unwrap_or(VirtReg::NONE), Some(inst));
                let mut stay = open.swap_remove(at);
                if origin.is_none() {
                    stay.moves.push(inst);
                    carried = stay.value;
                }
                done.push(Tenancy { first: Some(inst), ..stay });
            }
            // Only an undefined value is read after a clobber.
            for clobbers in operands.iter().filter(|it| it.kind == OperandKind::Clobbers) {
                open.retain(|it| {
                    !file.unit_set(clobbers.unit_set()).covers(file.units(it.register))
                });
            }
            for (register, origin) in registers(false) {
                let count = open.len();
                let at = find(&mut open, register, origin.unwrap_or(VirtReg::NONE), Some(inst));
                if origin.is_none() {
                    open[at].value = if at == count { carried } else { open[at].value };
                    open[at].moves.push(inst);
                }
            }
        }
        done.append(&mut open);
        done
    }
}
