use reprise_client::{Address, GroupId, GroupInfo};

use super::Client;
use crate::error::Result;

/// A group that this device is in.
#[uniffi::remote(Record)]
struct GroupInfo {
    /// What to send to.
    id: GroupId,
    /// This device included.
    members: Vec<Address>,
    /// Those that this device has asked to add, and who are not members yet.
    invited: Vec<Address>,
    /// Who makes every change. While it is away, messages flow and changes wait.
    steward: Address,
    /// How many changes and key updates there have been.
    epoch: u64,
}

#[uniffi::export]
impl Client {
    /// Makes a group of this device and `others`. It can be written to at once.
    pub fn create_group(&self, others: Vec<Address>) -> Result<GroupId> {
        Ok(self.inner.create_group(&others)?)
    }

    /// Asks for a device to be added. It reads what is sent from then on.
    pub fn add_member(&self, group: GroupId, member: Address) -> Result<()> {
        Ok(self.inner.add_member(group, member)?)
    }

    /// Asks for a member to be removed, or takes back an invitation.
    pub fn remove_member(&self, group: GroupId, member: Address) -> Result<()> {
        Ok(self.inner.remove_member(group, member)?)
    }

    /// Leaves a group. What is still on its way to the others may be cancelled or rejected.
    pub fn leave_group(&self, group: GroupId) -> Result<()> {
        Ok(self.inner.leave_group(group)?)
    }

    /// The groups that this device is in.
    pub fn groups(&self) -> Result<Vec<GroupInfo>> {
        Ok(self.inner.groups()?)
    }
}
