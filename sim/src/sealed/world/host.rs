//! What a host does for its node: starts it, polls it, wakes it and writes to its disk.

use anyhow::{Context, Error, Result, bail, ensure};
use chacha20::ChaCha20Rng;
use reprise_courier::{
    ChunkRequest, PeerId,
    store::{Batch, MemoryStore, Store},
};
use reprise_node::{Input, Node, Notice, Output};
use reprise_seal::rand_core::SeedableRng;
use sha2::{Digest, Sha256};

use super::{Event, World, app::App};
use crate::{
    clock::HOUR,
    sealed::{
        Dice, Fault, Seen,
        plan::{Plan, identity},
    },
};

/// Far more than every fragment of the fullest window.
const MAX_OUTPUTS_PER_STEP: usize = 100_000;

pub struct Device {
    pub running: bool,
    pub node: Node,
    pub store: MemoryStore,
    pub app: App,
    /// How far its clock is ahead.
    pub skew: i64,
    /// When it next wakes by itself, in true time.
    pub alarm: Option<u64>,
    writing: Option<Batch>,
}

impl Device {
    pub fn draw(dice: &mut Dice, plan: &Plan, device: usize) -> Self {
        Self {
            running: false,
            node: new_node(dice, plan, device),
            store: MemoryStore::new(),
            app: App::draw(dice),
            skew: tolerable_skew(dice),
            alarm: None,
            writing: None,
        }
    }
}

/// Any two are within the hour that a key package is backdated by.
pub fn tolerable_skew(dice: &mut Dice) -> i64 {
    let most = HOUR as i64 / 3;
    dice.rng.i64(-most..most)
}

fn new_node(dice: &mut Dice, plan: &Plan, device: usize) -> Node {
    let rng = ChaCha20Rng::seed_from_u64(dice.rng.u64(..));
    Node::new(plan.configs[device].clone(), identity(device).clone(), rng)
}

impl World {
    pub(super) fn start(&mut self, device: usize) -> Result<()> {
        let state = &mut self.devices[device];
        (state.node, state.running) = (new_node(&mut self.dice, &self.plan, device), true);
        for end in self.ends_of(device) {
            let after = if self.dice.one_in(3) { self.up_to(5) } else { 0 };
            self.agenda.add(after, device, Event::LinkUp(end));
        }
        self.restore(device)
    }

    pub(super) fn crash(&mut self, device: usize) {
        trace!(self, device, "crashes");
        self.roll_back(device);
        self.agenda.drop_work_of(device, |event| matches!(event, Event::Packet(..)));
        let state = &mut self.devices[device];
        (state.running, state.alarm, state.writing) = (false, None, None);
        self.lose_links(device);
        let downtime = if self.dice.one_in(4) { self.up_to(20) } else { self.up_to(1) };
        self.agenda.add(downtime, device, Event::Start);
    }

    pub(super) fn load(&mut self, device: usize, peer: PeerId) -> Result<()> {
        let Device { store, node, .. } = &mut self.devices[device];
        Ok(store.load_into(node, peer)?)
    }

    pub(super) fn finish_commit(&mut self, device: usize) -> Result<()> {
        let batch = self.devices[device].writing.take().context("no commit is under way")?;
        let mishaps = [
            Fault::CommitFailed,
            Fault::CommitFailedButLanded,
            Fault::CrashBeforeWrite,
            Fault::CrashBeforeHearing,
        ];
        let mishap = mishaps.into_iter().find(|&fault| self.dice.strikes(fault));
        if !matches!(mishap, Some(Fault::CommitFailed | Fault::CrashBeforeWrite)) {
            self.model.commit_landed(device);
            self.devices[device].store.commit(batch)?;
        }
        let Some(mishap) = mishap else {
            self.tell(device, Input::Committed);
            return self.check_what_the_app_sees(device);
        };
        trace!(self, device, "    {mishap:?}");
        if matches!(mishap, Fault::CrashBeforeWrite | Fault::CrashBeforeHearing) {
            self.crash(device);
            return Ok(());
        }
        self.roll_back(device);
        self.tell(device, Input::CommitFailed);
        self.restore(device)
    }

