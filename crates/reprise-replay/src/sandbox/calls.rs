//! The calls into a module that a replay, a live run and a probe must all make alike.

use wasmtime::{Instance, InstancePre, Result, Store, Trap};

use super::interface::{INIT, INITIALIZE, RULE, STEP};
use crate::Manifest;

/// For starting up, and again for reading the stats: enough to generate a large world, and a tenth
/// of what a whole run gets by default.
pub(super) const OVERHEAD_FUEL: u64 = 1_000_000_000;

/// Makes an instance, gives it its rules and seeds it.
pub(super) async fn start<T: Send>(
    store: &mut Store<T>,
    linked: &InstancePre<T>,
    manifest: &Manifest,
    seed: u64,
) -> Result<Instance> {
    let instance = linked.instantiate_async(&mut *store).await?;
    if let Some(initialize) = instance.get_func(&mut *store, INITIALIZE) {
        initialize.call_async(&mut *store, &[], &mut []).await?;
    }
    for (index, rule) in (0u32..).zip(&manifest.rules) {
        let set_rule = instance.get_typed_func::<_, ()>(&mut *store, RULE)?;
        set_rule.call_async(&mut *store, (index, rule.value)).await?;
    }
    instance.get_typed_func::<_, ()>(&mut *store, INIT)?.call_async(&mut *store, seed).await?;
    Ok(instance)
}

/// Whether a call of this export, other than the sandbox's own, puts a run out of step.
pub(super) fn moves_the_game(export: &str) -> bool {
    [INITIALIZE, RULE, INIT, STEP].contains(&export)
}

/// Fuel that cannot be overdrawn unseen. Wasmtime looks at the fuel only on entering a function or
/// a loop, so one unit is poured to spare, and an empty tank means that the call took too much.
pub(super) struct Tank {
    poured: u64,
}

impl Tank {
    pub fn fill<T>(store: &mut Store<T>, allowed: u64) -> Result<Self> {
        let poured = allowed.saturating_add(1);
        store.set_fuel(poured)?;
        Ok(Self { poured })
    }

    pub fn used<T>(self, store: &Store<T>) -> Result<u64> {
        match store.get_fuel()? {
            0 => Err(Trap::OutOfFuel.into()),
            left => Ok(self.poured - left),
        }
    }
}
