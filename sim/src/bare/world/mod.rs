//! Devices, the links between them and virtual time. A step gives one node one thing to do, lets
//! its engine act on it, and checks the result.

mod app;
mod chaos;
mod disk;
mod healing;
mod host;
mod network;
mod sending;

use anyhow::{Context, Result, ensure};
use reprise_courier::{BlobId, ChunkRequest};

use host::Node;
use network::End;

use crate::{
    Run, Tally,
    agenda::Agenda,
    bare::{Dice, Seen, model::Model, plan::Plan},
};

/// Far more than the fullest outboxes need. Past it, an engine is spinning.
const MAX_STEPS_AT_ONE_INSTANT: u64 = 100_000;

pub struct World {
    plan: Plan,
    dice: Dice,
    model: Model,
    agenda: Agenda<Event>,
    nodes: Vec<Node>,
    ends: Vec<End>,
    era: Era,
    steps: u64,
    steps_at_this_instant: u64,
    tracing: bool,
}

/// Something that happens to one node. A number is that of a link's end.
#[derive(Debug)]
enum Event {
    Start,
    Crash,
    Alarm,
    AppTurn,
    DiskDone,
    ReadChunk(ChunkRequest),
    HashFile(BlobId),
    Packet(usize, Vec<u8>),
    LinkUp(usize),
    LinkDown(usize),
    LinkReady(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Era {
    Faults,
    /// Nothing goes wrong, and apps deal with everything at once.
    Healed,
    /// And they accept it with no answer, which leaves no record.
    Closing,
}

impl Run for World {
    fn from_seed(seed: u64, tracing: bool) -> Self {
        let mut dice = Dice::new::<Seen>(seed);
        let plan = Plan::draw(&mut dice);
        if tracing {
            println!("{plan:#?}");
        }
        Self {
            model: Model::new(&plan.configs),
            agenda: Agenda::new(),
            nodes: plan.configs.iter().map(|config| Node::draw(&mut dice, config)).collect(),
            ends: network::draw(&mut dice, &plan),
            era: Era::Faults,
            steps: 0,
            steps_at_this_instant: 0,
            tracing,
            plan,
            dice,
        }
    }

    fn play(&mut self) -> Result<()> {
        for node in 0..self.nodes.len() {
            self.agenda.add(0, node, Event::Start);
        }
        for _ in 0..self.plan.turns {
            let next_turn = self.agenda.now() + self.dice.rng.u64(..=self.plan.pause);
            while self.step_by(next_turn)? {}
            self.pass_time_to(next_turn);
            let node = self.dice.rng.usize(..self.nodes.len());
            self.make_trouble(node)?;
            self.step(node, Event::AppTurn)?;
        }
        self.heal()
    }

    fn finish(self) -> (u64, Tally) {
        (self.steps, self.dice.tally)
    }
}

impl World {
    /// Takes the next step, unless there is none by `limit`.
    fn step_by(&mut self, limit: u64) -> Result<bool> {
        let alarms = self.nodes.iter().enumerate();
        let alarm = alarms.filter_map(|(node, state)| Some((state.alarm?, node))).min();
        let alarm = alarm.filter(|&(at, _)| at <= limit);
        let event = self.agenda.take_by(alarm.map_or(limit, |(at, _)| at));
        let Some((at, node, event)) = event.or(alarm.map(|(at, node)| (at, node, Event::Alarm)))
        else {
            return Ok(false);
        };
        self.pass_time_to(at);
        self.step(node, event).map(|()| true)
    }

    fn pass_time_to(&mut self, at: u64) {
        let passed = self.agenda.advance_to(at);
        if passed > 0 {
            self.nodes.iter_mut().for_each(|node| node.clock.advance(passed));
            self.steps_at_this_instant = 0;
        }
    }

    fn step(&mut self, node: usize, event: Event) -> Result<()> {
        if !self.nodes[node].running && !matches!(event, Event::Start) {
            return Ok(());
        }
        self.steps += 1;
        self.steps_at_this_instant += 1;
        ensure!(self.steps_at_this_instant < MAX_STEPS_AT_ONE_INSTANT, "time does not move");
        trace!(self, node, "{event:02x?}");
        self.dispatch(node, event)
            .and_then(|()| self.run_engine(node))
            .with_context(|| format!("node {} at {} ms", node + 1, self.agenda.now()))
    }

    fn dispatch(&mut self, node: usize, event: Event) -> Result<()> {
        match event {
            Event::Start => self.start(node)?,
            Event::Crash => self.crash(node),
            Event::Alarm => self.tick(node),
            Event::AppTurn => self.take_turn(node)?,
            Event::DiskDone => self.finish_commit(node)?,
            Event::ReadChunk(request) => self.read_chunk(node, request),
            Event::HashFile(blob) => self.hash_file(node, blob),
            Event::Packet(end, packet) => self.receive(end, &packet),
            Event::LinkUp(end) => self.bring_up(end)?,
            Event::LinkDown(end) => self.take_down(end),
            Event::LinkReady(end) => self.make_ready(end),
        }
        Ok(())
    }

    /// A random wait of up to `beats`.
    fn up_to(&mut self, beats: u64) -> u64 {
        self.dice.rng.u64(1..=beats * self.plan.beat)
    }
}
