//! A tape played as the server plays it, with its fuel and memory noted at every frame.

use anyhow::Result;
use reprise_replay::{
    Manifest,
    probe::{Cause, Player, Probe, START_UP_FUEL},
};

use super::{
    finding::{Finding, Kind},
    take::Take,
    words::{mib, number, play},
};

/// A run that is still going when its tape ends must have room to last this long.
const LONG_RUN_SECONDS: u32 = 3_600;
const LONG_RUN_MOVES: u32 = 10_000;
/// Memory that grew in this many frames, one of them late, is taken to go on growing.
const GROWTHS_OF_A_LEAK: u32 = 4;

/// The most that any run used.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Usage {
    pub start_up_fuel: u64,
    /// The mean up to any frame, since a player may quit there.
    pub fuel_per_frame: u64,
    /// The mean over a whole run, which says how long `fuel_per_run` lasts.
    pub sustained_fuel_per_frame: u64,
    pub fuel_per_run: u64,
    pub memory_bytes: u64,
}

#[derive(Default)]
pub struct Measured {
    /// How many frames could be played, or `None` if the game did not even start.
    pub frames: Option<u32>,
    pub is_over: bool,
    pub usage: Usage,
    pub findings: Vec<Finding>,
}

/// Where a run first passed each mark, as a number of frames.
#[derive(Default)]
struct Marks {
    half_the_fuel: Option<(u32, u64)>,
    all_the_fuel: Option<(u32, u64)>,
    most_of_the_memory: Option<u32>,
    growths: u32,
    last_growth: u32,
}

pub fn measure(probe: &Probe, take: &Take) -> Result<Measured> {
    let manifest = probe.manifest();
    let mut player = match probe.start(take.seed) {
        Ok(player) => player,
        Err(fault) => {
            let findings = vec![Finding::of_fault(&fault, take.first(0), "starting", manifest)?];
            return Ok(Measured { findings, ..Measured::default() });
        }
    };
    let (start_up_fuel, first_memory) = (player.start_up_fuel(), player.memory_bytes());
    let mut usage = Usage { start_up_fuel, memory_bytes: first_memory, ..Usage::default() };
    let (mut marks, mut findings) = (Marks::default(), Vec::new());
    marks.note(probe, &player, &mut usage);
    for input in take.tape().inputs() {
        if let Err(fault) = player.step(input) {
            // A run that was overdrawn already is better told by its numbers.
            if fault.cause != Cause::OutOfFuel || marks.all_the_fuel.is_none() {
                let shown = take.first(player.frames() + 1);
                findings.push(Finding::of_fault(&fault, shown, "stepping", manifest)?);
            }
            break;
        }
        marks.note(probe, &player, &mut usage);
        if player.is_over() {
            break;
        }
    }

    let (frames, is_over) = (player.frames(), player.is_over());
    let goes_on = !is_over && frames == take.frames() && frames > 0;
    let run = Run { manifest, take, frames, goes_on, usage, marks };
    findings.extend(run.fuel().into_iter().chain(run.memory(first_memory)));
    Ok(Measured { frames: Some(frames), is_over, usage, findings })
}

impl Marks {
    fn note(&mut self, probe: &Probe, player: &Player, usage: &mut Usage) {
        let (frames, fuel, memory) = (player.frames(), player.fuel(), player.memory_bytes());
        let limits = probe.manifest().limits;
        if fuel > limits.fuel_for(frames) / 2 {
            self.half_the_fuel.get_or_insert((frames, fuel));
        }
        if fuel > limits.fuel_for(frames) {
            self.all_the_fuel.get_or_insert((frames, fuel));
        }
        // Memory that never grows is safe at any size that can be published.
        if memory > probe.initial_memory_bytes() && memory > memory_limit(probe.manifest()) / 4 * 3
        {
            self.most_of_the_memory.get_or_insert(frames);
        }
        if memory > usage.memory_bytes {
            (self.growths, self.last_growth) = (self.growths + 1, frames);
        }
        let mean = fuel.div_ceil(frames.max(1).into());
        usage.fuel_per_frame = usage.fuel_per_frame.max(mean);
        (usage.sustained_fuel_per_frame, usage.fuel_per_run) = (mean, fuel);
        usage.memory_bytes = memory;
    }
}

