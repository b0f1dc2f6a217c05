//! What members say to each other about the group itself, in the courier's control channel.

use alloc::vec::Vec;
use core::mem;

use reprise_courier::{Channel, Message, MessageId, PeerId, collections::Map};
use reprise_seal::{self as seal, Address, GroupId, Heading, Refusal};
use serde::{Deserialize, Serialize};

use super::{Group, GroupInfo, Membership, Wish, succession::Declined};
use crate::{
    FULL, Named, Node, Notice,
    name::address_of,
    records::{Record, prefix_of},
    wire::{decode, encode},
};

/// With so many unsettled, no reply is added. One peer may have a reply due in every group.
const MAX_NOTES: usize = 16 * MAX_NOTES_PER_PEER;
const MAX_NOTES_PER_PEER: usize = GroupInfo::MAX_GROUPS;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Note<'a> {
    /// With the members in order of seniority.
    Welcome(&'a [u8], Vec<Address>),
    Commit(&'a [u8]),
    /// To the steward.
    Wishes(Request),
    /// From a steward that is leaving, to its successor.
    HandOver(Request),
    /// To the steward: I cannot follow. Add me anew, with this key package.
    Rejoin(&'a [u8]),
    /// The answer to a request of that epoch.
    Declined(u64, Declined),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Request {
    /// Its sender's.
    pub epoch: u64,
    pub wishes: Map<Address, Wish>,
}

impl Node {
    /// Returns whether it is in the outbox.
    pub(super) fn send_note(&mut self, id: GroupId, to: Address, note: &Note) -> bool {
        let message = Message::new(encode(&(id, note))).channel(Some(Channel::Control)).pinned();
        let Ok(sent) = self.enqueue(to.peer(), message) else { return false };
        self.state.groups.hidden.insert(sent);
        self.state.group_mut(id.peer()).into_iter().for_each(|group| group.state.notes.push(sent));
        true
    }

    /// Anyone can prompt one, and notes are outside the outbox's caps. One that is not sent will be
    /// prompted again.
    pub(super) fn send_reply(&mut self, id: GroupId, to: Address, note: &Note) {
        let unsettled = &self.state.groups.hidden;
        let theirs = unsettled.iter().filter(|note| note.peer() == to.peer());
        if unsettled.len() < MAX_NOTES && theirs.count() < MAX_NOTES_PER_PEER {
            self.send_note(id, to, note);
        }
    }

    /// Twice the room that replies get, so that no stranger can stop a group from changing.
    pub(super) fn has_room_for_commit(&self) -> bool {
        self.state.groups.hidden.len() < 2 * MAX_NOTES
    }

    /// After a start: the notes that were on their way, and any copy whose send was damaged.
    pub(crate) fn find_group_traffic(&mut self) {
        let pending = self.courier.outbox().map(|pending| pending.id);
        let all = pending.chain(self.courier.settled().map(|event| event.id));
        let groups = &mut self.state.groups;
        groups.hidden.extend(
            all.filter(|&id| id.channel().is_some() && groups.sends.with_copy(id).is_none()),
        );
        groups.has_news = true;
    }

    /// At once, since the next frame may be a message that needs what a note brings.
    pub(crate) fn read_notes(&mut self) {
        while FULL
            && let Some(note) = self.courier.take_control()
            && let Some(from) = address_of(note.id.peer())
        {
            if !self.config.joins_groups {
                continue;
            }
            let read = decode(&note.payload).and_then(|(id, note)| self.on_note(from, id, note));
            read.unwrap_or_else(|why| self.refuse(from, why));
        }
    }

    pub(super) fn confirm_hidden_events(&mut self) {
        if !mem::take(&mut self.state.groups.has_news) {
            return;
        }
        let events = self.state.groups.hidden.iter().filter_map(|&id| self.courier.event(id));
        for (id, arrived) in events.map(|it| (it.id, it.outcome.is_delivered())).collect::<Vec<_>>()
        {
            self.courier.confirm_settled(id);
            self.state.groups.hidden.remove(&id);
            self.on_note_settled(id, arrived);
        }
    }

    fn on_note_settled(&mut self, note: MessageId, arrived: bool) -> Option<()> {
        let (&id, _) =
            self.state.groups.all.iter().find(|(_, group)| group.state.notes.contains(&note))?;
        let group = self.state.group_mut(id)?;
        group.state.notes.retain(|&other| other != note);
        let to = *group.members.iter().find(|member| member.peer() == note.peer())?;
        if !arrived {
            group.on_note_lost(to);
        }
        Some(())
    }

    fn on_note(&mut self, from: Address, id: GroupId, note: Note) -> Result<(), Refusal> {
        let followed = match note {
            Note::Welcome(welcome, seniority) => self.on_welcome(from, id, welcome, seniority),
            Note::Commit(commit) => self.on_commit(from, id, commit),
            Note::Wishes(request) => return self.on_wishes(from, id, request),
            Note::HandOver(request) => return self.on_hand_over(from, id, request),
            Note::Rejoin(package) => {
                let group = self.state.group_mut(id.peer()).filter(|it| it.members.contains(&from));
                group.ok_or(Refusal::NotAMember)?.hear(from, Map::from_iter([(from, Wish::Anew)]));
                return self.on_package(from, package);
            }
            Note::Declined(epoch, why) => {
                self.on_declined(from, id, epoch, why);
                Ok(())
            }
        };
        // With no room, it could only refuse the next Welcome too.
        let could_join = self.state.groups.get(id.peer()).is_some() || self.state.groups.has_room();
        if followed.is_err_and(|why| why != Refusal::NotAMember) && could_join {
            let package = self.package_for(from.peer())?;
            self.send_reply(id, from, &Note::Rejoin(package.as_bytes()));
        }
        followed
    }

    fn on_welcome(
        &mut self,
        from: Address,
        id: GroupId,
        welcome: &[u8],
        seniority: Vec<Address>,
    ) -> Result<(), Refusal> {
        let (me, now, groups) = (self.address(), self.time(), &mut self.state.groups);
        let before = groups.get(id.peer());
        // Two groups under one record's name would take each other's place on disk.
        let clashes = |&other: &PeerId| prefix_of(other) == prefix_of(id.peer());
        let has_room = groups.has_room() && !groups.all.keys().any(clashes);
        if !before.map_or(has_room, |group| group.members.contains(&from)) {
            return Err(Refusal::NotAMember);
        }
        let (mls, inviter) =
            seal::Group::join(&self.device, &mut self.state.keyring, welcome, now)?;
        let is_newer = before.is_none_or(|group| group.mls.epoch() < mls.epoch());
        let is_small = mls.members().count() <= GroupInfo::MAX_MEMBERS;
        if inviter != from || mls.id() != id.to_bytes() || !is_newer || !is_small {
            return Err(Refusal::NotAMember);
        }
        let mut state = Membership { seniority, ..Membership::new(id, me, from, now) };
        state.wishes = before.map(|group| group.state.wishes.clone()).unwrap_or_default();
        state.wishes.retain(|_, wish| *wish != Wish::Anew);
        state.wishes_sent = state.wishes.is_empty();
        let former = groups.all.remove(&id.peer()).map(|group| group.mls);
        self.add_group(Group { former, ..Group::new(mls, state) });
        self.on_new_epoch(id);
        Ok(())
    }

    fn on_commit(&mut self, from: Address, id: GroupId, commit: &[u8]) -> Result<(), Refusal> {
        let (now, epoch) = (self.time(), Heading::of(commit)?.epoch);
        let group = self.state.group_mut(id.peer()).ok_or(Refusal::OutOfStep)?;
        if epoch < group.mls.epoch() {
            return Ok(());
        }
        if from != group.state.steward && Some(from) != group.successor() {
            let is_member = group.members.contains(&from);
            return Err(if is_member { Refusal::OutOfStep } else { Refusal::NotAMember });
        }
        if group.mls.apply(from, commit, now)?
            && group.mls.members().count() <= GroupInfo::MAX_MEMBERS
        {
            group.state.wishes_sent &= from == group.state.steward || group.state.wishes.is_empty();
            group.state.steward = from;
        } else {
            self.state.groups.all.remove(&id.peer());
        }
        self.on_new_epoch(id);
        Ok(())
    }

    pub(super) fn on_new_epoch(&mut self, id: GroupId) {
        self.state.changed.insert(Record::Group(prefix_of(id.peer())));
        let (now, keep) = (self.time(), self.config.retention());
        if let Some(group) = self.state.group_mut(id.peer()) {
            group.follow_roster();
            group.forget_old_keys(now, keep);
            for member in group.members.clone() {
                self.courier.call_back(member.peer());
            }
        }
        self.cancel_copies_to_outsiders(id.peer());
        self.notify(Notice::GroupChanged(id));
    }
}
