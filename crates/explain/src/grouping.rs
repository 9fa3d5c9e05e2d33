//! Groups that keep the order of their input, so that no text depends on that of a hash map.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The values of each key, with the keys in the order in which they first come.
pub(crate) fn grouped<K: Clone + Eq + Hash, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut positions) = (Vec::<(K, Vec<V>)>::new(), FxHashMap::default());
    for (key, value) in pairs {
        let position = *positions.entry(key.clone()).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(value);
    }
    groups
}

/// Each item once, with how often it comes.
pub(crate) fn tallied<K: Clone + Eq + Hash>(items: impl IntoIterator<Item = K>) -> Vec<(K, usize)> {
    let groups = grouped(items.into_iter().map(|item| (item, ())));
    groups.into_iter().map(|(item, all)| (item, all.len())).collect()
}
