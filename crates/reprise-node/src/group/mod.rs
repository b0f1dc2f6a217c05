//! Small groups.
//!
//! There is one rule for concurrent commits: only the group's steward commits. Any other member
//! sends it a wish, and it grants wishes in the order in which they reach it. All that members say
//! to each other goes as ordinary messages between two of them, so it is as reliable as those are.

mod calls;
mod notes;
mod sends;
mod steward;
mod succession;

use alloc::vec::Vec;

use reprise_courier::{
    MessageId, PeerId,
    collections::{Map, Set},
};
use reprise_seal::{self as seal, Address, Device, GroupId, Refusal, Retention, SavedGroup, Time};
use serde::{Deserialize, Serialize};

pub use calls::{GroupError, GroupInfo};
pub(crate) use sends::split_copy;

use crate::{
    FULL, Named,
    node::State,
    peer::MAX_STATE_BYTES,
    records::{Prefix, Record, prefix_of},
};

#[derive(Debug, Default)]
pub(crate) struct Groups {
    all: Map<PeerId, Group>,
    pub sends: sends::Sends,
    /// Those that may have a wish to send or to grant.
    to_tend: Set<PeerId>,
    /// Messages whose terminal events are the node's to confirm.
    hidden: Set<MessageId>,
    /// A commit has landed, so one of those may have an event.
    pub has_news: bool,
}

#[derive(Debug)]
pub(crate) struct Group {
    pub mls: seal::Group,
    /// What it was before this member was last added anew, for the messages that were on their way.
    former: Option<seal::Group>,
    state: Membership,
    /// The roster of `mls`, which is slow to read.
    members: Set<Address>,
    /// It has as many keys of skipped messages as it may.
    is_bloated: bool,
    /// There is a sign that it is out of step, here or at another member.
    in_doubt: bool,
}

