//! From wishes to commits.

use alloc::{collections::BTreeMap, vec::Vec};

use reprise_courier::PeerId;
use reprise_seal::{Address, GroupId, Refusal};

use super::{Group, Wish, notes::Note};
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
        if group.state.wishes.is_empty() && !keys_are_old {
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
                // The others know a steward by its last commit, so one that has just taken over
                // must make one before it can hand over in turn.
                if !group.state.wishes_sent {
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

    fn send_wishes(
        &mut self,
        id: GroupId,
        to: Address,
        note: fn(BTreeMap<Address, Wish>) -> Note<'static>,
    ) -> Option<()> {
        let group = self.state.groups.get(id.peer()).filter(|group| !group.state.wishes_sent)?;
        let sent = self.send_note(id, to, &note(group.state.wishes.clone()));
        let group = self.state.group_mut(id.peer())?;
        group.state.wishes_sent = sent;
        if sent {
            // Only now, since taking back an invitation is a wish that the roster already fulfils.
            group.drop_fulfilled_wishes();
        }
        Some(())
    }

    /// The group is kept until the successor's commit removes this member.
    fn hand_over(&mut self, id: GroupId) -> Option<()> {
        if let Some(successor) = self.state.groups.get(id.peer())?.successor() {
            return self.send_wishes(id, successor, Note::HandOver);
        }
        self.state.groups.all.remove(&id.peer());
        self.on_new_epoch(id);
        Some(())
    }

    /// One commit for every wish that can be granted now. Adding waits for a key package.
    fn grant_wishes(&mut self, id: GroupId, keys_are_old: bool) -> Option<()> {
        let group = self.state.groups.get(id.peer())?;
        let (me, before, wishes) =
            (group.state.me, group.members.clone(), group.state.wishes.clone());
        let (mut add, mut remove, mut granted) = (Vec::new(), Vec::new(), Vec::new());
        for (&member, &wish) in wishes.iter().filter(|&(&member, _)| member != me) {
            if wish != Wish::Out {
                let Some(package) = self.take_package(member.peer()) else { continue };
                add.push(package);
            }
            remove.extend(before.get(&member));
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
        let welcomes = add.iter().map(|package| (package.address(), Note::Welcome(welcome)));
        self.on_new_epoch(id);
        for (to, note) in commits.chain(welcomes) {
            if !self.send_note(id, to, &note) {
                self.state.group_mut(id.peer())?.on_note_lost(to);
            }
        }
        Some(())
    }

    pub(super) fn on_wishes(
        &mut self,
        from: Address,
        id: GroupId,
        wishes: BTreeMap<Address, Wish>,
    ) -> Result<(), Refusal> {
        let group = self.state.group_mut(id.peer()).filter(|group| group.members.contains(&from));
        let group = group.ok_or(Refusal::NotAMember)?;
        // A steward that is leaving grants nothing. Their owner sends them to the next.
        if group.is_steward() && !group.is_leaving() {
            let own_or_not_anew = |&(member, wish): &_| wish != Wish::Anew || member == from;
            group.adopt(wishes.into_iter().filter(own_or_not_anew));
        }
        Ok(())
    }

    pub(super) fn on_hand_over(
        &mut self,
        from: Address,
        id: GroupId,
        wishes: BTreeMap<Address, Wish>,
    ) -> Result<(), Refusal> {
        let (me, group) = (self.address(), self.state.group_mut(id.peer()));
        let group = group.filter(|it| it.state.steward == from && it.successor() == Some(me));
        let group = group.ok_or(Refusal::NotAMember)?;
        group.state.steward = me;
        group.state.wishes.retain(|_, wish| *wish != Wish::Anew);
        group.adopt(wishes.into_iter().filter(|&(member, wish)| member != me || wish == Wish::Out));
        group.wish(from, Wish::Out);
        Ok(())
    }

    pub(crate) fn tidy_groups(&mut self) {
        let (now, keep) = (self.time(), self.config.retention());
        for (&id, group) in &mut self.state.groups.all {
            let forgot = group.mls.forget_old_epochs(now, keep);
            self.state.changed.extend(forgot.then_some(Record::Group(prefix_of(id))));
        }
        self.state.groups.wake_all();
    }
}

impl Group {
    fn adopt(&mut self, wishes: impl Iterator<Item = (Address, Wish)>) {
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

    /// A member that has missed a commit can follow no later one. A wish is sent again.
    pub(super) fn on_note_lost(&mut self, to: Address) {
        if self.is_steward() && !self.is_leaving() {
            self.adopt([(to, Wish::Anew)].into_iter());
        }
        self.state.wishes_sent = false;
    }
}
