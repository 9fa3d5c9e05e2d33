//! Writes the allocated blocks aside and, once nothing can decline any more, puts them in place.

use lanewright_mir::{BlockId, Effects, Function, InstId, OperandKind, PhysReg, Stage};
use lanewright_support::{Lists, Span};

use super::assignment::Assignment;
use super::edges::{Exits, Split};
use super::liveness::Target;
use super::resolve::{Gap, Plan, Transfer};
use super::shuffle::Shuffler;
use super::values::{Home, plain_copy};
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
    let (mut heads, mut tails, mut splits) = (Vec::new(), Vec::new(), Vec::new());
    for transfers in on_edges.chunk_by(|a, b| a.gap == b.gap) {
        let Gap::Edge(from, to) = transfers[0].gap else { unreachable!("edges are sorted last") };
        let (source, target) = (&flow.blocks[from], &flow.blocks[to]);
        let is_jump = only_jumps(function, environment, from);
        let sides =
            if target.is_sealed { [source.exit + USE; 2] } else { [source.end - 1, target.start] };
        shuffler.location =
            function.insts[function.block(from).insts[source.first_terminator]].location;
        shuffler.shuffle(function, transfers, sides)?;
        let insts = shuffler.insts.drain(..);
        if is_jump || target.is_sealed {
            tails.extend(insts.map(|inst| (from, inst)));
        } else if function.block(to).predecessors.len() == 1 {
            heads.extend(insts.map(|inst| (to, inst)));
        } else if insts.len() > 0 {
            splits.push(Split { from, to, insts: insts.collect() });
        }
    }
    for transfer in &plan.posted {
        let Gap::Edge(from, _) = transfer.gap else { unreachable!("a phi's operand has an edge") };
        shuffler.post(function, transfer, flow.blocks[from].exit + USE)?;
        tails.extend(shuffler.insts.drain(..).map(|inst| (from, inst)));
    }

    let [heads, tails] =
        [heads, tails].map(|all| Lists::deal(function.block_count(), all.iter().copied()));
    let mut bodies = Vec::with_capacity(flow.order.len());
    shuffler.insts.reserve((flow.point_count() / STEP) as usize + inside.len());
    for &id in &flow.order {
        let info = &flow.blocks[id];
        let start = shuffler.insts.len();
        shuffler.insts.extend_from_slice(&heads[id]);
        for index in (0..info.phi_count).filter(|_| info.is_sealed) {
            let phi = function.operands_of(function.block(id).insts[index])[0].virt();
            shuffler.collect(function, live.names[phi], info.start)?;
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
        shuffler.insts.extend_from_slice(&tails[id]);
        shuffler.insts.extend_from_slice(&function.block(id).insts[info.first_terminator..]);
        bodies.push(Span::since(start, &shuffler.insts));
    }

    let mut written = live.written | shuffler.written;
    for &(index, target, point) in &live.operands {
        let operand = &mut function.operands[index as usize];
        let register = match target {
            Target::Register(pin) => pin,
            Target::Value(value) => match plan.register(value, point) {
                PhysReg::NONE if live.values[value].home.is_memory() => {
                    *operand = operand.spilled(plan.slots[state.webs.leaders[value]]);
                    continue;
                }
                register => classes.view(function.registers[operand.virt()].class, register),
            },
            Target::Any => unreachable!("an operand has a register"),
        };
        if operand.is_def() {
            written |= classes.units(register);
        }
        *operand = operand.assigned(register);
    }
    for (&id, body) in flow.order.iter().zip(bodies) {
        body.of(&shuffler.insts).clone_into(&mut function.block_mut(id).insts);
    }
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
    let (values, names) = (&state.live.values, &state.live.names);
    if let Some((to, from)) = plain_copy(function, inst) {
        let unit = |value, point| state.classes.lowest_unit(plan.register(value, point));
        return values[names[to]].register == to
            && values[names[from]].home != Home::Undefined
            && unit(names[to], at + DEF) != unit(names[from], at + USE);
    }
    let result = function.operands_of(inst).first().and_then(|operand| operand.as_def());
    result.map(|register| names[register]).is_none_or(|value| match values[value].home {
        Home::Slot | Home::Stored => true,
        Home::Recomputed => plan.register(value, at + DEF) != PhysReg::NONE,
        Home::Undefined => false,
    })
}