type Saved<M> = (SavedGroup, Option<SavedGroup>, M);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Membership {
    id: GroupId,
    me: Address,
    /// Who made the last commit, unless it has been passed over.
    steward: Address,
    /// The members, from the one who has been in the longest.
    seniority: Vec<Address>,
    /// Those who have been passed over in this epoch.
    gone: Set<Address>,
    /// This steward is leaving and has asked another to take over, so it must make no commit.
    handed_over: bool,
    /// What this member wants and the roster does not show yet; at the steward, what anyone does.
    wishes: Map<Address, Wish>,
    /// Whether the steward has been sent them as they stand, or the next steward has.
    wishes_sent: bool,
    /// Notes that have not settled.
    notes: Vec<MessageId>,
    joined: Time,
    /// Whether anything has been said in this epoch. If not, its keys need no replacing.
    has_traffic: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Wish {
    In,
    Out,
    /// Out and in again, which gives a member new keys, or a state when it has lost its own.
    Anew,
}

/// What the sender of a message is to its group.
pub(crate) enum Standing {
    Member,
    Outsider,
    /// The Welcome or a commit has still to come.
    NotKnownYet,
}

impl Groups {
    pub fn get(&self, id: PeerId) -> Option<&Group> {
        FULL.then(|| self.all.get(&id))?
    }

    pub fn stored_as(&mut self, prefix: Prefix) -> Option<&mut Group> {
        self.all.values_mut().find(|group| prefix_of(group.state.id.peer()) == prefix)
    }

    pub fn insert(&mut self, group: Group) {
        self.to_tend.insert(group.state.id.peer());
        self.all.insert(group.state.id.peer(), group);
    }

    pub fn wake_all(&mut self) {
        if FULL {
            self.to_tend.extend(self.all.keys());
        }
    }

    pub fn wake_those_with(&mut self, peer: Address) {
        let has = |it: &Group| it.members.contains(&peer) || it.state.wishes.contains_key(&peer);
        if FULL {
            self.to_tend.extend(self.all.iter().filter(|(_, group)| has(group)).map(|(&id, _)| id));
        }
    }

    /// Whether a message to `member` would overtake the Welcome that it needs.
    pub fn owes_welcome(&self, id: GroupId, member: PeerId) -> bool {
        let group = self.all.get(&id.peer()).filter(|group| group.is_steward());
        group.is_some_and(|group| group.invited().any(|invited| invited.peer() == member))
    }

    pub fn standing(&self, id: PeerId, epoch: u64, sender: Address) -> Standing {
        match self.all.get(&id).filter(|group| group.mls.epoch() >= epoch) {
            Some(group) if group.members.contains(&sender) => Standing::Member,
            Some(_) => Standing::Outsider,
            None => Standing::NotKnownYet,
        }
    }
}

impl Group {
    fn new(mls: seal::Group, state: Membership) -> Self {
        let members = mls.members().collect();
        Self { mls, former: None, state, members, is_bloated: false, in_doubt: false }
    }

    pub fn restore(device: &Device, (saved, former, state): Saved<Membership>) -> Option<Self> {
        let is_bloated = saved.bytes() > MAX_STATE_BYTES;
        let former = former.and_then(|former| seal::Group::restore(device, former).ok());
        Some(Self {
            is_bloated,
            former,
            ..Self::new(seal::Group::restore(device, saved).ok()?, state)
        })
    }

    pub fn save(&mut self) -> Option<Saved<&Membership>> {
        let saved = self.mls.save().ok()?;
        self.is_bloated = saved.bytes() > MAX_STATE_BYTES;
        let former = self.former.as_mut().and_then(|former| former.save().ok());
        let former = former.filter(|former| former.bytes() <= MAX_STATE_BYTES);
        self.former.take_if(|_| former.is_none());
        Some((saved, former, &self.state))
    }

    /// Returns whether there were any.
    fn forget_old_keys(&mut self, now: Time, keep: Retention) -> bool {
        let expired = self.former.take_if(|_| now.since(self.state.joined) > keep.age).is_some();
        let all = self.former.iter_mut().chain([&mut self.mls]);
        all.fold(expired, |any, mls| mls.forget_old_epochs(now, keep) | any)
    }

    /// Who gets a message that is sent now: not those who are on their way out and, from the
    /// steward, also those who are on their way in.
    pub fn recipients(&self) -> impl Iterator<Item = Address> {
        let Membership { me, wishes, .. } = &self.state;
        let invited = wishes.keys().filter(|it| self.is_steward() && !self.members.contains(it));
        let all = self.members.iter().chain(invited).copied();
        all.filter(move |it| it != me && wishes.get(it) != Some(&Wish::Out))
    }

    fn is_steward(&self) -> bool {
        self.state.steward == self.state.me
    }

    fn is_leaving(&self) -> bool {
        self.state.wishes.get(&self.state.me) == Some(&Wish::Out)
    }

    fn wish(&mut self, member: Address, wish: Wish) {
        self.state.wishes.insert(member, wish);
        self.state.wishes_sent = false;
    }

    /// Reads the roster of a new epoch, and drops the wishes that it fulfils.
    fn follow_roster(&mut self) {
        (self.members, self.state.has_traffic) = (self.mls.members().collect(), false);
        (self.state.gone, self.state.handed_over) = (Set::new(), false);
        let mut new = self.members.clone();
        self.state.seniority.retain(|member| new.remove(member));
        self.state.seniority.extend(new);
        self.drop_fulfilled_wishes();
    }

    fn drop_fulfilled_wishes(&mut self) {
        let members = &self.members;
        self.state.wishes.retain(|it, wish| members.contains(it) != (*wish == Wish::In));
    }
}

impl Membership {
    fn new(id: GroupId, me: Address, steward: Address, joined: Time) -> Self {
        Self {
            id,
            me,
            steward,
            seniority: [me].into(),
            gone: Set::new(),
            handed_over: false,
            wishes: Map::new(),
            wishes_sent: true,
            notes: Vec::new(),
            joined,
            has_traffic: false,
        }
    }
}

impl State {
    /// A group that is about to change.
    fn group_mut(&mut self, id: PeerId) -> Option<&mut Group> {
        let group = self.groups.all.get_mut(&id)?;
        self.groups.to_tend.insert(id);
        self.changed.insert(Record::Group(prefix_of(id)));
        Some(group)
    }

    pub(crate) fn open_in_group(
        &mut self,
        (id, epoch): (PeerId, u64),
        from: Address,
        mls: &[u8],
        now: Time,
    ) -> Result<Vec<u8>, Refusal> {
        let group = self.group_mut(id).filter(|group| !group.is_bloated).ok_or(Refusal::KeyGone)?;
        group.state.has_traffic = true;
        let former = group.former.as_mut().filter(|former| epoch <= former.epoch());
        former.unwrap_or(&mut group.mls).open(from, mls, now)
    }
}
