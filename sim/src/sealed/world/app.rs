//! An app that writes to devices and groups, changes groups, and reads in its own time.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, Result, ensure};
use reprise_courier::{BlobId, File, Message, PeerId, Priority, store::Key};
use reprise_node::{GroupInfo, Input, Named};
use reprise_seal::{Address, GroupId};
use sha2::{Digest, Sha256};

use super::World;
use crate::sealed::{
    Dice, Seen,
    model::{Call, Lane, Letter, serial_in},
    plan::{address, party_of},
    wiretap::SECRET,
};

pub struct App {
    /// Whom it has asked to remove from which group, and in which epoch.
    pub removed: BTreeSet<(GroupId, u64, Address)>,
    /// Its records that have been damaged on purpose.
    pub damaged: BTreeSet<Key>,
    /// In one turn of this many, it looks at what is waiting for it.
    sloth: u32,
}

impl App {
    pub fn draw(dice: &mut Dice) -> Self {
        Self { removed: BTreeSet::new(), damaged: BTreeSet::new(), sloth: dice.pick(&[1, 1, 2, 8]) }
    }
}

impl World {
    pub(super) fn take_turn(&mut self, device: usize) -> Result<()> {
        self.tell(device, Input::Tick);
        if self.dice.one_in(self.devices[device].app.sloth) {
            self.deal_with_waiting(device)?;
        }
        let other = (device + self.dice.rng.usize(1..self.devices.len())) % self.devices.len();
        let (node, burst) = (&mut self.devices[device].node, self.dice.pick(&[1, 1, 1, 2, 5]));
        if self.dice.rng.u8(..16) < self.plan.group_share {
            match self.dice.any(node.groups()).filter(|_| !self.dice.one_in(16)) {
                None => self.create_group(device)?,
                Some(group) if self.dice.one_in(2) => self.change_group(device, &group, other)?,
                Some(group) => {
                    (0..burst).try_for_each(|_| self.send_to_group(device, &group).map(drop))?
                }
            }
        } else if let Some(pending) = self.dice.any(node.outbox()).filter(|_| self.dice.one_in(10))
        {
            ensure!(node.cancel(pending.id), "{pending:?} cannot be cancelled");
            let serial = self.model.serial_of(device, pending.id);
            self.model.history[serial].cancelled = true;
        } else {
            (0..burst).try_for_each(|_| self.send_to_device(device, other).map(drop))?;
        }
        Ok(())
    }

    pub(super) fn deal_with_waiting(&mut self, device: usize) -> Result<()> {
        let node = &mut self.devices[device].node;
        for message in node.inbox().collect::<Vec<_>>() {
            ensure!(node.confirm(message.id), "{:?} cannot be confirmed", message.id);
            self.model
                .stage(device, Call::Confirm(serial_in(&message.payload).context("no serial")?));
        }
        for event in node.settled().collect::<Vec<_>>() {
            ensure!(node.confirm_settled(event.id), "{event:?} cannot be confirmed");
            self.model.stage(device, Call::ConfirmEvent(event.id));
            trace!(self, device, "    app: {event:?}");
        }
        Ok(())
    }

    /// Returns its place in the history, unless it was refused.
    pub(super) fn send_to_device(&mut self, from: usize, to: usize) -> Result<Option<usize>> {
        let priority = self.dice.pick(&[Priority::High, Priority::Normal, Priority::Normal]);
        let mut letter = self.letter(from, [to].into(), Lane::Pair(priority));
        let mut message = Message::new(letter.payload.clone()).priority(priority);
        match self.dice.rng.u8(..12) {
            0 => (message, letter.lane) = (message.unordered(), Lane::Unordered),
            1 => {
                let bytes = SECRET.repeat(self.dice.rng.usize(..80));
                let (blob, size) = (BlobId(self.dice.rng.u64(..)), bytes.len() as u64);
                message =
                    message.with_file(File { blob, size, sha256: Sha256::digest(&bytes).into() });
                self.devices[from].store.blobs.insert(blob, bytes.clone());
                (letter.lane, letter.file) = (Lane::Unordered, Some(bytes));
            }
            _ if self.healed => {}
            2 => {
                (message, letter.lane, letter.wants_ack) =
                    (message.without_ack(), Lane::Unordered, false)
            }
            3 => message = message.lifetime(Duration::from_millis(self.up_to(10))),
            4 => message = message.pinned(),
            _ => {}
        }
        self.send(address(to).peer(), letter, message)
    }

