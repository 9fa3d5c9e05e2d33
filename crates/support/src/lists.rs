//! A list for each handle, all in one vector.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::{Id, Span};

/// Lists whose lengths are settled, indexed by the handle `I`.
pub struct Lists<I, T> {
    /// Where each list starts, and where the last ends.
    bounds: Vec<u32>,
    items: Vec<T>,
    id: PhantomData<fn(I)>,
}

impl<I, T> Default for Lists<I, T> {
    fn default() -> Self {
        Self { bounds: Vec::new(), items: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T: Copy> Lists<I, T> {
    /// Deals `items` out to `count` lists in linear time. Each list keeps their order.
    pub fn deal(count: usize, items: impl Iterator<Item = (I, T)> + Clone) -> Self {
        // Each length is counted two places on. Dealing then moves the start of each list from
        // one place on to its end, which is the start of the next.
        let mut bounds = vec![0u32; count + 2];
        items.clone().for_each(|(id, _)| bounds[id.index() + 2] += 1);
        let mut total = 0;
        for bound in &mut bounds {
            total += *bound;
            *bound = total;
        }
        let filler = items.clone().next();
        let mut dealt = filler.map_or(Vec::new(), |(_, item)| vec![item; total as usize]);
        items.for_each(|(id, item)| {
            let next = &mut bounds[id.index() + 1];
            dealt[*next as usize] = item;
            *next += 1;
        });
        Self { bounds, items: dealt, id: PhantomData }
    }
}

impl<I: Id, T> Lists<I, T> {
    /// Where a list is in [`items`](Self::items).
    #[inline]
    pub fn span(&self, id: I) -> Span {
        let (start, end) = (self.bounds[id.index()], self.bounds[id.index() + 1]);
        Span { start, len: end - start }
    }

    /// All lists, one after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Gives up the items. Only [`span`](Self::span) is of use after that.
    pub fn take_items(&mut self) -> Vec<T> {
        std::mem::take(&mut self.items)
    }
}

impl<I: Id, T> Index<I> for Lists<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, id: I) -> &[T] {
        &self.items[self.bounds[id.index()] as usize..self.bounds[id.index() + 1] as usize]
    }
}

impl<I: Id, T> IndexMut<I> for Lists<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut [T] {
        &mut self.items[self.bounds[id.index()] as usize..self.bounds[id.index() + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::Lists;

    crate::define_id! {
        pub struct Key;
    }

    #[test]
    fn each_list_keeps_the_order_of_its_items() {
        let items = [(Key(2), 'a'), (Key(0), 'b'), (Key(2), 'c'), (Key(3), 'd')];
        let lists = Lists::deal(5, items.into_iter());
        let found = [0, 1, 2, 3, 4].map(|key| String::from_iter(&lists[Key(key)]));
        assert_eq!(found, ["b", "", "ac", "d", ""]);
        assert_eq!((Key::NONE.some(), Key(2).index()), (None, 2));
    }
}
