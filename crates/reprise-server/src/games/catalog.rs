//! What this node keeps in memory of game versions. What a version's hash covers never
//! changes. Any node may publish the rest anew, so that must not be read from a kept manifest.

use std::sync::Arc;

use prometheus::IntCounter;
use quick_cache::{Weighter, sync::Cache};
use reprise_replay::{Game, Manifest, ModuleError, Package, Sandbox};

use super::{VersionId, queries};
use crate::{
    config::Millis,
    http::{Code, Problem},
    recent::Recent,
    store::{Store, StoreResult},
};

const MAX_MANIFESTS: usize = 1_024;
/// So few that the cache stays in one shard, where one large game may use all of its room.
const EXPECTED_GAMES: usize = 16;

pub(crate) struct Catalog {
    store: Store,
    sandbox: Sandbox,
    manifests: Cache<VersionId, Arc<Manifest>>,
    analog_masks: Cache<VersionId, Recent<u64>>,
    compiled: Cache<VersionId, Arc<Game>, CompiledBytes>,
    compilations: IntCounter,
}

impl Catalog {
    pub fn new(store: Store, sandbox: Sandbox, max_bytes: u64, compilations: IntCounter) -> Self {
        let (manifests, analog_masks) = (Cache::new(MAX_MANIFESTS), Cache::new(MAX_MANIFESTS));
        let compiled = Cache::with_weighter(EXPECTED_GAMES, max_bytes, CompiledBytes);
        Self { store, sandbox, manifests, analog_masks, compiled, compilations }
    }

    /// For admission.
    pub async fn manifest(&self, id: VersionId) -> StoreResult<Arc<Manifest>> {
        let load = self.store.lookup(move |sql| queries::manifest(sql, id).map(Arc::new));
        self.manifests.get_or_insert_async(&id, load).await
    }

    /// The version's `analog_bits`, as they were last published. It may block on the database.
    pub fn analog_mask(&self, id: VersionId, now: Millis) -> StoreResult<u64> {
        if let Some(mask) = self.analog_masks.get(&id).and_then(|known| known.at(now)) {
            return Ok(mask);
        }
        let manifest = self.store.read_blocking(|sql| queries::manifest(sql, id))?;
        let mask = manifest.analog_bits.iter().fold(0, |mask, bit| mask | 1 << bit);
        self.analog_masks.insert(id, Recent { value: mask, read_at: now });
        Ok(mask)
    }

    /// Blocks while the version compiles. Callers that want the same one share the work.
    pub fn game(&self, id: VersionId) -> Result<Arc<Game>, Problem> {
        self.compiled.get_or_insert_with(&id, || {
            let (manifest, module) = self.store.read_blocking(|sql| {
                Ok((queries::manifest(sql, id)?, queries::module(sql, id)?))
            })?;
            let package = Package { manifest, module, view: None };
            self.compile(&package).map_err(|error| {
                let name = &package.manifest.name;
                Code::WorkerFailed.because(format!("{name} no longer compiles: {error}"))
            })
        })
    }

    pub(super) fn compile(&self, package: &Package) -> Result<Arc<Game>, ModuleError> {
        self.compilations.inc();
        self.sandbox.compile(&package.manifest, &package.module).map(Arc::new)
    }

    pub(super) fn keep(&self, id: VersionId, game: Arc<Game>) {
        self.compiled.insert(id, game);
        self.analog_masks.remove(&id);
    }
}

#[derive(Clone)]
struct CompiledBytes;

impl Weighter<VersionId, Arc<Game>> for CompiledBytes {
    fn weight(&self, _: &VersionId, game: &Arc<Game>) -> u64 {
        game.compiled_bytes() as u64
    }
}
