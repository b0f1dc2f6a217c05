//! Who the steward is, when it leaves or turns out to have lost the group.
//!
//! A member is passed over only on its own word, and never for being slow. So there is one steward
//! at a time, unless stores are lost while a change is on its way.

use reprise_seal::{Address, GroupId, Refusal};
use serde::{Deserialize, Serialize};

use super::{
    Group, Wish,
    notes::{Note, Request},
};
use crate::{Named, Node};

/// Why a request was not taken up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Declined {
    /// I do not have that group.
    Gone,
    /// You have been removed since.
    Outsider,
    /// I have missed a commit, and cannot take over.
    Behind,
}

impl Node {
    /// The group is kept until the successor's commit removes this member.
    pub(super) fn hand_over(&mut self, id: GroupId) -> Option<()> {
        let group = self.state.groups.all.get_mut(&id.peer())?;
        match group.successor() {
            None => self.drop_group(id),
            Some(next) if group.must_commit_before_handing_to(next) => {}
            Some(next) => {
                group.state.handed_over = true;
                self.send_wishes(id, next, Note::HandOver);
            }
        }
        Some(())
    }

    pub(super) fn on_hand_over(
        &mut self,
        from: Address,
        id: GroupId,
        Request { epoch, wishes }: Request,
    ) -> Result<(), Refusal> {
        let (me, group) = (self.address(), self.group_of_asker(from, id, epoch)?);
        if group.mls.epoch() < epoch {
            self.send_reply(id, from, &Note::Declined(epoch, Declined::Behind));
        } else if group.state.steward == from && group.mls.epoch() == epoch {
            group.pass_over_steward(me);
            group.adopt(wishes.into_iter().filter(|&(it, wish)| it != me || wish == Wish::Out));
        }
        Ok(())
    }

    /// Tells one who is not a member so, unless it may be this device that is behind.
    pub(super) fn group_of_asker(
        &mut self,
        from: Address,
        id: GroupId,
        epoch: u64,
    ) -> Result<&mut Group, Refusal> {
        let why = match self.state.groups.get(id.peer()) {
            Some(group) if group.members.contains(&from) => {
                return self.state.group_mut(id.peer()).ok_or(Refusal::NotAMember);
            }
            Some(group) if group.mls.epoch() < epoch => return Err(Refusal::OutOfStep),
            Some(_) => Declined::Outsider,
            None => Declined::Gone,
        };
        self.send_reply(id, from, &Note::Declined(epoch, why));
        Err(Refusal::NotAMember)
    }

    pub(super) fn on_declined(
        &mut self,
        from: Address,
        id: GroupId,
        epoch: u64,
        why: Declined,
    ) -> Option<()> {
        let group = self.state.group_mut(id.peer()).filter(|it| it.mls.epoch() == epoch)?;
        let asked = if group.state.handed_over { group.successor()? } else { group.state.steward };
        (asked == from).then_some(())?;
        match (why, core::mem::take(&mut group.state.handed_over)) {
            (Declined::Outsider, _) => self.drop_group(id),
            (Declined::Gone, true) => group.wish(from, Wish::Out),
            (Declined::Gone, false) => group.pass_over_steward(group.successor()?),
            (Declined::Behind, true) => group.wish(from, Wish::Anew),
            (Declined::Behind, false) => {}
        }
        Some(())
    }

    pub(super) fn drop_group(&mut self, id: GroupId) {
        self.state.groups.all.remove(&id.peer());
        self.on_new_epoch(id);
    }
}

impl Group {
    /// Who takes over from the steward: the longest in the group, whom even a member that has
    /// missed many commits knows as a member.
    pub(super) fn successor(&self) -> Option<Address> {
        let is_next = |it: &Address| *it != self.state.steward && !self.state.gone.contains(it);
        self.state.seniority.iter().copied().find(is_next)
    }

    /// The others know a steward by its last commit, so one that has just taken over must make one
    /// before it can hand over in turn. And the next must be in step, and staying.
    fn must_commit_before_handing_to(&self, next: Address) -> bool {
        let is_unfit = self.state.wishes.contains_key(&next) || !self.state.gone.is_empty();
        is_unfit && !self.state.handed_over
    }

    fn pass_over_steward(&mut self, next: Address) {
        let former = core::mem::replace(&mut self.state.steward, next);
        self.state.gone.insert(former);
        self.state.wishes.retain(|_, wish| *wish != Wish::Anew);
        self.wish(former, Wish::Out);
    }
}
