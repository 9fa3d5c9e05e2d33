//! Writes the allocated blocks aside and, once nothing can decline any more, puts them in place.

use lanewright_mir::{BlockId, Effects, Function, InstId, OperandKind, PhysReg, Stage, VirtReg};

use super::assignment::Assignment;
use super::edges::{Exits, Split};
use super::liveness::{Home, Target, plain_copy};
use super::resolve::{Gap, Plan, Transfer};
use super::shuffle::Shuffler;
use super::{DEF, Point, REST, Result, STEP, USE};
use crate::Environment;

pub(super) fn rewrite(
    function: &mut Function,
    environment: &Environment,
    state: &Assignment,
    exits: &Exits,
    plan: Plan,
) -> Result {
    let Assignment { flow, live, classes, .. } = *state;
    let mut shuffler = Shuffler::new(state, &plan, environment.target);
    let (mut inside, on_edges) = plan
        .transfers
        .split_at(plan.transfers.partition_point(|t| matches!(t.gap, Gap::Before(_))));

    // The moves of an edge go to the end of its source, to the start of its target, or between.
    let mut tails = vec![Vec::new(); function.block_count()];
    let (mut heads, mut splits) = (tails.clone(), Vec::new());
    for transfers in on_edges.chunk_by(|a, b| a.gap == b.gap) {
        let Gap::Edge(from, to) = transfers[0].gap else { unreachable!("edges are sorted last") };
        let (source, target) = (&flow.blocks[from], &flow.blocks[to]);
        let is_jump = only_jumps(function, environment, from);
        let sides =
            if target.is_sealed { [source.exit + USE; 2] } else { [source.end - 1, target.start] };
        shuffler.location =
            function.insts[function.block(from).insts[source.first_terminator]].location;
        shuffler.shuffle(function, transfers, sides)?;
        let mut insts = std::mem::take(&mut shuffler.insts);
        if is_jump || target.is_sealed {
            tails[from.index()].append(&mut insts);
        } else if function.block(to).predecessors.len() == 1 {
            heads[to.index()] = insts;
        } else if !insts.is_empty() {
            splits.push(Split { from, to, insts });
        }
    }
    for transfer in &plan.posted {
        let Gap::Edge(from, _) = transfer.gap else { unreachable!("a phi's operand has an edge") };
        shuffler.post(function, transfer, flow.blocks[from].exit + USE)?;
        tails[from.index()].append(&mut shuffler.insts);
    }

    let mut bodies: Vec<(BlockId, Vec<InstId>)> = Vec::new();
    for &id in &flow.order {
        let info = &flow.blocks[id];
        shuffler.insts = std::mem::take(&mut heads[id.index()]);
        for index in (0..info.phi_count).filter(|_| info.is_sealed) {
            let phi = function.operands_of(function.block(id).insts[index])[0].virt();
            shuffler.collect(function, phi, info.start)?;
        }
        let points = (info.start + STEP..).step_by(STEP as usize);
        for (index, point) in (info.phi_count..=info.first_terminator).zip(points) {
            let inst = function.block(id).insts[index];
            shuffler.location = function.insts[inst].location;
            while let Some(&Transfer { gap: gap @ Gap::Before(at), .. }) = inside.first()
                && at <= point + USE
            {
                let count = inside.iter().take_while(|each| each.gap == gap).count();
                shuffler.shuffle(function, &inside[..count], [at - 1, at])?;
                inside = &inside[count..];
            }
            if index < info.first_terminator && is_kept(function, state, &plan, inst, point + REST)
            {
                shuffler.insts.push(inst);
            }
        }
        shuffler.insts.append(&mut tails[id.index()]);
        shuffler.insts.extend_from_slice(&function.block(id).insts[info.first_terminator..]);
        bodies.push((id, std::mem::take(&mut shuffler.insts)));
    }

    let mut written = live.written | shuffler.written;
    for &(index, target, point) in &live.operands {
        let operand = &mut function.operands[index as usize];
        let register = match target {
            Target::Register(pin) => pin,
            Target::Value(value)
                if live.values[value].home.is_memory()
                    && plan.register(value, point) == PhysReg::NONE =>
            {
                *operand = operand.spilled(plan.slots[state.webs.leaders[value]]);
                continue;
            }
            Target::Value(value) => {
                classes.view(live.values[operand.virt()].class, plan.register(value, point))
            }
            Target::Any => unreachable!("an operand has a register"),
        };
        if operand.is_def() {
            written |= classes.units(register);
        }
        *operand = operand.assigned(register);
    }
    bodies.into_iter().for_each(|(id, insts)| function.block_mut(id).insts = insts);
    exits.split(function, environment, &splits);
    function.written_units = written;
    function.stage = Stage::Allocated;
    Ok(())
}

/// Whether the block has one successor and its terminators touch no register, so that the moves of
/// its edge can go before them.
fn only_jumps(function: &Function, environment: &Environment, id: BlockId) -> bool {
    let (block, machine) = (function.block(id), environment.machine);
    let is_plain = |&inst: &InstId| {
        let mut kinds = function.operands_of(inst).iter().map(|operand| operand.kind);
        !machine.effects(function.insts[inst].opcode).contains(Effects::HIDDEN_REGISTERS)
            && !kinds.any(|kind| {
                matches!(kind, OperandKind::Virt | OperandKind::Phys | OperandKind::Clobbers)
            })
    };
    block.successors.len() == 1
        && block.insts[function.first_terminator(id, machine)..].iter().all(is_plain)
}

fn is_kept(function: &Function, state: &Assignment, plan: &Plan, inst: InstId, at: Point) -> bool {
    let values = &state.live.values;
    if let Some((to, from)) = plain_copy(function, inst) {
        let unit = |value: VirtReg, point| state.classes.lowest_unit(plan.register(value, point));
        return values[to].root == to
            && values[from].home != Home::Undefined
            && unit(to, at + DEF) != unit(values[from].root, at + USE);
    }
    let result = function.operands_of(inst).first().and_then(|operand| operand.as_def());
    result.is_none_or(|value| match values[value].home {
        Home::Slot | Home::Stored => true,
        Home::Recomputed => plan.register(value, at + DEF) != PhysReg::NONE,
        Home::Undefined => false,
    })
}
