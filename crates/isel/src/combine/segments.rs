//! Finds arrays of structures: a load whose fields shuffles take apart, and a store of fields that
//! a shuffle has interleaved. Each becomes one segment access for each register of a field.

use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Opcode, Type, VirtReg};

use crate::{Builder, Op};

/// The loads of the current run that are already taken apart, each with its fields.
#[derive(Default)]
pub(super) struct Fields(Vec<(VirtReg, Vec<VirtReg>)>);

/// The registers that a field of type `ty` fills, if the target has accesses to so many `fields`.
fn registers(b: &Builder, ty: Type, fields: u32) -> Option<(Type, i32)> {
    let legality =
        Some(b.context.legality).filter(|each| (2..=each.segment_fields).contains(&fields))?;
    let (register, count) = legality.registers(ty).ok()?;
    let is_exact = register.is_vector()
        && register.element() == ty.element()
        && register.count().min * count as u32 == ty.count().fixed()?;
    is_exact.then_some((register, count as i32))
}

/// The number that each defined lane of `mask` exceeds `step` times its position by, if there is one.
fn start_of(mask: impl Iterator<Item = i32>, step: i32) -> Option<i32> {
    let mut starts =
        mask.zip(0..).filter(|&(from, _)| from >= 0).map(|(from, to)| from - to * step);
    starts.next().filter(|&first| first >= 0 && starts.all(|start| start == first))
}

impl Fields {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The result of the shuffle `op`, whose first operand was loaded from memory that is unchanged.
    pub fn load(&mut self, b: &mut Builder, op: &Op) -> Option<VirtReg> {
        let (whole, lanes) = (op.inputs[0], op.a.count().min);
        let fields =
            Some(op.b.count().min / lanes).filter(|fields| fields * lanes == op.b.count().min)?;
        let (register, count) = registers(b, op.a, fields)?;
        let field =
            start_of(op.immediates(), fields as i32).filter(|&field| field < fields as i32)?;
        let is_known =
            |(known, parts): &&(VirtReg, Vec<_>)| *known == whole && parts.len() == fields as usize;
        if let Some((_, parts)) = self.0.iter().find(is_known) {
            return Some(parts[field as usize]);
        }
        let load = b.function.registers[whole].def;
        let (base, memory) =
            (b.function.operands_of(load)[1].virt(), b.function.insts[load].memory);
        let (opcode, all) = (Opcode::segment_load(fields as usize)?, b.all_lanes(register));
        let mut columns = vec![Vec::new(); fields as usize];
        for offset in offsets(register, fields, count) {
            let address = b.offset(base, offset);
            let loaded =
                b.access_lanes(opcode, register, &[address], all, memory.part(register, offset));
            columns.iter_mut().zip(loaded).for_each(|(column, part)| column.push(part));
        }
        let parts: Vec<VirtReg> = columns.into_iter().map(|column| b.merge_all(column)).collect();
        let result = parts[field as usize];
        self.0.push((whole, parts));
        Some(result)
    }
}

/// Where each of `count` accesses starts.
fn offsets(register: Type, fields: u32, count: i32) -> impl Iterator<Item = i64> {
    (0..count).map(move |index| register.store_size().fixed * i64::from(fields) * i64::from(index))
}

/// Says whether the builder's steps replace the plain `store`.
pub(super) fn store(b: &mut Builder, store: InstId) -> bool {
    let stored = b.function.operands_of(store)[0].virt();
    if b.function.definition(stored).0 != G_SHUFFLE_VECTOR || b.type_of(stored).is_scalable() {
        return false;
    }
    let shuffle = Op::read(b.function, b.function.registers[stored].def);
    (2..=b.context.legality.segment_fields)
        .any(|fields| store_fields(b, store, &shuffle, fields).is_some())
}

fn store_fields(b: &mut Builder, store: InstId, shuffle: &Op, fields: u32) -> Option<()> {
    let total = shuffle.a.count().min;
    let lanes = Some(total / fields).filter(|lanes| lanes * fields == total)?;
    let (register, count) = registers(b, shuffle.a.element().times(lanes), fields)?;
    let start = |field| {
        let start = start_of(shuffle.immediates().skip(field).step_by(fields as usize), 1)?;
        (start as u32 + lanes <= 2 * shuffle.b.count().min).then_some(start)
    };
    let starts: Vec<i32> = (0..fields as usize).map(start).collect::<Option<_>>()?;
    let (base, memory) = (b.function.operands_of(store)[1].virt(), b.function.insts[store].memory);
    let (opcode, all) = (Opcode::segment_store(fields as usize)?, b.all_lanes(register));
    let ([x, y], width) = (shuffle.take(), register.count().min as i32);
    for (offset, index) in offsets(register, fields, count).zip(0..) {
        let part =
            |start: &i32| b.shuffle(x, y, start + index * width..start + (index + 1) * width);
        let mut inputs: Vec<VirtReg> = starts.iter().map(part).collect();
        inputs.push(b.offset(base, offset));
        b.access_lanes(opcode, register, &inputs, all, memory.part(register, offset));
    }
    Some(())
}
