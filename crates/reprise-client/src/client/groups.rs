//! Groups. To write to one, [send](Client::send) to its id. A change is a wish until the group's
//! steward has granted it, which [`Notice::GroupChanged`](crate::Notice::GroupChanged) tells.

use super::Client;
use crate::{Address, GroupId, GroupInfo, Result};

impl Client {
    /// Makes a group of this device and `others`. It can be written to at once.
    pub fn create_group(&self, others: &[Address]) -> Result<GroupId> {
        let others = others.to_vec();
        self.change(move |host| Ok(host.node.create_group(host.now(), &others)?))
    }

    /// Asks for a device to be added. It reads what is sent from then on.
    pub fn add_member(&self, group: GroupId, member: Address) -> Result<()> {
        self.change(move |host| Ok(host.node.add_member(group, member)?))
    }

    /// Asks for a member to be removed, or takes back an invitation.
    pub fn remove_member(&self, group: GroupId, member: Address) -> Result<()> {
        self.change(move |host| Ok(host.node.remove_member(group, member)?))
    }

    /// Leaves a group. What is still on its way to the others may be cancelled or rejected.
    pub fn leave_group(&self, group: GroupId) -> Result<()> {
        self.change(move |host| Ok(host.node.leave_group(group)?))
    }

    /// The groups that this device is in.
    pub fn groups(&self) -> Result<Vec<GroupInfo>> {
        self.0.host.look(|host| Ok(host.node.groups().collect()))
    }
}
