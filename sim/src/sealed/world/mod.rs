//! Devices, what lies between them and virtual time. A step gives one device one thing to do, lets
//! its node act on it, and checks the result.

mod app;
mod chaos;
mod healing;
mod host;
mod network;

use anyhow::{Context, Result, ensure};
use reprise_courier::{PeerId, Timestamp};
use reprise_node::Input;
use reprise_seal::Time;

use super::{Dice, Seen, holder::Holder, model::Model, plan::Plan, wiretap::Wiretap};
use crate::{Run, Tally, agenda::Agenda, clock::DAY};
use host::Device;
use network::{End, Packet};

/// Many times what any run needs. Past it, the nodes are keeping each other busy.
const MAX_STEPS: u64 = 1_000_000;

pub struct World {
    plan: Plan,
    dice: Dice,
    model: Model,
    wiretap: Wiretap,
    agenda: Agenda<Event>,
    devices: Vec<Device>,
    holders: Vec<Holder>,
    ends: Vec<End>,
    /// What went over direct links and from whom, for an impostor to replay.
    tape: Vec<(usize, usize, Packet)>,
    /// The true date when the agenda began. It moves on when every device sleeps.
    origin: u64,
    healed: bool,
    packets: u64,
    steps: u64,
    tracing: bool,
}

/// Something that happens to one device. A number is that of a link's end.
#[derive(Debug)]
enum Event {
    Start,
    Alarm,
    AppTurn,
    DiskDone,
    Load(PeerId),
    Packet(usize, Packet),
    LinkUp(usize),
    LinkDown(usize),
    LinkReady(usize),
}

impl Run for World {
    fn from_seed(seed: u64, tracing: bool) -> Self {
        let (mut dice, origin) = (Dice::new::<Seen>(seed), 20_000 * DAY);
        let plan = Plan::draw(&mut dice);
        let (holders, ends) = network::draw(&mut dice, &plan);
        if tracing {
            println!("{plan:#?}");
            ends.iter().enumerate().for_each(|(at, end)| println!("link {at}: {end}"));
        }
        Self {
            model: Model::new(plan.configs.len()),
            wiretap: Wiretap::new(ends.len(), plan.keeps_keys, tracing),
            agenda: Agenda::new(),
            devices: (0..plan.configs.len()).map(|at| Device::draw(&mut dice, &plan, at)).collect(),
            tape: Vec::new(),
            healed: false,
            packets: 0,
            steps: 0,
            holders,
            ends,
            origin,
            tracing,
            plan,
            dice,
        }
    }

    fn play(&mut self) -> Result<()> {
        for device in 0..self.devices.len() {
            self.agenda.add(0, device, Event::Start);
        }
        for _ in 0..self.plan.turns {
            let pause = self.dice.rng.u64(..=self.plan.pause);
            self.run_for(pause)?;
            let device = self.dice.rng.usize(..self.devices.len());
            self.make_trouble(device)?;
            self.step(device, Event::AppTurn)?;
        }
        self.heal()
    }

    fn finish(self) -> (u64, Tally) {
        (self.steps, self.dice.tally)
    }
}

impl World {
    fn run_for(&mut self, wait: u64) -> Result<()> {
        let limit = self.agenda.now() + wait;
        while self.step_by(limit)? {}
        self.agenda.advance_to(limit);
        Ok(())
    }

    /// Takes the next step, unless there is none by `limit`.
    fn step_by(&mut self, limit: u64) -> Result<bool> {
        let alarms = self.devices.iter().enumerate();
        let alarm = alarms.filter_map(|(device, state)| Some((state.alarm?, device))).min();
        let alarm = alarm.filter(|&(at, _)| at <= limit);
        let event = self.agenda.take_by(alarm.map_or(limit, |(at, _)| at));
        let alarm = alarm.map(|(at, device)| (at, device, Event::Alarm));
        let Some((at, device, event)) = event.or(alarm) else { return Ok(false) };
        self.agenda.advance_to(at);
        self.step(device, event).map(|()| true)
    }

    fn step(&mut self, device: usize, event: Event) -> Result<()> {
        if !self.devices[device].running && !matches!(event, Event::Start) {
            return Ok(());
        }
        self.steps += 1;
        ensure!(self.steps < MAX_STEPS, "the nodes never rest");
        trace!(self, device, "{event:?}");
        self.dispatch(device, event)
            .and_then(|()| self.run_node(device))
            .with_context(|| format!("node {} at {} ms", device + 1, self.agenda.now()))
    }

    fn dispatch(&mut self, device: usize, event: Event) -> Result<()> {
        match event {
            Event::Start => self.start(device)?,
            Event::Alarm => self.tell(device, Input::Tick),
            Event::AppTurn => self.take_turn(device)?,
            Event::DiskDone => self.finish_commit(device)?,
            Event::Load(peer) => self.load(device, peer)?,
            Event::Packet(end, packet) => self.receive(end, &packet),
            Event::LinkUp(end) => self.bring_up(end)?,
            Event::LinkDown(end) => self.take_down(end),
            Event::LinkReady(end) => self.make_ready(end),
        }
        Ok(())
    }

    fn tell(&mut self, device: usize, input: Input) {
        let now = self.clock_of(device);
        self.devices[device].node.handle(now, input);
    }

    fn clock_of(&self, device: usize) -> Timestamp {
        Timestamp(
            (self.origin + self.agenda.now()).saturating_add_signed(self.devices[device].skew),
        )
    }

    fn true_date(&self) -> Time {
        Time((self.origin + self.agenda.now()) / 1_000)
    }

    /// A random wait of up to so many of the longest pauses between turns.
    fn up_to(&mut self, pauses: u64) -> u64 {
        self.dice.rng.u64(1..=pauses * self.plan.pause)
    }
}
