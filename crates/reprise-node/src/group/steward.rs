//! From wishes to commits.

use alloc::vec::Vec;
use core::mem;

use reprise_courier::{PeerId, Stage, collections::Map};
use reprise_seal::{Address, GroupId, Refusal};

use super::{
    Group, Wish,
    notes::{Note, Request},
};
use crate::{
    Named, Node,
    records::{Record, prefix_of},
};

/// A member's own keys are replaced by joining anew, which costs everyone a commit.
const UPDATES_PER_REJOIN: u32 = 7;

impl Node {
    /// Returns whether there was one to tend.
    pub(crate) fn tend_next_group(&mut self) -> bool {
        self.confirm_hidden_events();
        let Some(id) = self.state.groups.to_tend.pop_first() else {
            return !self.state.to_tend.is_empty();
        };
        self.tend_group(id);
        // What tending changes has been tended to.
        self.state.groups.to_tend.remove(&id);
        true
    }

    fn tend_group(&mut self, peer: PeerId) -> Option<()> {
        let (now, period, group) =
            (self.time(), self.config.key_update, self.state.groups.get(peer)?);
        let (id, me, is_steward) = (group.state.id, group.state.me, group.is_steward());
        let (keys_made, period) = match is_steward {
            true => (group.mls.epoch_began(), period),
            false => (group.state.joined, period.saturating_mul(UPDATES_PER_REJOIN)),
        };
        let keys_are_old = group.state.has_traffic && now.distance(keys_made) >= period;
        if group.state.wishes.is_empty() && !keys_are_old && !group.must_ask() {
            return None;
        }
        let everyone: Vec<_> =
            group.members.iter().chain(group.state.wishes.keys()).copied().collect();
        let others = everyone.into_iter().filter(|&it| it != me);
        if others.filter(|it| !self.require(it.peer())).count() > 0 {
            return None;
        }

        let group = self.state.groups.all.get_mut(&peer)?;
        match (is_steward, group.is_leaving()) {
            (true, false) => self.grant_wishes(id, keys_are_old),
            (true, true) => {
                if !group.state.handed_over {
                    self.grant_wishes(id, false);
                }
                self.hand_over(id)
            }
            (false, _) => {
                if keys_are_old && !group.state.wishes.contains_key(&me) {
                    group.wish(me, Wish::Anew);
                }
                let steward = group.state.steward;
                self.send_wishes(id, steward, Note::Wishes)
            }
        }
    }

    pub(super) fn send_wishes(
        &mut self,
        id: GroupId,
        to: Address,
        note: fn(Request) -> Note<'static>,
    ) -> Option<()> {
        let group = self.state.groups.get(id.peer()).filter(|group| !group.state.wishes_sent)?;
        let request = Request { epoch: group.mls.epoch(), wishes: group.state.wishes.clone() };
        self.send_note(id, to, &note(request)).then_some(())?;
        let group = self.state.group_mut(id.peer())?;
        group.state.wishes_sent = true;
        // Only now, since taking back an invitation is a wish that the roster already fulfils.
        group.drop_fulfilled_wishes();
        Some(())
    }

