//! The app's calls about leaves, and the list of them that is stored.

use std::time::Instant;

use reprise_node::Input;

use super::{Known, MAX_LEAVES, Wish, line::Step, waiters::Wants};
use crate::{
    Address, Error, Label, LeafError, Named, Pending, Rebuff, Report, Result, StoreError,
    host::{Host, Reply},
};

impl Host {
    pub fn pair(&mut self, label: Label, until: Option<Instant>, reply: Reply<()>) {
        let leaf = label.address();
        match self.begin_pairing(label) {
            Ok(()) => self.leaves.waiters.add(leaf, until, Wants::Pairing(reply)),
            Err(error) => reply.send(Err(error)),
        }
    }

    pub fn unpair(&mut self, leaf: Address) -> Result<()> {
        let Some(terms) = self.leaves.known.get(&leaf).map(|it| it.terms) else { return Ok(()) };
        self.load(leaf.peer())?;
        self.cancel_for(leaf, |_| true);
        self.leaves.waiters.fail_those_of(leaf, Rebuff::NotPaired);
        if terms.is_some() {
            self.node.forget_keys(leaf);
            self.wish(leaf, Wish::Unpair);
        } else {
            self.abandon(leaf);
        }
        Ok(())
    }

    pub fn probe(&mut self, leaf: Address, until: Option<Instant>, reply: Reply<Report>) {
        if let Err(error) = self.health.readable() {
            return reply.send(Err(error.into()));
        }
        if self.leaves.known.get(&leaf).is_none_or(|known| known.wish == Wish::Unpair) {
            return reply.send(Err(LeafError::Rebuffed(Rebuff::NotPaired).into()));
        }
        for line in self.leaves.lines.values_mut().filter(|line| line.leaf == leaf) {
            line.hurry();
            // So that the answer is to no earlier question.
            if let Some(Step::Probe(number)) = line.connection.as_mut().map(|it| &mut it.step) {
                *number = number.wrapping_add(1);
            }
        }
        self.leaves.waiters.add(leaf, until, Wants::Report(reply));
    }

    pub(in crate::host) fn fail_leaf_calls(&mut self, error: &StoreError) {
        self.leaves.waiters.fail_all(&error.clone().into());
    }

    pub(super) fn forget_leaf(&mut self, leaf: Address) {
        if self.load(leaf.peer()).is_ok() {
            self.cancel_for(leaf, |_| true);
            self.node.forget_keys(leaf);
            self.leaves.known.remove(&leaf);
            self.save_leaves();
            self.redial(|line| line.leaf == leaf);
        }
    }

    pub(super) fn cancel_for(&mut self, leaf: Address, which: impl Fn(&Pending) -> bool) {
        let chosen = self.node.outbox().filter(|it| it.id.peer() == leaf.peer() && which(it));
        for pending in chosen.collect::<Vec<_>>() {
            self.node.cancel(pending.id);
        }
    }

    fn begin_pairing(&mut self, label: Label) -> Result<()> {
        self.health.readable()?;
        let (leaf, known) = (label.address(), &mut self.leaves.known);
        if leaf == self.node.address() {
            return Err(Error::NotAnotherDevice);
        }
        if known.len() >= MAX_LEAVES && !known.contains_key(&leaf) {
            // One that has not been met since it was unpaired may never be.
            let untold = known.iter().find(|(_, known)| known.wish == Wish::Unpair);
            let untold = *untold.ok_or(LeafError::TooMany)?.0;
            known.remove(&untold);
        }
        self.wish(leaf, Wish::Pair(label));
        Ok(())
    }

    /// It has never answered, so the label may have named a device that is no leaf.
    fn abandon(&mut self, address: Address) {
        self.leaves.known.remove(&address);
        self.save_leaves();
        for (link, info) in self.links.direct_to(address) {
            self.leaves.on_link_down(link);
            self.handle(Input::LinkUp(link, info));
        }
    }

    fn wish(&mut self, leaf: Address, wish: Wish) {
        let terms = self.leaves.known.get(&leaf).and_then(|known| known.terms);
        self.leaves.known.insert(leaf, Known { wish, terms });
        self.save_leaves();
        for (link, info) in self.links.direct_to(leaf) {
            self.dial_if_leaf(link, leaf, info);
        }
    }
}
