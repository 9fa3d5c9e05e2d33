//! The ranges of points in which a web is live, while coalescing adds to them in any order.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::Point;

/// Beyond this many ranges, inserting into an array would take quadratic time.
const MOST_SHORT: usize = 256;

/// A start, and the end that is just past the range.
pub(super) type Range = (Point, Point);

pub(super) enum Life {
    /// Ascending. Ranges that touch are one, which keeps a chain of ties short.
    Short(SmallVec<[Range; 2]>),
    Long(BTreeMap<Point, Point>),
}

impl Default for Life {
    fn default() -> Self {
        Self::Short(SmallVec::new())
    }
}

impl Life {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Short(ranges) => ranges.len(),
            Self::Long(ranges) => ranges.len(),
        }
    }

    /// Takes time in proportion to this life, so it should be the shorter.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        match self {
            Self::Short(ranges) => ranges.iter().any(|&range| other.meets(range)),
            Self::Long(ranges) => ranges.iter().any(|(&start, &end)| other.meets((start, end))),
        }
    }

    /// For a life that this one does not overlap.
    pub(super) fn absorb(&mut self, other: Self) {
        match other {
            Self::Short(ranges) => ranges.into_iter().for_each(|range| self.insert(range)),
            Self::Long(ranges) => ranges.into_iter().for_each(|range| self.insert(range)),
        }
    }

    fn meets(&self, (start, end): Range) -> bool {
        match self {
            Self::Short(ranges) => {
                let next = ranges.get(ranges.partition_point(|range| range.1 <= start));
                next.is_some_and(|next| next.0 < end)
            }
            Self::Long(ranges) => ranges.range(..end).next_back().is_some_and(|it| *it.1 > start),
        }
    }

    fn insert(&mut self, (start, end): Range) {
        let ranges = match self {
            Self::Short(ranges) => ranges,
            Self::Long(ranges) => return ranges.extend([(start, end)]),
        };
        let at = ranges.partition_point(|range| range.1 <= start);
        let follows = at > 0 && ranges[at - 1].1 == start;
        match (follows, ranges.get(at).is_some_and(|next| next.0 == end)) {
            (true, true) => ranges[at - 1].1 = ranges.remove(at).1,
            (true, false) => ranges[at - 1].1 = end,
            (false, true) => ranges[at].0 = start,
            (false, false) => ranges.insert(at, (start, end)),
        }
        if ranges.len() > MOST_SHORT {
            *self = Self::Long(ranges.iter().copied().collect());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_life_has_the_gaps_of_a_short_one() {
        let one = |range| Life::Short([range].into_iter().collect());
        for count in [3, 2 * MOST_SHORT as Point] {
            let mut life = Life::default();
            (0..count).rev().for_each(|step| life.absorb(one((10 * step, 10 * step + 4))));
            let found = [(13, 14), (14, 20), (19, 21), (5, 16)].map(|it| one(it).overlaps(&life));
            assert_eq!(found, [true, false, true, true]);
            assert!(life.overlaps(&one((23, 24))) && !life.overlaps(&one((24, 30))));
        }
    }
}
