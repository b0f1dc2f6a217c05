//! A run that is played a frame at a time, by the rules of a replay.

use std::sync::Arc;

use reprise_game::tape::Tape;
use wasmtime::{Instance, Val, ValType};

use super::{
    calls::{OVERHEAD_FUEL, moves_the_game},
    driver::Driver,
    game::{Game, Phase, Replay, deadline, finish},
    interface::STAT,
};
use crate::{Rejection, Stats};

const MEMORY: &str = "memory";

/// An instance that a native host steps and draws. It takes one of its sandbox's slots until it is
/// dropped. Its calls run on a stack of their own, so any thread has room for them.
pub struct Play {
    replay: Replay<Arc<Game>>,
    instance: Instance,
    driver: Driver,
    frames: u32,
    /// Of `fuel_per_run`. The mean of `fuel_per_frame` is known only when the run has ended.
    fuel_left: u64,
    is_over: bool,
    fault: Option<Rejection>,
}

/// An argument or a result of an export, whose signature says which field counts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Number {
    /// An `i32` or an `i64`.
    pub integer: i64,
    /// An `f32` or an `f64`.
    pub real: f64,
}

/// Why a call on a [`Play`] failed.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// The host asked for what cannot be done. The module was not called.
    #[error("{0}")]
    Misuse(String),
    /// The run has as many frames as its manifest allows.
    #[error("the tape is full at {0} frames")]
    TapeFull(u32),
    /// The module failed, or could not be run.
    #[error(transparent)]
    Module(#[from] Rejection),
}

impl Play {
    /// Makes an instance, gives it its rules and starts it.
    pub fn start(game: Arc<Game>, seed: u64) -> Result<Self, PlayError> {
        let fuel_left = game.manifest().limits.fuel_per_run;
        let mut replay = Replay::new(game);
        let started = finish(replay.start(seed), deadline())?;
        let (instance, driver) = started.map_err(|error| replay.blame(&error, Phase::StartUp))?;
        Ok(Self { replay, instance, driver, frames: 0, fuel_left, is_over: false, fault: None })
    }

    /// How many frames it has played, with one that failed.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Fails if [`step`](Self::step) would refuse `input`. Ask before recording it.
    pub fn check_step(&self, input: u64) -> Result<(), PlayError> {
        let manifest = self.replay.game.manifest();
        let bits = manifest.input_bits.get();
        if let Some(fault) = &self.fault {
            Err(fault.clone().into())
        } else if self.is_over {
            Err(misuse(format!("the game ended after {} frames", self.frames)))
        } else if self.frames >= manifest.limits.max_frames {
            Err(PlayError::TapeFull(self.frames))
        } else if input.unbounded_shr(bits.into()) != 0 {
            Err(misuse(format!("the input {input} is wider than {bits} bits")))
        } else {
            Ok(())
        }
    }

    /// Plays a frame, and says whether it ended the game. After a fault it plays no more.
    pub fn step(&mut self, input: u64) -> Result<bool, PlayError> {
        self.check_step(input)?;
        let manifest = self.replay.game.manifest();
        let (bits, bytes) = (manifest.input_bits, input.to_le_bytes());
        let phase = Phase::Frame { index: self.frames, fuel: manifest.limits.fuel_per_run };
        let frame = Tape::new(bits, 1, &bytes[..bits.tape_bytes(1) as usize]).map_err(misuse)?;

        self.frames += 1;
        let stepped = finish(self.replay.step(&self.driver, frame, self.fuel_left), deadline());
        let stepped = stepped.and_then(|it| it.map_err(|error| self.replay.blame(&error, phase)));
        let (is_over, fuel) = stepped.inspect_err(|fault| self.fault = Some(fault.clone()))?;
        (self.is_over, self.fuel_left) = (is_over, self.fuel_left.saturating_sub(fuel));
        Ok(is_over)
    }

    /// Every stat, as it stands. A frame that failed was half played, and leaves none to claim.
    pub fn stats(&mut self) -> Result<Stats, PlayError> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone().into());
        }
        let stats = finish(self.replay.stats(self.instance), deadline())?;
        Ok(stats.map_err(|error| self.replay.blame(&error, Phase::Stats))?)
    }

    /// One stat, as it stands.
    pub fn stat(&mut self, name: &str) -> Result<i64, PlayError> {
        let index = self.replay.game.manifest().stats.iter().position(|stat| stat == name);
        let index = index.ok_or_else(|| misuse(format!("the game has no stat {name:?}")))?;
        Ok(self.call(STAT, &[Number { integer: index as i64, real: 0.0 }])?.integer)
    }

    /// Calls an export that draws. It may take numbers, and return at most one.
    pub fn call(&mut self, name: &str, arguments: &[Number]) -> Result<Number, PlayError> {
        if moves_the_game(name) {
            return Err(misuse(format!("calling {name} would put the run out of step")));
        }
        let store = &mut self.replay.store;
        let export = self.instance.get_func(&mut *store, name);
        let export =
            export.ok_or_else(|| misuse(format!("the module has no function {name:?}")))?;
        let signature = export.ty(&*store);
        let is_number = |ty: ValType| ty.is_num();
        if signature.results().len() > 1
            || !signature.params().chain(signature.results()).all(is_number)
        {
            return Err(misuse(format!("{name} must take numbers, and return at most one")));
        }
        let (wanted, given) = (signature.params().len(), arguments.len());
        if wanted != given {
            return Err(misuse(format!("{name} takes {wanted} arguments, and was given {given}")));
        }
        let arguments = signature.params().zip(arguments).map(|(ty, number)| number.to_val(&ty));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let mut results = vec![Val::I32(0); signature.results().len()];

        let call = async {
            store.set_fuel(OVERHEAD_FUEL)?;
            export.call_async(store, &arguments, &mut results).await
        };
        finish(call, deadline())?.map_err(|error| self.replay.blame(&error, Phase::Call(name)))?;
        Ok(results.first().map(Number::of_val).unwrap_or_default())
    }

    /// A part of the module's export `memory`.
    pub fn read(&mut self, address: u32, length: u32) -> Result<&[u8], PlayError> {
        let memory = self.instance.get_memory(&mut self.replay.store, MEMORY);
        let memory = memory.ok_or_else(|| misuse(format!("the module exports no {MEMORY:?}")))?;
        let bytes = memory.data(&self.replay.store);
        bytes.get(address as usize..).and_then(|rest| rest.get(..length as usize)).ok_or_else(
            || {
                let size = bytes.len();
                misuse(format!(
                    "{length} bytes at {address} are outside the memory, which has {size}"
                ))
            },
        )
    }
}

impl Number {
    fn to_val(self, ty: &ValType) -> Result<Val, PlayError> {
        let Self { integer, real } = self;
        // An address is unsigned, and most else is signed.
        let fits_32_bits = i32::try_from(integer).is_ok() || u32::try_from(integer).is_ok();
        match ty {
            ValType::I32 if fits_32_bits => Ok((integer as i32).into()),
            ValType::I32 => Err(misuse(format!("{integer} does not fit in an i32"))),
            ValType::I64 => Ok(integer.into()),
            ValType::F32 => Ok((real as f32).into()),
            _ => Ok(real.into()),
        }
    }

    fn of_val(val: &Val) -> Self {
        let integer = val.i32().map(i64::from).or(val.i64());
        let real = val.f32().map(f64::from).or(val.f64());
        Self { integer: integer.unwrap_or_default(), real: real.unwrap_or_default() }
    }
}

fn misuse(cause: impl ToString) -> PlayError {
    PlayError::Misuse(cause.to_string())
}
