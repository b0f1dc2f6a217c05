//! What a leaf finds in its flash.

use reprise_courier::{
    PeerId,
    store::{Batch, Key, Store},
};
use reprise_leaf::flash::{FlashStore, SimulatedFlash};

/// A chip with a few records, of which any bytes are then overwritten.
pub fn store((lengths, damage): ([u8; 4], Vec<(u16, &[u8])>)) {
    let (chip, peer) = (SimulatedFlash::<1024, 4>::with_pages(8), PeerId::from_bytes([1; 32]));
    let put = |name: u8, length: u8| {
        let record = (Key { peer, name: [name; 14] }, Some(vec![name; length.into()]));
        Batch { records: [record].into_iter().collect(), ..Batch::default() }
    };
    let mut store = FlashStore::open(chip.clone()).expect("the chip is blank");
    for (name, length) in (0..).zip(lengths) {
        store.commit(put(name, length)).expect("there is room");
    }
    chip.alter(|bytes| {
        for (at, written) in damage {
            let at = usize::from(at) % bytes.len();
            bytes[at..].iter_mut().zip(written).for_each(|(byte, written)| *byte = *written);
        }
    });

    let Ok(mut store) = FlashStore::open(chip) else { return };
    store.peers_needed_at_start().ok();
    if let (Ok(()), Ok(records)) = (store.commit(put(9, 200)), store.records_of(peer)) {
        assert!(records.iter().any(|(key, bytes)| key.name == [9; 14] && *bytes == [9; 200]));
    }
}
