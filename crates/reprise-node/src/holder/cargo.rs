//! The packets that a device carries for others.

use alloc::vec::Vec;

use reprise_courier::{
    Capacity, Timestamp,
    collections::{Map, Set},
};
use reprise_seal::Address;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::hop::NotHeld;

/// How many other carriers one of them gives a parcel to. With the hop limit, it bounds a flood.
const MAX_COPIES: usize = 4;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Parcel {
    pub from: Address,
    pub to: Address,
    /// The neighbour that it came from, whose share it takes.
    pub brought_by: Address,
    /// This one included.
    pub carriers_left: u8,
    pub expires: Timestamp,
    pub passed_to: Vec<Address>,
    #[serde(with = "serde_bytes")]
    pub packet: Vec<u8>,
}

impl Parcel {
    pub fn may_pass_to(&self, carrier: Address) -> bool {
        let has_had_it =
            [self.from, self.brought_by].iter().chain(&self.passed_to).any(|&it| it == carrier);
        self.carriers_left > 1 && self.passed_to.len() < MAX_COPIES && !has_had_it
    }

    fn size(&self) -> Capacity {
        Capacity { count: 1, bytes: self.packet.len() as u64 }
    }

    /// The addresses count, so that nobody can shut a packet out by bringing it under other ones.
    fn digest(&self) -> [u8; 32] {
        let ends = Sha256::new_with_prefix(self.from.to_bytes()).chain_update(self.to.to_bytes());
        ends.chain_update(&self.packet).finalize().into()
    }
}

/// In the order in which they came, which is the order that a file's chunks need.
#[derive(Debug, Default)]
pub(crate) struct Cargo {
    parcels: Map<u64, Parcel>,
    next_serial: u64,
    digests: Set<[u8; 32]>,
    used: Capacity,
    shares: Map<Address, Capacity>,
}

impl Cargo {
    /// Returns its serial, or `None` if it is held already.
    pub fn take(&mut self, parcel: Parcel, room: Capacity) -> Result<Option<u64>, NotHeld> {
        let half = Capacity { count: room.count.div_ceil(2), bytes: room.bytes / 2 };
        let share = self.shares.get(&parcel.brought_by).copied().unwrap_or_default();
        match parcel.size() {
            _ if self.digests.contains(&parcel.digest()) => Ok(None),
            size if !half.holds(size) => Err(NotHeld::TooLarge),
            size if !half.holds(share + size) => Err(NotHeld::SenderQuota),
            size if !room.holds(self.used + size) => Err(NotHeld::Unavailable),
            _ => {
                let serial = self.next_serial;
                self.insert(serial, parcel);
                Ok(Some(serial))
            }
        }
    }

    pub fn insert(&mut self, serial: u64, parcel: Parcel) {
        let share = self.shares.entry(parcel.brought_by).or_default();
        (*share, self.used) = (*share + parcel.size(), self.used + parcel.size());
        self.next_serial = self.next_serial.max(serial.saturating_add(1));
        self.digests.insert(parcel.digest());
        self.parcels.insert(serial, parcel);
    }

    pub fn remove(&mut self, serial: u64) {
        let Some(parcel) = self.parcels.remove(&serial) else { return };
        self.digests.remove(&parcel.digest());
        self.used = self.used - parcel.size();
        let share = self.shares.remove(&parcel.brought_by).unwrap_or_default() - parcel.size();
        self.shares.extend((share.count > 0).then_some((parcel.brought_by, share)));
    }

    pub fn get(&self, serial: u64) -> Option<&Parcel> {
        self.parcels.get(&serial)
    }

    pub fn note_passed(&mut self, serial: u64, to: Address) {
        self.parcels.entry(serial).and_modify(|parcel| parcel.passed_to.push(to));
    }

    pub fn starting_at(&self, serial: u64) -> impl Iterator<Item = (u64, &Parcel)> {
        self.parcels.range(serial..).map(|(&serial, parcel)| (serial, parcel))
    }

    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    pub fn used(&self) -> Capacity {
        self.used
    }
}