    /// The second half of every step.
    pub(super) fn run_node(&mut self, device: usize) -> Result<()> {
        if !self.devices[device].running {
            return Ok(());
        }
        if self.healed {
            self.deal_with_waiting(device)?;
        }
        self.poll(device)?;
        let (now, state) = (self.clock_of(device), &mut self.devices[device]);
        let deadline = state.node.next_deadline().filter(|_| state.writing.is_none());
        state.alarm = deadline.map(|at| self.agenda.now() + at.0.saturating_sub(now.0));
        state.node.audit().map_err(Error::msg)?;
        self.check_what_the_app_sees(device)
    }

    fn restore(&mut self, device: usize) -> Result<()> {
        let Device { store, node, .. } = &mut self.devices[device];
        store.restore(node)?;
        self.tell(device, Input::Tick);
        self.check_what_the_app_sees(device)
    }

    fn roll_back(&mut self, device: usize) {
        self.model.roll_back(device, &mut self.dice.tally);
        self.devices[device].app.removed.clear();
    }

    fn check_what_the_app_sees(&mut self, device: usize) -> Result<()> {
        let Device { node, store, .. } = &self.devices[device];
        self.model.check_events(device, node, &mut self.dice.tally)?;
        self.model.check_inbox(device, node, store, &mut self.dice.tally)
    }

    fn poll(&mut self, device: usize) -> Result<()> {
        for _ in 0..MAX_OUTPUTS_PER_STEP {
            let Device { node, writing, .. } = &mut self.devices[device];
            let Some(output) = node.poll() else { return Ok(()) };
            ensure!(writing.is_none(), "an output during a commit: {output:02x?}");
            self.perform(device, output)?;
        }
        bail!("its outputs never end")
    }

    fn perform(&mut self, device: usize, output: Output) -> Result<()> {
        match output {
            Output::Commit(batch) => {
                self.model.commit_began(device);
                self.devices[device].writing = Some(batch);
                self.schedule(device, Fault::SlowCommit, Event::DiskDone);
            }
            Output::Load(peer) => self.schedule(device, Fault::SlowLoad, Event::Load(peer)),
            Output::Transmit { link, packet } => self.transmit(device, link, packet)?,
            Output::HangUp(link) => {
                self.dice.tally.saw(Seen::HungUp);
                self.take_down(link.0.try_into()?);
            }
            Output::ReadChunk(request @ ChunkRequest { blob, offset, len, .. }) => {
                let bytes = self.devices[device].store.read_blob(blob, offset, len)?;
                self.tell(device, Input::ChunkRead(request, Some(&bytes)));
            }
            Output::HashFile(blob) => {
                let bytes = self.devices[device].store.blobs.get(&blob);
                self.tell(
                    device,
                    Input::FileHashed(blob, bytes.map(|it| Sha256::digest(it).into())),
                );
            }
            Output::Call(id) => anyhow::bail!("{id:?} is called with no line up"),
            Output::Notice(notice) => self.on_notice(device, notice)?,
        }
        Ok(())
    }

    fn schedule(&mut self, device: usize, slow: Fault, work: Event) {
        let after = if self.dice.strikes(slow) { self.dice.rng.u64(..300) } else { 0 };
        self.agenda.add(after, device, work);
    }

    fn on_notice(&mut self, device: usize, notice: Notice) -> Result<()> {
        trace!(self, device, "    {notice:?}");
        let Device { node, app, .. } = &self.devices[device];
        let seen = match notice {
            Notice::Refused { why, .. } => why.into(),
            Notice::Carrying(what) => what.into(),
            Notice::Held { .. } => Seen::Held,
            Notice::NotHeld { .. } => Seen::NotHeld,
            Notice::Courier(reprise_courier::Notice::Corrupt(key)) => {
                ensure!(app.damaged.contains(&key), "it cannot read its own {key:?}");
                Seen::RecordSetAside
            }
            Notice::GroupChanged(id) => {
                trace!(self, device, "    now {:?}", node.groups().find(|group| group.id == id));
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.dice.tally.saw(seen);
        Ok(())
    }
}
