//! Between memory and the store. The node's records go in the courier's batches, so a ratchet, a
//! message and its place in a box always change together, before anything is sent.

use alloc::{collections::BTreeSet, vec::Vec};
use core::mem;

use reprise_courier::{
    self as courier, BlobId, LoadError, PeerId,
    codec::{DecodeError, decode, encode},
    store::{Batch, Engine, Key},
};
use reprise_seal::SavedGroup;

use super::{Node, State};
use crate::{
    FULL, Named, Notice, Output,
    group::Group,
    name::address_of,
    peer::{Kept, Peer},
    records::Record,
    timers::Timer,
};

/// How far a node has come since it was made, or since a commit failed.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) enum Start {
    #[default]
    Empty,
    /// The records that belong to no peer are in.
    Loading,
    Running,
}

impl Engine for Node {
    fn load(&mut self, id: PeerId, records: Vec<(Key, Vec<u8>)>) -> Result<(), LoadError> {
        if self.missing_for(id) != Some(id) {
            return Ok(());
        }
        let (ours, couriers): (Vec<_>, _) =
            records.into_iter().partition(|&(key, _)| Record::of(key).is_some());
        for (_, bytes) in &ours {
            if let Err(DecodeError::Version(format)) = decode::<()>(bytes) {
                return Err(LoadError { format });
            }
        }
        self.courier.load(id, couriers)?;

        let mut kept = Kept::default();
        for (key, bytes) in ours {
            if self.adopt(key, &bytes, &mut kept).is_none() {
                self.state.damaged.push(key);
                self.notify(Notice::Courier(courier::Notice::Corrupt(key)));
            }
        }
        let Some(address) = address_of(id) else {
            self.state.start = Start::Loading;
            return Ok(());
        };
        self.state.peers.insert(id, Peer::new(&self.device, address, kept));
        self.state.to_tend.insert(id);
        self.state.groups.wake_those_with(address);
        if FULL {
            self.resume_waiting(id);
        }
        Ok(())
    }

    fn missing_for(&self, recipient: PeerId) -> Option<PeerId> {
        let is_missing = |peer: &PeerId| !self.state.peers.contains_key(peer);
        if self.state.start == Start::Empty {
            return Some(PeerId::NOBODY);
        }
        match self.state.groups.get(recipient) {
            Some(group) => group.recipients().map(Named::peer).find(is_missing),
            None => Some(recipient).filter(is_missing).filter(|&peer| address_of(peer).is_some()),
        }
    }

    fn linked_peers(&self) -> Vec<PeerId> {
        let mut peers = self.courier.linked_peers();
        peers.push(PeerId::NOBODY);
        peers
    }

    fn blobs(&self) -> BTreeSet<BlobId> {
        self.courier.blobs()
    }
}

impl Node {
    /// Frees the memory of every peer that has no direct link, message or event. It does nothing
    /// while anything is uncommitted.
    pub fn unload_idle_peers(&mut self) {
        if !self.has_changes() && !self.courier.is_committing() {
            if FULL {
                self.close_idle_routes();
            }
            self.courier.unload_idle_peers();
            self.state.peers.retain(|&peer, _| self.courier.is_loaded(peer));
        }
    }

    /// Asks the host for a peer unless it is loaded. Returns whether it is.
    pub(crate) fn require(&mut self, peer: PeerId) -> bool {
        let is_loaded = self.state.peers.contains_key(&peer);
        if !is_loaded && !self.state.waiting.contains_key(&peer) {
            self.state.waiting.insert(peer, Vec::new());
            self.state.after_commit.push_back(Output::Load(peer));
        }
        is_loaded
    }

    /// The first poll is the sign that the host has restored everything.
    pub(super) fn finish_starting(&mut self) -> bool {
        if self.state.start == Start::Loading {
            self.state.start = Start::Running;
            if FULL {
                self.find_group_traffic();
            }
            self.timers.set(Timer::Tidy, Some(self.courier.steady_time()));
        }
        self.state.start == Start::Running
    }

    pub(super) fn has_changes(&self) -> bool {
        let State { changed, keyring, damaged, .. } = &self.state;
        !changed.is_empty() || keyring.has_changes() || !damaged.is_empty()
    }

    pub(super) fn begin_commit(&mut self, mut batch: Batch) -> Batch {
        for record in mem::take(&mut self.state.changed) {
            batch.records.push((record.key(), self.save(record)));
        }
        let packages = self.state.keyring.take_changes();
        batch
            .records
            .extend(packages.map(|(id, it)| (Record::KeyPackage(id).key(), it.map(encode))));
        batch.set_aside.append(&mut self.state.damaged);
        batch
    }

    pub(super) fn on_committed(&mut self) {
        self.pass(courier::Input::Committed);
        self.state.groups.has_news = true;
    }

    /// Keys that were drawn and not stored have not left the device, so forgetting them is safe.
    pub(super) fn on_commit_failed(&mut self) {
        let hang_ups =
            self.state.after_commit.drain(..).filter(|it| matches!(it, Output::HangUp(_)));
        self.state = State { after_commit: hang_ups.collect(), ..State::default() };
        if FULL {
            self.start_links_afresh();
        }
        self.pass(courier::Input::CommitFailed);
    }

    /// `None` if it is damaged.
    fn adopt(&mut self, key: Key, bytes: &[u8], kept: &mut Kept<SavedGroup>) -> Option<()> {
        let State { keyring, groups, cargo, .. } = &mut self.state;
        match Record::of(key)? {
            Record::KeyPackage(id) => keyring.restore(id, decode(bytes).ok()?),
            Record::Peer(_) => *kept = decode(bytes).ok()?,
            _ if !FULL => return None,
            Record::Group(_) => groups.insert(Group::restore(&self.device, decode(bytes).ok()?)?),
            Record::GroupSend(_) => groups.sends.insert(decode(bytes).ok()?),
            Record::Parcel(serial) => cargo.insert(serial, decode(bytes).ok()?),
        }
        Some(())
    }

    /// A record as it now stands, or `None` if there is none.
    fn save(&mut self, record: Record) -> Option<Vec<u8>> {
        let State { peers, groups, cargo, .. } = &mut self.state;
        Some(match record {
            Record::Peer(peer) => encode(&peers.get_mut(&peer)?.save()),
            _ if !FULL => return None,
            Record::Group(prefix) => encode(&groups.stored_as(prefix)?.save()?),
            Record::GroupSend(number) => encode(groups.sends.stored_as(number)?),
            Record::Parcel(serial) => encode(cargo.get(serial)?),
            Record::KeyPackage(_) => return None,
        })
    }
}
