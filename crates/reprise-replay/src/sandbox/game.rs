use std::{
    fmt,
    ops::Deref,
    pin::pin,
    task::{Context, Poll, Waker},
    time::Instant,
};

use reprise_game::tape::Tape;
use serde::{Deserialize, Serialize};
use wasmtime::{
    Error, Instance, InstancePre, Module, Result, Store, Trap, UnknownImportError, format_err,
};

use super::{
    calls::{self, OVERHEAD_FUEL, Tank},
    driver::{self, Driver},
    interface::{STAT, STEP},
    limiter::Limiter,
};
use crate::{BACKSTOP, Manifest, Reason, Rejection, Stats};

/// The module hands control back this often, about once a millisecond, so that the backstop needs
/// no instrumentation of its own and holds even inside one endless frame.
const FUEL_BETWEEN_CLOCK_CHECKS: u64 = 10_000_000;

/// A compiled game version, ready for any number of replays.
pub struct Game {
    manifest: Manifest,
    linked: InstancePre<Limiter>,
    driver: Module,
}

/// What a module made of a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// The length of the run.
    pub frames: u32,
    /// Whether the last frame ended the game. If not, the player quit.
    pub finished: bool,
    /// The stats after the last frame.
    pub stats: Stats,
    /// What the frames used of their fuel.
    pub fuel: u64,
}

impl Game {
    pub(super) fn new(manifest: Manifest, linked: InstancePre<Limiter>, driver: Module) -> Self {
        Self { manifest, linked, driver }
    }

    /// The manifest that it was compiled with.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The memory that its machine code and data take.
    pub fn compiled_bytes(&self) -> usize {
        let image = self.linked.module().image_range();
        image.end.addr() - image.start.addr()
    }

    /// Plays a tape in a fresh instance. Blocks until it is done or `deadline` has passed.
    pub fn replay(&self, seed: u64, tape: Tape, deadline: Instant) -> Result<Outcome, Rejection> {
        finish(Replay::new(self).run(seed, tape), deadline)?
    }
}

/// That of a single call which starts now.
pub(super) fn deadline() -> Instant {
    Instant::now() + BACKSTOP
}

pub(super) fn finish<T>(work: impl Future<Output = T>, deadline: Instant) -> Result<T, Rejection> {
    let mut work = pin!(work);
    loop {
        // The future waits for nothing: it is pending only to let the clock be read.
        if let Poll::Ready(end) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Ok(end);
        }
        if Instant::now() >= deadline {
            return Err(Reason::TimedOut.because("the replay passed the wall-clock backstop"));
        }
    }
}

pub(super) struct Replay<G> {
    pub game: G,
    pub store: Store<Limiter>,
}

pub(super) enum Phase<'a> {
    StartUp,
    Frame { index: u32, fuel: u64 },
    Stats,
    Call(&'a str),
}

impl<G: Deref<Target = Game>> Replay<G> {
    pub fn new(game: G) -> Self {
        let limiter = Limiter::new(game.manifest.limits.memory_mib);
        let mut store = Store::new(game.driver.engine(), limiter);
        store.limiter(|limiter| limiter);
        Self { game, store }
    }

    async fn run(mut self, seed: u64, tape: Tape<'_>) -> Result<Outcome, Rejection> {
        let started = self.start(seed).await;
        let (instance, driver) = started.map_err(|error| self.blame(&error, Phase::StartUp))?;

        let frames = tape.frames();
        let allowed = self.game.manifest.limits.fuel_for(frames);
        let stepped = self.step(&driver, tape, allowed).await;
        let played = driver.played(&mut self.store);
        let phase = Phase::Frame { index: played.min(frames.saturating_sub(1)), fuel: allowed };
        let (finished, fuel) = stepped.map_err(|error| self.blame(&error, phase))?;
        if played < frames {
            let detail = format!("the game ended after {played} frames, and the tape has {frames}");
            return Err(Reason::FramesAfterEnd.because(detail));
        }

        let stats = self.stats(instance).await.map_err(|error| self.blame(&error, Phase::Stats))?;
        Ok(Outcome { frames, finished, stats, fuel })
    }

    pub async fn start(&mut self, seed: u64) -> Result<(Instance, Driver)> {
        let store = &mut self.store;
        store.fuel_async_yield_interval(Some(FUEL_BETWEEN_CLOCK_CHECKS))?;
        store.set_fuel(OVERHEAD_FUEL)?;

        let instance = calls::start(store, &self.game.linked, &self.game.manifest, seed).await?;
        let step = instance.get_func(&mut *store, STEP).ok_or_else(|| format_err!("no {STEP}"))?;
        Ok((instance, Driver::attach(store, &self.game.driver, step).await?))
    }

    /// Returns whether the game ended, and the fuel that it used.
    pub async fn step(
        &mut self,
        driver: &Driver,
        tape: Tape<'_>,
        allowed: u64,
    ) -> Result<(bool, u64)> {
        let overhead = driver::fuel_for(tape.frames());
        let tank = Tank::fill(&mut self.store, allowed.saturating_add(overhead))?;
        let finished = driver.play(&mut self.store, tape.inputs()).await?;
        Ok((finished, tank.used(&self.store)?.saturating_sub(overhead)))
    }

    pub async fn stats(&mut self, instance: Instance) -> Result<Stats> {
        self.store.set_fuel(OVERHEAD_FUEL)?;
        let read = instance.get_typed_func(&mut self.store, STAT)?;
        let mut stats = Stats::new();
        for (index, name) in (0u32..).zip(&self.game.manifest.stats) {
            stats.insert(name.clone(), read.call_async(&mut self.store, index).await?);
        }
        Ok(stats)
    }

    /// Only what the module did is held against the run. Anything else is the host's failure.
    pub fn blame(&self, error: &Error, phase: Phase) -> Rejection {
        if let Some(import) = error.downcast_ref::<UnknownImportError>() {
            let name = format!("{}.{}", import.module(), import.name());
            return Reason::Trapped.because(format!("the module called its import {name} {phase}"));
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::OutOfFuel) => Reason::OutOfFuel
                .because(format!("the module used up its {} units of fuel {phase}", phase.fuel())),
            Some(trap) if self.store.data().refused_memory => Reason::Trapped.because(format!(
                "the module trapped {phase}, after it was refused more than its {} MiB of memory \
                 ({trap})",
                self.game.manifest.limits.memory_mib
            )),
            Some(trap) => Reason::Trapped.because(format!("the module trapped {phase} ({trap})")),
            None => Reason::WorkerFailed.because(format!("the sandbox failed {phase}: {error:#}")),
        }
    }
}

impl Phase<'_> {
    fn fuel(&self) -> u64 {
        match self {
            Self::Frame { fuel, .. } => *fuel,
            Self::StartUp | Self::Stats | Self::Call(_) => OVERHEAD_FUEL,
        }
    }
}

impl fmt::Display for Phase<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StartUp => f.write_str("while starting"),
            Self::Frame { index, .. } => write!(f, "at frame {index}"),
            Self::Stats => f.write_str("while its stats were read"),
            Self::Call(export) => write!(f, "in {export}"),
        }
    }
}
