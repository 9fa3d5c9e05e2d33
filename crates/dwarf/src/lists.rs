//! Places in a function's code, and the lists of ranges and of locations that are made of them.

use std::ops::Range;

use gimli::constants::*;
use lanewright_emit::{Content, Table};
use lanewright_mc::unwind::uleb128;
use lanewright_mir::GlobalId;

use crate::unit::Functions;
use crate::{Context, begin_unit, end_unit};

/// Turns the position of an instruction in the layout into its address.
pub(crate) struct Points<'p> {
    pub function: GlobalId,
    /// `None` if the function is text, in which an address takes a label.
    pub offsets: Option<&'p [u32]>,
    pub marks: Vec<u32>,
}

/// The start of an instruction, or the byte after that. The second stands for any time at which it
/// is partly done: a call that has yet to return, or a row that is several instructions of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(u32);

impl Moment {
    pub fn before(position: u32) -> Self {
        Self(2 * position)
    }

    pub fn during(position: u32) -> Self {
        Self(2 * position + 1)
    }

    pub fn over(positions: &Range<u32>) -> Range<Self> {
        Self::before(positions.start)..Self::before(positions.end)
    }
}

impl Points<'_> {
    pub fn at(&mut self, position: u32) -> Content {
        self.address(Moment::before(position))
    }

    fn address(&mut self, moment: Moment) -> Content {
        if let Some(offset) = self.offset(moment) {
            return Content::Code(self.function, offset);
        }
        self.marks.push(moment.0 / 2);
        Content::Mark(self.function, moment.0 / 2, moment.0 % 2)
    }

    fn offset(&self, Moment(half): Moment) -> Option<u32> {
        let [start, end] = [half / 2, half.div_ceil(2)].map(|position| position as usize);
        self.offsets.map(|offsets| offsets[end].min(offsets[start] + 1))
    }

    /// In bytes, if that is known.
    #[inline]
    pub fn distance(&self, from: u32, to: u32) -> Option<u32> {
        self.offsets.map(|offsets| offsets[to as usize] - offsets[from as usize])
    }

    /// Appends that as four bytes.
    pub fn write_distance(&mut self, from: u32, to: u32, out: &mut Table) {
        match self.distance(from, to) {
            Some(bytes) => out.bytes.extend(bytes.to_le_bytes()),
            None => {
                self.marks.extend([from, to]);
                out.field(4, Content::Distance(self.function, from, to));
            }
        }
    }
}

/// Starts the lists of a unit, in either section.
pub(crate) fn begin(context: Context, out: &mut Table) -> usize {
    if !context.is_version_5 {
        return 0;
    }
    let start = begin_unit(out);
    out.bytes.extend([5, 0, context.address_size(), 0, 0, 0, 0, 0]);
    start
}

pub(crate) fn end(context: Context, out: &mut Table, start: usize) {
    if context.is_version_5 {
        end_unit(out, start);
    }
}

fn end_list(context: Context, out: &mut Table) {
    let size = if context.is_version_5 { 1 } else { 2 * context.address_size() };
    out.bytes.resize(out.bytes.len() + usize::from(size), 0);
}

/// Appends the list of a unit's own ranges.
pub(crate) fn whole_functions(context: Context, functions: &Functions, out: &mut Table) {
    for (_, function) in functions {
        out.bytes.extend(context.is_version_5.then_some(DW_RLE_start_end.0));
        function.bounds.into_iter().for_each(|bound| out.field(context.address_size(), bound));
    }
    end_list(context, out);
}

/// Appends a list of ranges or, if they have expressions, of locations. Returns its offset.
pub(crate) fn write<'e>(
    context: Context,
    points: &mut Points,
    entries: impl Iterator<Item = (Range<Moment>, Option<&'e [u8]>)>,
    out: &mut Table,
) -> u32 {
    let (start, size) = (out.end().bytes, context.address_size());
    let mut has_base = false;
    for (range, expression) in entries {
        let [base, pair, whole] = match expression {
            Some(_) => [DW_LLE_base_address.0, DW_LLE_offset_pair.0, DW_LLE_start_end.0],
            None => [DW_RLE_base_address.0, DW_RLE_offset_pair.0, DW_RLE_start_end.0],
        };
        let too_long = expression.is_some_and(|bytes| bytes.len() > u16::MAX.into());
        let offsets = [range.start, range.end].map(|it| points.offset(it));
        if too_long || offsets[0].is_some() && offsets[0] == offsets[1] {
            continue;
        }
        if let [Some(from), Some(to)] = offsets {
            if !std::mem::replace(&mut has_base, true) {
                match context.is_version_5 {
                    true => out.bytes.push(base),
                    false => out.bytes.extend(&[0xff; 8][..size.into()]),
                }
                out.field(size, points.at(0));
            }
            out.bytes.extend(context.is_version_5.then_some(pair));
            for offset in [from, to].map(u64::from) {
                match context.is_version_5 {
                    true => uleb128(&mut out.bytes, offset),
                    false => out.bytes.extend(&offset.to_le_bytes()[..size.into()]),
                }
            }
        } else {
            out.bytes.extend(context.is_version_5.then_some(whole));
            [range.start, range.end].into_iter().for_each(|it| out.field(size, points.address(it)));
        }
        let Some(expression) = expression else { continue };
        match context.is_version_5 {
            true => uleb128(&mut out.bytes, expression.len() as u64),
            false => out.bytes.extend((expression.len() as u16).to_le_bytes()),
        }
        out.bytes.extend_from_slice(expression);
    }
    end_list(context, out);
    start
}
