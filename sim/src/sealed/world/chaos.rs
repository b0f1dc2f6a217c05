//! Faults that strike out of the blue, rather than at a packet or a commit.

use anyhow::Result;
use reprise_courier::store::MemoryStore;

use super::{
    Event, World,
    network::{End, Far},
};
use crate::{
    clock::{DAY, HOUR},
    sealed::Fault,
};

/// By the first byte of a record's name.
const DAMAGE: [(Fault, u8); 3] = [
    (Fault::KeyPackageDamaged, 0x08),
    (Fault::GroupRecordDamaged, 0x09),
    (Fault::PeerRecordDamaged, 0x20),
];

impl World {
    pub(super) fn make_trouble(&mut self, device: usize) -> Result<()> {
        self.trouble_links(device);
        self.trouble_clock(device);
        self.let_adversary_act();
        if self.dice.strikes(Fault::DaysPass) {
            let sleep = self.dice.pick(&[
                2 * HOUR,
                DAY + HOUR,
                DAY + HOUR,
                3 * DAY,
                8 * DAY,
                15 * DAY,
                29 * DAY,
            ]);
            self.sleep(sleep)?;
        }
        if self.devices[device].running {
            self.trouble_device(device);
        }
        Ok(())
    }

    /// Every device at once, and with nothing done meanwhile.
    pub(super) fn sleep(&mut self, wait: u64) -> Result<()> {
        if self.tracing {
            println!("{} hours pass", wait / HOUR);
        }
        self.origin += wait;
        (0..self.devices.len()).try_for_each(|device| self.step(device, Event::Alarm))
    }

    pub(super) fn let_adversary_act(&mut self) {
        for holder in 0..self.holders.len() {
            let now = self.true_date();
            self.holders[holder].meddle(&mut self.dice, now);
            self.send_for(holder);
        }
        for end in 0..self.ends.len() {
            if let End { device, peer: Some(claimed), far: Far::Impostor, up: true, .. } =
                self.ends[end]
                && self.dice.strikes(Fault::ImpostorReplays)
            {
                // Mostly what the true peer has said to this device, and in a run, for its fragments.
                let (start, anything) =
                    (self.dice.rng.usize(..=self.tape.len()), self.dice.one_in(4));
                let heard = self.tape[start..]
                    .iter()
                    .filter(|it| anything || (it.0, it.1) == (claimed, device));
                for (.., packet) in heard.take(20) {
                    self.agenda.add(0, device, Event::Packet(end, packet.clone()));
                }
            }
        }
    }

    fn trouble_device(&mut self, device: usize) {
        if self.dice.strikes(Fault::PeersUnloaded) {
            self.devices[device].node.unload_idle_peers();
        }
        if self.dice.strikes(Fault::StoreWiped) {
            trace!(self, device, "its store is wiped");
            self.crash(device);
            self.model.wipe(device);
            self.devices[device].store = MemoryStore::new();
            return;
        }
        for (fault, kind) in DAMAGE {
            let state = &mut self.devices[device];
            let records = state.store.records.iter_mut().filter(|(key, _)| key.name[0] == kind);
            if let Some((&key, record)) = self.dice.any(records)
                && self.dice.strikes(fault)
            {
                record.pop();
                state.app.damaged.insert(key);
                trace!(self, device, "{fault:?}: {:?}", key.peer);
                return self.crash(device);
            }
        }
        if self.dice.strikes(Fault::Crash) {
            self.crash(device);
        }
    }

    fn trouble_links(&mut self, device: usize) {
        let ends = self.ends_of(device);
        let one = self.dice.pick(&ends);
        if self.dice.strikes(Fault::LinkSilent) {
            self.silence(one);
        }
        if self.dice.strikes(Fault::LinkDown) {
            self.cut(one);
        }
        if self.dice.strikes(Fault::Partition) {
            ends.into_iter().for_each(|end| self.cut(end));
        }
    }

    /// A connection that has lost anything is broken, and is found to be later.
    fn silence(&mut self, end: usize) {
        let wait = self.up_to(20);
        self.ends[end].silent_until = self.agenda.now() + wait;
        if matches!(self.ends[end].far, Far::Holder(_)) {
            self.ends[end].silent_until = u64::MAX;
            self.agenda.add(wait, self.ends[end].device, Event::LinkDown(end));
        }
    }

    /// The far end hears of it later.
    fn cut(&mut self, end: usize) {
        self.agenda.add(0, self.ends[end].device, Event::LinkDown(end));
        if let Far::End(far) = self.ends[end].far {
            let after = self.up_to(2);
            self.agenda.add(after, self.ends[far].device, Event::LinkDown(far));
        }
    }

    fn trouble_clock(&mut self, device: usize) {
        let jump = self.dice.pick(&[1_000, 2 * HOUR, 2 * HOUR, DAY, 3 * DAY, 40 * DAY]) as i64;
        let jump = match () {
            () if self.dice.strikes(Fault::ClockForward) => jump,
            () if self.dice.strikes(Fault::ClockBack) => -jump,
            () => return,
        };
        trace!(self, device, "its clock jumps {jump} ms");
        self.devices[device].skew += jump;
    }
}
