//! What an app can do with a group. A change is a wish until the steward has granted it, which
//! [`Notice::GroupChanged`] tells.

use alloc::vec::Vec;

use reprise_courier::Timestamp;
use reprise_seal::{self as seal, Address, GroupId};

use super::{Group, Groups, Membership, Wish};
use crate::{Named, Node, Notice};

/// A group that this device is in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupInfo {
    /// What to send to.
    pub id: GroupId,
    /// This device included.
    pub members: Vec<Address>,
    /// Those that this device has asked to add, and who are not members yet.
    pub invited: Vec<Address>,
    /// Who makes every change. While it is away, messages flow and changes wait.
    pub steward: Address,
    /// How many changes and key updates there have been.
    pub epoch: u64,
}

impl GroupInfo {
    /// A message takes a place in the outbox for each.
    pub const MAX_MEMBERS: usize = 32;
    /// They are all in memory, and anyone can invite a device to one.
    pub const MAX_GROUPS: usize = 256;
}

/// Why a group was left as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum GroupError {
    #[error("this device is not in that group")]
    Unknown,
    #[error("that device is not in the group")]
    NotAMember,
    #[error("a group has at most {} members", GroupInfo::MAX_MEMBERS)]
    TooManyMembers,
    #[error("a device is in at most {} groups", GroupInfo::MAX_GROUPS)]
    TooManyGroups,
}

impl Node {
    /// Makes a group, with this device as its steward. It can be written to at once: the others get
    /// what was sent when they have joined.
    pub fn create_group(
        &mut self,
        now: Timestamp,
        others: &[Address],
    ) -> Result<GroupId, GroupError> {
        self.tell_time(now);
        if !self.state.groups.has_room() {
            return Err(GroupError::TooManyGroups);
        }
        let (id, me, now) = (self.device.new_group_id(), self.address(), self.time());
        let mls = seal::Group::create(&self.device, &id.to_bytes(), now);
        let mls = mls.expect("a group of one needs nothing from outside");
        let mut group = Group::new(mls, Membership::new(id, me, me, now));
        others.iter().try_for_each(|&member| group.invite(member))?;
        self.add_group(group);
        self.notify(Notice::GroupChanged(id));
        Ok(id)
    }

    /// Asks for a device to be added. It reads what is sent from then on.
    pub fn add_member(&mut self, id: GroupId, member: Address) -> Result<(), GroupError> {
        let group = self.own_group(id)?;
        // It takes back a removal, which the steward may have been sent already.
        match group.state.wishes.get(&member) {
            Some(Wish::Out) if group.is_steward() => drop(group.state.wishes.remove(&member)),
            Some(Wish::Out) => group.wish(member, Wish::In),
            _ => {}
        }
        group.invite(member)
    }

    /// Asks for a member to be removed, or takes back an invitation.
    pub fn remove_member(&mut self, id: GroupId, member: Address) -> Result<(), GroupError> {
        let group = self.own_group(id)?;
        if !group.members.contains(&member) && !group.state.wishes.contains_key(&member) {
            return Err(GroupError::NotAMember);
        }
        group.wish(member, Wish::Out);
        Ok(())
    }

    /// Leaves a group. What is still on its way to the others may be cancelled or rejected.
    pub fn leave_group(&mut self, id: GroupId) -> Result<(), GroupError> {
        self.remove_member(id, self.address())?;
        self.notify(Notice::GroupChanged(id));
        Ok(())
    }

    /// The groups that this device is in.
    pub fn groups(&self) -> impl Iterator<Item = GroupInfo> {
        self.state.groups.all.values().filter(|group| !group.is_leaving()).map(|group| GroupInfo {
            id: group.state.id,
            members: group.members.iter().copied().collect(),
            invited: group.invited().collect(),
            steward: group.state.steward,
            epoch: group.mls.epoch(),
        })
    }

    /// A group that has been left waits for its steward's commit, which may never come. So it gives
    /// way when the room is needed.
    pub(super) fn add_group(&mut self, group: Group) {
        let (id, all) = (group.state.id, &self.state.groups.all);
        let left = all.values().find(|it| all.len() >= GroupInfo::MAX_GROUPS && it.is_leaving());
        if let Some(left) = left.map(|it| it.state.id) {
            self.drop_group(left);
        }
        self.state.groups.insert(group);
        self.state.group_mut(id.peer());
    }

    fn own_group(&mut self, id: GroupId) -> Result<&mut Group, GroupError> {
        self.state.group_mut(id.peer()).filter(|it| !it.is_leaving()).ok_or(GroupError::Unknown)
    }
}

impl Groups {
    pub(super) fn has_room(&self) -> bool {
        self.all.values().filter(|group| !group.is_leaving()).count() < GroupInfo::MAX_GROUPS
    }
}

impl Group {
    pub(super) fn invite(&mut self, member: Address) -> Result<(), GroupError> {
        let is_known = self.members.contains(&member) || self.invited().any(|it| it == member);
        if !is_known && self.members.len() + self.invited().count() >= GroupInfo::MAX_MEMBERS {
            return Err(GroupError::TooManyMembers);
        }
        if !is_known {
            self.wish(member, Wish::In);
        }
        Ok(())
    }

    pub(super) fn invited(&self) -> impl Iterator<Item = Address> {
        self.state.wishes.iter().filter(|&(_, &wish)| wish == Wish::In).map(|(&member, _)| member)
    }
}
