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

#[cfg(feature = "full")]
#[test]
fn a_queue_does_what_a_b_tree_does_wherever_it_is_changed() {
    use crate::{MessageId, PeerId, id::Stream};

    let id = |at: u64| MessageId {
        peer: PeerId::from_bytes([(at / 300) as u8; 32]),
        number: Stream::ALL.start().at(at % 300),
    };
    for seed in 0..20 {
        let (mut rng, mut end) = (fastrand::Rng::with_seed(seed), 1);
        let (mut queue, mut tree) = (super::QueueMap::default(), BTreeMap::new());
        for step in 0..1_000 {
            end += rng.u64(1..3);
            let anywhere = id(rng.u64(..end));
            let (added, removed) = match rng.u64(..4 + 5 * seed) {
                0 => (Some(anywhere), None),
                1 => (None, Some(anywhere)),
                2 => (None, tree.keys().next().copied()),
                _ => (Some(id(end)), None),
            };
            if let Some(key) = added {
                queue.insert(key, step);
                tree.insert(key, step);
            }
            if let Some(key) = removed {
                assert_eq!(queue.remove(&key), tree.remove(&key), "seed {seed}");
            }
            let key = id(rng.u64(..end + 2));
            assert_eq!(queue.get(&key), tree.get(&key), "seed {seed}");
            assert!(queue.range(key..).take(3).eq(tree.range(key..).take(3)), "seed {seed}");
            assert_eq!(queue.first_key_value(), tree.first_key_value(), "seed {seed}");
        }
        assert!(queue.iter().eq(&tree), "seed {seed}");
    }
}
