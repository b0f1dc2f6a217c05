//! The host's side of `driver.wat`.

use wasmtime::{
    Engine, Func, Global, Instance, Memory, Module, Result, Store, TypedFunc, format_err,
};

use super::{fuel, limiter::Limiter};

/// Long enough to hide the call into WebAssembly, and short enough to stay in the first-level cache.
const BATCH_FRAMES: usize = 1_024;
const FUEL_PER_BATCH: u64 = 2;
const FUEL_PER_FRAME: u64 = 18 + fuel::BRANCH as u64;

pub(super) fn compile(engine: &Engine) -> Result<Module> {
    Module::new(engine, wat::parse_str(include_str!("driver.wat"))?)
}

/// The fuel that the driver itself burns on a run.
pub(super) fn fuel_for(frames: u32) -> u64 {
    let frames = u64::from(frames);
    frames * FUEL_PER_FRAME + frames.div_ceil(BATCH_FRAMES as u64) * FUEL_PER_BATCH
}

pub(super) struct Driver {
    play: TypedFunc<u32, i32>,
    inputs: Memory,
    played: Global,
}

impl Driver {
    pub async fn attach(store: &mut Store<Limiter>, module: &Module, step: Func) -> Result<Self> {
        let instance = Instance::new_async(&mut *store, module, &[step.into()]).await?;
        let missing = || format_err!("the driver lacks an export");
        Ok(Self {
            play: instance.get_typed_func(&mut *store, "play")?,
            inputs: instance.get_memory(&mut *store, "inputs").ok_or_else(missing)?,
            played: instance.get_global(&mut *store, "played").ok_or_else(missing)?,
        })
    }

    /// Steps until the inputs or the game end, and says whether the game did.
    pub async fn play(
        &self,
        store: &mut Store<Limiter>,
        mut inputs: impl ExactSizeIterator<Item = u64>,
    ) -> Result<bool> {
        while inputs.len() > 0 {
            let batch = inputs.len().min(BATCH_FRAMES);
            let (cells, _) = self.inputs.data_mut(&mut *store).as_chunks_mut();
            for (cell, input) in cells.iter_mut().take(batch).zip(&mut inputs) {
                *cell = input.to_le_bytes();
            }
            if self.play.call_async(&mut *store, (batch * size_of::<u64>()) as u32).await? != 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How many steps have returned.
    pub fn played(&self, store: &mut Store<Limiter>) -> u32 {
        self.played.get(store).i32().unwrap_or_default().cast_unsigned()
    }
}
