use wasmtime::{Instance, Result, Store, TypedFunc, Val, format_err};

use super::{
    Fault, Probe,
    host::{self, Host},
};
use crate::sandbox::{
    calls::{self, OVERHEAD_FUEL, Tank},
    game::{deadline, finish},
    interface::{STAT, STEP},
};

/// What the server allows for starting up.
pub const START_UP_FUEL: u64 = OVERHEAD_FUEL;
/// A run goes on this far past its allowance, so that what it needs can be measured.
const OVERDRAFT: u64 = 1_000_000_000;
/// Whatever the manifest says: a frame of more would not end before the backstop.
const MAX_FRAME_FUEL: u64 = 50_000_000_000;
/// The most that rewriting multiplies the cost of an instruction by.
const REWRITTEN_COST: u64 = 16;
/// A browser knows nothing of `memory_mib`, so drawing may use more.
const DRAWING_MEMORY_MIB: u32 = 256;

/// One run in a fresh instance. After a [`Fault`] its state means nothing.
pub struct Player<'a> {
    probe: &'a Probe,
    meter: Meter,
    instance: Instance,
    step: TypedFunc<u64, i32>,
    stat: TypedFunc<u32, i64>,
    start_up_fuel: u64,
    fuel: u64,
    frames: u32,
    is_over: bool,
}

struct Meter {
    store: Store<Host>,
    cost: u64,
}

impl Probe {
    /// Starts a run as a replay does.
    pub fn start(&self, seed: u64) -> Result<Player<'_>, Fault> {
        self.start_with(seed, self.manifest.limits.memory_mib)
    }

    /// Starts a run with memory to spare for [drawing](Player::draw).
    pub fn start_to_draw(&self, seed: u64) -> Result<Player<'_>, Fault> {
        self.start_with(seed, self.manifest.limits.memory_mib.saturating_add(DRAWING_MEMORY_MIB))
    }

    fn start_with(&self, seed: u64, memory_mib: u32) -> Result<Player<'_>, Fault> {
        let mut store = Store::new(self.linked.module().engine(), Host::new(memory_mib));
        store.limiter(|host| &mut host.limiter);
        let mut meter = Meter { store, cost: if self.is_rewritten { REWRITTEN_COST } else { 1 } };
        let ((instance, step, stat), start_up_fuel) = meter.call(START_UP_FUEL, |store| {
            let instance =
                finish(calls::start(store, &self.linked, &self.manifest, seed), deadline())??;
            let step = instance.get_typed_func(&mut *store, STEP)?;
            Ok((instance, step, instance.get_typed_func(store, STAT)?))
        })?;
        let (fuel, frames, is_over) = (0, 0, false);
        Ok(Player {
            probe: self,
            meter,
            instance,
            step,
            stat,
            start_up_fuel,
            fuel,
            frames,
            is_over,
        })
    }
}

impl Player<'_> {
    /// Plays a frame. It goes on well past the manifest's fuel, so compare [`fuel`](Self::fuel).
    pub fn step(&mut self, input: u64) -> Result<(), Fault> {
        let allowed = self.probe.manifest.limits.fuel_for(self.frames.saturating_add(1));
        let left = allowed.saturating_add(OVERDRAFT).saturating_sub(self.fuel / self.meter.cost);
        let step = |store: &mut Store<Host>| self.step.call(store, input);
        let (over, fuel) = self.meter.call(left.min(MAX_FRAME_FUEL), step)?;
        self.fuel = self.fuel.saturating_add(fuel);
        self.frames = self.frames.saturating_add(1);
        self.is_over = over != 0;
        Ok(())
    }

    /// Reads every stat, in index order.
    pub fn stats(&mut self) -> Result<Vec<i64>, Fault> {
        let indexes = 0..self.probe.manifest.stats.len() as u32;
        let read = |store: &mut Store<Host>| {
            indexes.map(|index| self.stat.call(&mut *store, index)).collect()
        };
        Ok(self.meter.call(OVERHEAD_FUEL, read)?.0)
    }

    /// Calls an export as a view may, with zero for any argument. Imports answer meanwhile.
    pub fn draw(&mut self, export: &str) -> Result<(), Fault> {
        self.meter.store.data_mut().is_drawing = true;
        let drawn = self.meter.call(OVERHEAD_FUEL, |store| {
            let function = self.instance.get_func(&mut *store, export);
            let function = function.ok_or_else(|| format_err!("{export} is not exported"))?;
            let ty = function.ty(&*store);
            let zeros = ty.params().map(|ty| host::value(&ty, 0)).collect::<Result<Vec<_>>>()?;
            store.data_mut().has_guessed |= !zeros.is_empty();
            function.call(store, &zeros, &mut vec![Val::I32(0); ty.results().len()])
        });
        self.meter.store.data_mut().is_drawing = false;
        drawn.map(drop)
    }

    /// Whether drawing has been given a made-up argument, or a made-up result of an import.
    pub fn has_guessed(&self) -> bool {
        self.meter.store.data().has_guessed
    }

    /// How many steps have returned.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Whether the last of them ended the game.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// What they used, as the server counts it.
    pub fn fuel(&self) -> u64 {
        self.fuel
    }

    /// What starting up used of [`START_UP_FUEL`].
    pub fn start_up_fuel(&self) -> u64 {
        self.start_up_fuel
    }

    /// The size of the module's memory.
    pub fn memory_bytes(&self) -> u64 {
        self.meter.store.data().limiter.granted_bytes
    }
}

impl Meter {
    /// Also returns the fuel used. A refusal of memory is a fault even if the module copes with
    /// it, since a browser would not have refused.
    fn call<T>(
        &mut self,
        fuel: u64,
        call: impl FnOnce(&mut Store<Host>) -> Result<T>,
    ) -> Result<(T, u64), Fault> {
        let store = &mut self.store;
        let metered = Tank::fill(store, fuel * self.cost)
            .and_then(|tank| Ok((call(store)?, tank.used(store)?)));
        let refused_memory = store.data().limiter.refused_memory;
        match metered {
            Err(error) => Err(Fault::new(&error, refused_memory)),
            Ok(_) if refused_memory => {
                Err(Fault { cause: super::Cause::OutOfMemory, functions: Vec::new() })
            }
            Ok(result) => Ok(result),
        }
    }
}
