//! What a host does for its engine: starts it, polls it and wakes it.

use anyhow::{Result, bail, ensure};
use reprise_courier::{
    BlobId, ChunkRequest, Config, Courier, Input, Notice, Output,
    store::{MemoryStore, Store},
};

use super::{Era, Event, World, app::App, disk::Disk};
use crate::{
    bare::{Dice, fault::Fault, letter::sha256},
    clock::{Clock, DAY},
};

/// Far more than every fragment of the fullest window.
const MAX_OUTPUTS_PER_STEP: usize = 100_000;

pub struct Node {
    pub running: bool,
    pub courier: Courier,
    pub store: MemoryStore,
    pub disk: Disk,
    pub clock: Clock,
    pub app: App,
    /// When it next wakes by itself, in true time.
    pub alarm: Option<u64>,
}

impl Node {
    pub fn draw(dice: &mut Dice, config: &Config) -> Self {
        let origin = dice.pick(&[0, 20_000 * DAY, 20_001 * DAY]);
        Self {
            running: false,
            courier: Courier::new(config.clone(), 0),
            store: MemoryStore::new(),
            disk: Disk::default(),
            clock: Clock::showing(origin + dice.rng.u64(..2_000)),
            app: App::draw(dice),
            alarm: None,
        }
    }

    pub fn handle(&mut self, input: Input) {
        self.courier.handle(self.clock.now(), input);
    }
}

impl World {
    pub(super) fn start(&mut self, node: usize) -> Result<()> {
        let courier = Courier::new(self.plan.configs[node].clone(), self.dice.rng.u64(..));
        (self.nodes[node].courier, self.nodes[node].running) = (courier, true);
        for end in self.ends_of(node) {
            let after =
                if self.era == Era::Faults && self.dice.one_in(3) { self.up_to(5) } else { 0 };
            self.agenda.add(after, node, Event::LinkUp(end));
        }
        self.restore(node)
    }

    pub(super) fn restore(&mut self, node: usize) -> Result<()> {
        let Node { store, courier, .. } = &mut self.nodes[node];
        store.restore(courier)?;
        self.tick(node);
        self.check_what_the_app_sees(node)
    }

    pub(super) fn crash(&mut self, node: usize) {
        self.model.roll_back(node, &mut self.dice.tally);
        self.agenda.drop_work_of(node, |event| matches!(event, Event::Packet(..)));
        let state = &mut self.nodes[node];
        (state.running, state.alarm, state.disk.writing) = (false, None, None);
        state.app.give_up_reservations();
        self.lose_links(node);
        let downtime = if self.dice.one_in(4) { self.up_to(20) } else { self.up_to(1) };
        self.agenda.add(downtime, node, Event::Start);
    }

    pub(super) fn tick(&mut self, node: usize) {
        self.nodes[node].handle(Input::Tick);
    }

    /// The second half of every step.
    pub(super) fn run_engine(&mut self, node: usize) -> Result<()> {
        if !self.nodes[node].running {
            return Ok(());
        }
        if self.era != Era::Faults {
            self.deal_with_everything(node)?;
        }
        let wait = self.poll(node)?;
        self.nodes[node].alarm = wait.map(|wait| self.agenda.now() + wait);
        self.check_what_the_app_sees(node)?;
        self.model.check_outbox(node, &self.nodes[node].courier, self.nodes[node].clock)
    }

    pub(super) fn check_what_the_app_sees(&mut self, node: usize) -> Result<()> {
        let Node { courier, store, clock, .. } = &self.nodes[node];
        self.model.check_events(node, courier, *clock, &mut self.dice.tally)?;
        self.model.check_inbox(node, courier, store, &mut self.dice.tally)
    }

    /// Returns how long the host may sleep.
    fn poll(&mut self, node: usize) -> Result<Option<u64>> {
        for _ in 0..MAX_OUTPUTS_PER_STEP {
            if self.dice.strikes(Fault::SlowPoll) {
                return Ok(Some(self.up_to(1) / 8));
            }
            let Node { courier, clock, disk, .. } = &mut self.nodes[node];
            let Some(output) = courier.poll() else {
                let deadline = courier.next_deadline().filter(|_| disk.writing.is_none());
                return Ok(deadline.map(|deadline| deadline.0.saturating_sub(clock.now().0)));
            };
            ensure!(disk.writing.is_none(), "an output during a commit: {output:02x?}");
            self.perform(node, output)?;
        }
        bail!("its outputs never end")
    }

    fn perform(&mut self, node: usize, output: Output) -> Result<()> {
        trace!(self, node, "    {output:02x?}");
        match output {
            Output::Commit(batch) => self.begin_commit(node, batch),
            Output::Transmit { link, packet, message } => {
                self.transmit(node, link, packet, message)?
            }
            Output::ReadChunk(request) => self.begin_file_work(node, Event::ReadChunk(request)),
            Output::HashFile(blob) => self.begin_file_work(node, Event::HashFile(blob)),
            Output::Call(id) => bail!("{id:?} is called with no line up"),
            Output::Notice(Notice::Corrupt(key)) => bail!("it cannot read its own {key:?}"),
            Output::Notice(
                Notice::Sending { id, done, total } | Notice::Receiving { id, done, total },
            ) => ensure!(done <= total, "{id:?} has moved {done} bytes of {total}"),
            Output::Notice(Notice::Deferred { .. }) => {}
        }
        Ok(())
    }

    fn begin_file_work(&mut self, node: usize, work: Event) {
        let after = if self.dice.strikes(Fault::SlowFile) { self.up_to(2) / 2 } else { 0 };
        self.agenda.add(after, node, work);
    }

    pub(super) fn read_chunk(&mut self, node: usize, request: ChunkRequest) {
        let ChunkRequest { blob, offset, len, .. } = request;
        let mut bytes = self.nodes[node].store.read_blob(blob, offset, len).ok();
        if self.dice.strikes(Fault::UnreadableFile) {
            self.model.note_unreadable(node, blob);
            bytes = None;
        }
        self.nodes[node].handle(Input::ChunkRead(request, bytes.as_deref()));
    }

    pub(super) fn hash_file(&mut self, node: usize, blob: BlobId) {
        let hash = self.nodes[node].store.blobs.get(&blob).map(|bytes| sha256(bytes));
        self.nodes[node].handle(Input::FileHashed(blob, hash));
    }
}
