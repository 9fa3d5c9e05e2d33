//! `.debug_frame`, for the functions that have no `.eh_frame` for a debugger to unwind by.

use gimli::constants::*;
use lanewright_emit::{Content, Table, frame_rows};
use lanewright_mc::unwind::{Row, sleb128, uleb128};
use lanewright_mir::Function;

use crate::lists::Points;
use crate::unit::Functions;
use crate::{Context, Section, begin_unit, end_unit};

fn end_entry(context: Context, out: &mut Table, start: usize) {
    let size = (out.bytes.len() + 4 - start).next_multiple_of(context.address_size().into());
    out.bytes.resize(start - 4 + size, DW_CFA_nop.0);
    end_unit(out, start);
}

/// Appends the entry of a function with `end` instructions.
pub(crate) fn write_function(
    context: Context,
    function: &Function,
    end: u32,
    points: &mut Points,
    out: &mut Table,
) {
    let (start, size, mut previous) = (begin_unit(out), context.address_size(), 0);
    out.field(4, Content::Table(Section::Frames as u8, 0));
    out.field(size, points.at(0));
    points.write_distance(0, end, out);
    out.bytes.extend(&[0; 4][..usize::from(size) - 4]);
    for (position, row) in frame_rows(context.target, function) {
        if points.distance(previous, position) != Some(0) {
            out.bytes.push(DW_CFA_advance_loc4.0);
            points.write_distance(std::mem::replace(&mut previous, position), position, out);
        }
        row.encode(&context.target.format().unwind, 0, &mut out.bytes);
    }
    end_entry(context, out, start);
}

pub(crate) fn write_section(context: Context, functions: &Functions, out: &mut Table) {
    if functions.iter().all(|(_, function)| function.frame[0].bytes == function.frame[1].bytes) {
        return;
    }
    let (start, convention) = (begin_unit(out), &context.target.format().unwind);
    // The mark of a common entry, version 1, no augmentation, and code that is counted in bytes.
    out.bytes.extend([0xff, 0xff, 0xff, 0xff, 1, 0]);
    uleb128(&mut out.bytes, 1);
    sleb128(&mut out.bytes, convention.data_factor);
    out.bytes.push(convention.return_register as u8);
    Row::FrameAddress(convention.frame_address).encode(convention, 0, &mut out.bytes);
    if let Some(offset) = convention.return_offset {
        Row::Saved { register: convention.return_register, offset }.encode(
            convention,
            0,
            &mut out.bytes,
        );
    }
    end_entry(context, out, start);
    functions.iter().for_each(|(worker, function)| out.append(&worker.frames, function.frame));
}