struct Run<'a> {
    manifest: &'a Manifest,
    take: &'a Take,
    frames: u32,
    goes_on: bool,
    usage: Usage,
    marks: Marks,
}

impl Run<'_> {
    fn fuel(&self) -> Option<Finding> {
        let limits = self.manifest.limits;
        let spent = |kind, (frames, fuel): (u32, u64)| {
            let allowed = limits.fuel_for(frames);
            let key =
                if allowed == limits.fuel_per_run { "fuel_per_run" } else { "fuel_per_frame" };
            let detail = format!(
                "A run that ends here has used {} fuel, and {key} allows it {}.",
                number(fuel),
                number(allowed)
            );
            Finding::new(kind, self.take.first(frames), detail)
        };
        let near =
            |frames, detail| Finding::new(Kind::FuelNearLimit, self.take.first(frames), detail);
        let lasts = limits.fuel_per_run / self.usage.sustained_fuel_per_frame.max(1);

        if let Some(mark) = self.marks.all_the_fuel {
            Some(spent(Kind::OutOfFuel, mark))
        } else if let Some(mark) = self.marks.half_the_fuel {
            Some(spent(Kind::FuelNearLimit, mark))
        } else if self.usage.start_up_fuel > START_UP_FUEL / 2 {
            let (used, allowed) = (number(self.usage.start_up_fuel), number(START_UP_FUEL));
            let detail = format!("Starting up used {used} of its {allowed} fuel, which is fixed.");
            Some(near(0, detail).about("start-up"))
        } else if self.may_last(lasts) {
            let detail = format!(
                "At {} fuel a frame, fuel_per_run is used up after {}, and max_frames is {}.",
                number(self.usage.sustained_fuel_per_frame),
                play(lasts, self.manifest),
                number(limits.max_frames)
            );
            Some(near(self.frames, detail).about("long runs"))
        } else {
            None
        }
    }

    fn memory(&self, first_memory: u64) -> Option<Finding> {
        let (limit, used) = (memory_limit(self.manifest), self.usage.memory_bytes);
        let near =
            |frames, detail| Finding::new(Kind::MemoryNearLimit, self.take.first(frames), detail);
        if let Some(frames) = self.marks.most_of_the_memory {
            let detail = format!("Memory passed three quarters of its limit, {}.", mib(limit));
            return Some(near(frames, detail));
        }
        let Marks { growths, last_growth, .. } = self.marks;
        if growths < GROWTHS_OF_A_LEAK || last_growth < self.frames / 2 {
            return None;
        }
        let lasts = (limit - first_memory) * u64::from(last_growth) / (used - first_memory);
        self.may_last(lasts).then(|| {
            let detail = format!(
                "Memory has grown from {} to {}. At that rate it reaches its limit, {}, after {}.",
                mib(first_memory),
                mib(used),
                mib(limit),
                play(lasts, self.manifest)
            );
            near(last_growth, detail).about("growth")
        })
    }

    /// Whether a player might play on for longer than this.
    fn may_last(&self, frames: u64) -> bool {
        let Manifest { tick_rate, limits, .. } = self.manifest;
        let long = tick_rate.map_or(LONG_RUN_MOVES, |rate| rate * LONG_RUN_SECONDS);
        self.goes_on && frames < long.min(limits.max_frames).into()
    }
}

fn memory_limit(manifest: &Manifest) -> u64 {
    u64::from(manifest.limits.memory_mib) << 20
}

impl Usage {
    pub fn max(self, other: Self) -> Self {
        Self {
            start_up_fuel: self.start_up_fuel.max(other.start_up_fuel),
            fuel_per_frame: self.fuel_per_frame.max(other.fuel_per_frame),
            sustained_fuel_per_frame: (self.sustained_fuel_per_frame)
                .max(other.sustained_fuel_per_frame),
            fuel_per_run: self.fuel_per_run.max(other.fuel_per_run),
            memory_bytes: self.memory_bytes.max(other.memory_bytes),
        }
    }
}