    pub(super) fn send_to_group(
        &mut self,
        from: usize,
        group: &GroupInfo,
    ) -> Result<Option<usize>> {
        let removed = &self.devices[from].app.removed;
        let known = group.members.iter().chain(&group.invited);
        let staying = known.filter(|&&member| !removed.contains(&(group.id, group.epoch, member)));
        let readers =
            staying.filter_map(|it| party_of(it.peer())).filter(|&it| it != from).collect();
        if removed.iter().any(|&(id, ..)| id == group.id) {
            self.dice.tally.saw(Seen::SentAfterRemoval);
        }
        let letter = self.letter(from, readers, Lane::Group(group.id));
        let message = Message::new(letter.payload.clone());
        self.send(group.id.peer(), letter, message)
    }

    fn letter(&mut self, from: usize, readers: BTreeSet<usize>, lane: Lane) -> Letter {
        let serial = (self.model.history.len() as u32).to_be_bytes();
        let payload = [&serial[..], &SECRET.repeat(self.dice.rng.usize(2..10))].concat();
        Letter { from, readers, lane, wants_ack: true, payload, file: None }
    }

    fn send(&mut self, to: PeerId, letter: Letter, mut message: Message) -> Result<Option<usize>> {
        let (device, serial) = (letter.from, self.model.history.len());
        self.load(device, to)?;
        if self.healed {
            message = message.pinned();
        }
        let now = self.clock_of(device);
        let result = self.devices[device].node.send(now, to, message);
        trace!(self, device, "    app: message {serial} for {:?}: {result:?}", letter.lane);
        self.dice.tally.saw(match (&result, letter.lane) {
            (Err(_), _) => Seen::SendRefused,
            (Ok(_), Lane::Group(_)) => Seen::QueuedForGroup,
            (Ok(_), _) => Seen::Queued,
        });
        let Ok(id) = result else { return Ok(None) };
        self.model.queue(id, letter).map(|()| Some(serial))
    }

    fn create_group(&mut self, device: usize) -> Result<()> {
        let others = (0..self.devices.len()).filter(|&it| it != device && !self.dice.one_in(4));
        let (others, now): (Vec<_>, _) = (others.map(address).collect(), self.clock_of(device));
        let id = self.devices[device].node.create_group(now, &others)?;
        trace!(self, device, "    app: makes {id:?} with {others:?}");
        Ok(())
    }

    fn change_group(&mut self, device: usize, group: &GroupInfo, other: usize) -> Result<()> {
        let (state, member) = (&mut self.devices[device], address(other));
        let is_in = group.members.contains(&member) || group.invited.contains(&member);
        let change = if self.dice.one_in(4) {
            state.node.leave_group(group.id)?;
            let is_steward = group.steward == address(device);
            self.dice.tally.saw(if is_steward { Seen::StewardLeft } else { Seen::MemberLeft });
            "leaves"
        } else if is_in && self.dice.one_in(2) {
            state.node.remove_member(group.id, member)?;
            state.app.removed.extend(group.members.contains(&member).then_some((
                group.id,
                group.epoch,
                member,
            )));
            "removes"
        } else {
            state.node.add_member(group.id, member)?;
            state.app.removed.remove(&(group.id, group.epoch, member));
            "adds"
        };
        trace!(self, device, "    app: in {:?}, {change} (node {})", group.id, other + 1);
        Ok(())
    }
}