    /// One commit for every wish that can be granted now. Adding waits for a key package.
    fn grant_wishes(&mut self, id: GroupId, keys_are_old: bool) -> Option<()> {
        let group = self.state.groups.get(id.peer()).filter(|_| self.has_room_for_commit())?;
        let (me, before, wishes) =
            (group.state.me, group.members.clone(), group.state.wishes.clone());
        let (mut add, mut remove, mut granted) = (Vec::new(), Vec::new(), Vec::new());
        for (&member, &wish) in wishes.iter().filter(|&(&member, _)| member != me) {
            if wish != Wish::Out {
                let Some(package) = self.take_package(member.peer()) else { continue };
                add.push(package);
            }
            remove.extend(before.contains(&member).then_some(member));
            granted.push(member);
        }
        if granted.is_empty() && !keys_are_old {
            return None;
        }

        let (now, group) = (self.time(), self.state.group_mut(id.peer())?);
        group.state.wishes.retain(|member, _| !granted.contains(member));
        let made = match group.mls.commit(now, &add, &remove) {
            Ok(made) => made,
            Err(why) => {
                // Signed by its owner and still unfit. Leave them all out, and grant the rest.
                add.iter().for_each(|package| self.refuse(package.address(), why));
                let group = self.state.group_mut(id.peer()).filter(|_| !add.is_empty())?;
                group
                    .state
                    .wishes
                    .extend(wishes.into_iter().filter(|&(_, wish)| wish == Wish::Out));
                return self.grant_wishes(id, keys_are_old);
            }
        };
        // One who waits to be added anew could not follow the commit.
        let follows = |member: &&Address| **member != me && wishes.get(member) != Some(&Wish::Anew);
        let commits = before.iter().filter(follows).map(|&to| (to, Note::Commit(&made.commit)));
        let welcome = made.welcome.as_deref().unwrap_or_default();
        self.on_new_epoch(id);
        let seniority = self.state.groups.get(id.peer())?.state.seniority.clone();
        let welcomes =
            add.iter().map(|it| (it.address(), Note::Welcome(welcome, seniority.clone())));
        for (to, note) in commits.chain(welcomes) {
            // Adding it anew at once would only make another note that cannot be sent.
            if !self.send_note(id, to, &note) {
                self.state.group_mut(id.peer())?.in_doubt = true;
            }
        }
        Some(())
    }

    pub(super) fn on_wishes(
        &mut self,
        from: Address,
        id: GroupId,
        request: Request,
    ) -> Result<(), Refusal> {
        self.group_of_asker(from, id, request.epoch)?.hear(from, request.wishes);
        Ok(())
    }

    pub(crate) fn tidy_groups(&mut self) {
        let (now, keep, groups) = (self.time(), self.config.retention(), &mut self.state.groups);
        for send in groups.sends.iter() {
            let is_put_off = send.unsettled(&self.courier).any(|it| it.stage == Stage::AtReceiver);
            groups.all.entry(send.id.peer()).and_modify(|group| group.in_doubt |= is_put_off);
        }
        for (&id, group) in &mut groups.all {
            group.follow_up();
            let forgot = group.forget_old_keys(now, keep);
            self.state.changed.extend(forgot.then_some(Record::Group(prefix_of(id))));
        }
        groups.wake_all();
    }
}

impl Group {
    /// A steward that is leaving grants nothing. Their owner sends them to the next.
    pub(super) fn hear(&mut self, from: Address, wishes: Map<Address, Wish>) {
        self.in_doubt |= !self.is_steward() || wishes.is_empty();
        if self.is_steward() && !self.is_leaving() {
            self.adopt(wishes.into_iter().filter(|&(it, wish)| wish != Wish::Anew || it == from));
        }
    }

    pub(super) fn adopt(&mut self, wishes: impl Iterator<Item = (Address, Wish)>) {
        for (member, wish) in wishes {
            let (is_in, earlier) = (self.members.contains(&member), self.state.wishes.get(&member));
            match wish {
                Wish::In => drop(self.invite(member)),
                Wish::Out if is_in || earlier.is_some() => self.wish(member, wish),
                Wish::Anew if is_in && earlier.is_none() => self.wish(member, wish),
                Wish::Out | Wish::Anew => {}
            }
        }
    }

    /// The steward may have lost a wish, or the group. Its own doubt is settled by a commit, which
    /// shows each member whether it can follow.
    fn follow_up(&mut self) {
        let in_doubt = mem::take(&mut self.in_doubt);
        self.state.has_traffic |= in_doubt && self.is_steward();
        if (in_doubt || !self.state.wishes.is_empty()) && self.state.notes.is_empty() {
            self.state.wishes_sent = false;
        }
    }

    /// Even with no wish, to learn whether there is a steward and it counts this member as one.
    fn must_ask(&self) -> bool {
        !self.is_steward() && !self.state.wishes_sent
    }

    /// A member that has missed a commit can follow no later one. A wish is sent again.
    pub(super) fn on_note_lost(&mut self, to: Address) {
        if self.is_steward() && !self.is_leaving() {
            self.adopt([(to, Wish::Anew)].into_iter());
        }
        self.state.wishes_sent = false;
    }
}
