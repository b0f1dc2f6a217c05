//! When the faults end, everything settles, every pair and group works, and then all falls quiet.

use anyhow::{Context, Result, ensure};
use reprise_node::{GroupInfo, Named};

use super::{Event, World, host::tolerable_skew, network::Far};
use crate::{
    clock::{DAY, HOUR},
    sealed::{
        Fault, Seen,
        plan::{Adversary, party_of},
    },
};

/// A message's lifetime, and a day.
const LONGEST_WAIT: u64 = 8 * DAY;
/// A message is sure to arrive with this much left: it may be left with a holder that has dropped
/// it for as long again as it has waited, and a search for a key package may pause for hours.
const ENOUGH_LIFETIME: u64 = 5 * DAY;
/// Finding the link that works takes attempts.
const ENOUGH_ATTEMPTS: u32 = 16;

impl World {
    pub(super) fn heal(&mut self) -> Result<()> {
        self.end_faults()?;
        let mut owed = self.messages_with_time_left();
        owed.iter().for_each(|_| self.dice.tally.saw(Seen::OwedAfterHealing));
        owed.extend(self.write_to_every_device()?.into_iter().flatten());
        // It is by writing to a group that a member finds out that it has fallen out of step.
        self.write_to_every_group()?;
        self.wiretap.keys_are_kept = false;
        self.come_to_rest(LONGEST_WAIT).context("after healing")?;
        self.check_delivered(owed).context("after healing")?;

        self.dismiss_adversary();
        self.write_to_every_group()?;
        self.run_for(DAY + 2 * HOUR)?;
        self.come_to_rest(LONGEST_WAIT).context("with no adversary")?;
        self.check_groups_agree()?;
        for write in [Self::write_to_every_device, Self::write_to_every_group] {
            let sent = write(self)?.into_iter().collect::<Option<_>>();
            self.come_to_rest(2 * HOUR).context("fresh messages")?;
            self.check_delivered(sent.context("an empty outbox refused one")?)
                .context("a fresh one")?;
        }
        self.check_quiet()
    }

    /// Links that stayed up are left alone, since one coming up would flush what is stuck.
    fn end_faults(&mut self) -> Result<()> {
        let stays = self.plan.adversary != Some(Adversary::TheRelay)
            && self.dice.strikes(Fault::AdversaryStays);
        if self.tracing {
            println!("the faults end; the adversary stays: {stays}");
        }
        self.healed = true;
        self.dice.end_faults_but(if stays { Fault::is_hostile } else { |_| false });
        for end in self.ends.iter_mut().filter(|end| !matches!(end.far, Far::Holder(_))) {
            end.silent_until = 0;
        }
        self.devices.iter_mut().for_each(|device| device.skew = tolerable_skew(&mut self.dice));
        self.sleep(0)?;
        // A link may have still to go down, then to come up, and its device to start first.
        for _ in 0..3 {
            self.agenda.end_delays();
            self.run_for(0)?;
        }
        Ok(())
    }

    fn dismiss_adversary(&mut self) {
        self.dice.end_faults();
        for (at, end) in
            self.ends.iter_mut().enumerate().filter(|(_, end)| end.far == Far::Impostor)
        {
            end.gone = true;
            self.agenda.add(0, end.device, Event::LinkDown(at));
        }
    }

    fn messages_with_time_left(&self) -> Vec<usize> {
        let of_device = |device: usize| {
            let (now, most) =
                (self.clock_of(device), self.plan.configs[device].delivery.max_attempts);
            let sure = self.devices[device].node.outbox().filter(move |it| {
                party_of(it.id.peer()).is_some()
                    && it.expires_at.0 > now.0 + ENOUGH_LIFETIME
                    && (it.pinned || it.attempts + ENOUGH_ATTEMPTS < most.get())
            });
            sure.map(move |pending| self.model.serial_of(device, pending.id))
        };
        let all = (0..self.devices.len()).flat_map(of_device);
        all.filter(|&serial| self.model.history[serial].letter.wants_ack).collect()
    }

    fn write_to_every_device(&mut self) -> Result<Vec<Option<usize>>> {
        let (devices, mut sent) = (self.devices.len(), Vec::new());
        for from in 0..devices {
            for to in (0..devices).filter(|&to| to != from) {
                sent.push(self.send_to_device(from, to)?);
            }
            self.step(from, Event::Alarm)?;
        }
        Ok(sent)
    }

    fn write_to_every_group(&mut self) -> Result<Vec<Option<usize>>> {
        let mut sent = Vec::new();
        for (from, GroupInfo { id, .. }) in self.groups() {
            let mut groups = self.devices[from].node.groups();
            let Some(group) = groups.find(|it| it.id == id && it.members.len() > 1) else {
                continue;
            };
            drop(groups);
            sent.push(self.send_to_group(from, &group)?);
            self.step(from, Event::Alarm)?;
            self.run_for(HOUR / 6)?;
        }
        Ok(sent)
    }

    /// Every group, as each device that is in it sees it.
    fn groups(&self) -> Vec<(usize, GroupInfo)> {
        let devices = self.devices.iter().enumerate();
        devices.flat_map(|(at, device)| device.node.groups().map(move |it| (at, it))).collect()
    }

    /// Runs until nothing is in any outbox, not even what the apps cannot see.
    fn come_to_rest(&mut self, patience: u64) -> Result<()> {
        let (deadline, mut wait) = (self.agenda.now() + patience, 10_000);
        loop {
            self.let_adversary_act();
            self.run_for(wait)?;
            let busy = self.devices.iter().position(|it| it.node.stats().courier.scheduled > 0);
            if busy.is_none() && self.model.is_at_rest() {
                return Ok(());
            }
            let stuck = busy.map(|at| (at + 1, self.devices[at].node.outbox().next()));
            ensure!(self.agenda.now() < deadline, "not at rest: {stuck:?}");
            wait = (wait * 2).min(patience / 8);
        }
    }

    /// An eviction is no fault of the network's.
    fn check_delivered(&self, serials: Vec<usize>) -> Result<()> {
        use reprise_courier::{Failure::Evicted, Outcome::*};
        for serial in serials {
            let event = self.model.history[serial].event.as_ref().context("it has no event")?;
            let is_fine =
                matches!(event.outcome, Delivered { .. } | Failed { reason: Evicted, .. });
            ensure!(is_fine, "message {serial} ended as {event:?}");
        }
        Ok(())
    }

    fn check_groups_agree(&mut self) -> Result<()> {
        for (device, ours) in self.groups() {
            ensure!(ours.invited.is_empty(), "node {} still waits in {ours:?}", device + 1);
            for member in ours.members.iter().filter_map(|member| party_of(member.peer())) {
                let theirs = self.devices[member].node.groups().find(|it| it.id == ours.id);
                let (device, member) = (device + 1, member + 1);
                ensure!(
                    theirs.as_ref() == Some(&ours),
                    "groups differ: node {device} has {ours:?}, and node {member} {theirs:?}"
                );
            }
            self.dice.tally.saw(Seen::GroupAgreed);
        }
        Ok(())
    }

    /// Keys that have been used are replaced once more. Then a device only looks after its stock.
    fn check_quiet(&mut self) -> Result<()> {
        self.sleep(LONGEST_WAIT)?;
        self.run_for(2 * HOUR)?;
        let before = self.packets;
        self.run_for(DAY)?;
        let relay_links = self.ends.iter().filter(|end| end.peer.is_none()).count() as u64;
        let packets = self.packets - before;
        ensure!(packets <= 3 * relay_links, "an idle day took {packets} packets");
        self.check_groups_agree().context("at rest")
    }
}
