//! Pressure sets, and the tracker against a count made from nothing but the operands.

use lanewright_mir::opcode::PHI;
use lanewright_mir::*;
use lanewright_regalloc::{PressureSets, Tracker};

use crate::generate::{self, Random};
use crate::machine::*;

fn sets_of(target: &Synthetic) -> PressureSets {
    PressureSets::new(&target.machine.registers, target.environment().reserved)
}

fn limits(sets: &PressureSets) -> Vec<(&str, u32)> {
    sets.sets.iter().map(|set| (set.name, set.limit)).collect()
}

#[test]
fn aliases_share_a_set_and_weigh_alike() {
    let sets = sets_of(&Synthetic::with(Shape { two_units: 0b101, ..Synthetic::new(8, 6).shape }));
    assert_eq!(limits(&sets), [("w", 7), ("low", 4), ("d", 6)]);
    assert_eq!([W, X, LOW, D, Q, PAIR].map(|class| sets.weight(class)), [1, 1, 1, 1, 1, 2]);
    assert_eq!([X, LOW].map(|class| sets.sets_of(class)), [&[0][..], &[0, 1]]);
}

#[test]
fn a_register_that_is_two_others_weighs_two() {
    let shape = Shape { halves: true, length: 4, ..Synthetic::new(8, 6).shape };
    let sets = sets_of(&Synthetic::with(shape));
    assert_eq!(limits(&sets)[2], ("d", 12));
    assert_eq!([D, Q, PAIR].map(|class| sets.weight(class)), [1, 2, 4]);
}

/// Whether a path from the instruction at `index` reads `value` before it defines it.
fn is_live(
    f: &Function,
    value: VirtReg,
    block: BlockId,
    index: usize,
    seen: &mut Vec<BlockId>,
) -> bool {
    for &inst in &f.block(block).insts[index..] {
        let mut operands = f.operands_of(inst).iter();
        if operands.clone().any(|each| each.as_def() == Some(value)) {
            return false;
        } else if f.insts[inst].opcode != PHI && operands.any(|each| each.as_use() == Some(value)) {
            return true;
        }
    }
    f.block(block).successors.iter().any(|&to| {
        let phis = f.block(to).insts.iter().filter(|&&inst| f.insts[inst].opcode == PHI);
        let mut pairs = phis.flat_map(|&phi| f.operands_of(phi)[1..].chunks(2));
        let is_new = !seen.contains(&to);
        seen.push(to);
        pairs.any(|pair| pair == [value.into(), block.into()])
            || (is_new && is_live(f, value, to, 0, seen))
    })
}

#[test]
fn the_tracker_agrees_with_a_search_for_each_value() {
    for seed in 0..40 {
        let target = Synthetic::with(Shape::random(&mut Random(seed)));
        let (f, sets) = (generate::function(&target, seed), sets_of(&target));
        let mut tracker = Tracker::new(&sets, &f);
        for &block in &f.layout {
            tracker.enter(block);
            for (index, &inst) in f.block(block).insts.iter().enumerate().rev() {
                if f.insts[inst].opcode == PHI {
                    break;
                }
                let mut expected = vec![0; sets.sets.len()];
                for (value, info) in f.registers.iter() {
                    if is_live(&f, value, block, index, &mut Vec::new()) {
                        let weight = sets.weight(info.class);
                        sets.sets_of(info.class).iter().for_each(|&set| expected[set] += weight);
                    }
                }
                assert_eq!(tracker.above(inst)[..], expected, "seed {seed}");
                tracker.recede(inst);
                assert_eq!(tracker.current()[..], expected, "seed {seed}");
                assert!(tracker.peak().iter().zip(&expected).all(|(peak, now)| peak >= now));
            }
        }
    }
}
