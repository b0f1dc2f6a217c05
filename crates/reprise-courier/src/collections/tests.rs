use alloc::collections::{BTreeMap, BTreeSet};
use core::ops::Bound::{Excluded, Included, Unbounded};

use super::{map::Map, set::Set};
use crate::codec::{decode, encode};

#[test]
fn a_sorted_vector_does_what_a_b_tree_does_and_has_its_bytes() {
    for seed in 0..50 {
        let (mut rng, mut map, mut tree) =
            (fastrand::Rng::with_seed(seed), Map::new(), BTreeMap::new());
        for _ in 0..200 {
            let (key, value) = (rng.u8(..24), rng.u8(..));
            match rng.u8(..12) {
                0 => assert_eq!(map.remove(&key), tree.remove(&key), "seed {seed}"),
                1 => assert_eq!(map.pop_first(), tree.pop_first(), "seed {seed}"),
                2 => assert_eq!(map.entry(key).or_default(), tree.entry(key).or_default()),
                3 => assert!(map.split_off(&key).into_iter().eq(tree.split_off(&key))),
                4 => {
                    map.retain(|_, other| *other < value);
                    tree.retain(|_, other| *other < value);
                }
                _ => assert_eq!(map.insert(key, value), tree.insert(key, value), "seed {seed}"),
            }
            let mut bound = |at| [Included(at), Excluded(at), Unbounded][rng.usize(..3)];
            let keys = (bound(key / 2), bound(key + 1));
            assert!(map.range(keys).eq(tree.range(keys)), "seed {seed}");
            assert_eq!(map.get(&value), tree.get(&value), "seed {seed}");
            assert_eq!(decode(&encode(&tree)).as_ref(), Ok(&map), "seed {seed}");
            let set: Set<_> = map.values().collect();
            assert_eq!(encode(&set), encode(&BTreeSet::from_iter(tree.values())), "seed {seed}");
        }
    }
}
