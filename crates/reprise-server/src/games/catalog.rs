//! What this node keeps in memory of game versions. They never change, so it is never stale.

use std::sync::Arc;

use prometheus::IntCounter;
use quick_cache::{Weighter, sync::Cache};
use reprise_replay::{Game, Manifest, ModuleError, Package, Sandbox};

use super::{VersionId, queries};
use crate::{
    http::{Code, Problem},
    store::{Store, StoreResult},
};

const MAX_MANIFESTS: usize = 1_024;
/// So few that the cache stays in one shard, where one large game may use all of its room.
const EXPECTED_GAMES: usize = 16;

pub(crate) struct Catalog {
    store: Store,
    sandbox: Sandbox,
    manifests: Cache<VersionId, Arc<Manifest>>,
    compiled: Cache<VersionId, Arc<Game>, CompiledBytes>,
    compilations: IntCounter,
}

impl Catalog {
    pub fn new(store: Store, sandbox: Sandbox, max_bytes: u64, compilations: IntCounter) -> Self {
        let manifests = Cache::new(MAX_MANIFESTS);
        let compiled = Cache::with_weighter(EXPECTED_GAMES, max_bytes, CompiledBytes);
        Self { store, sandbox, manifests, compiled, compilations }
    }

    /// For admission. Its title and boards are outside the version, and may be out of date.
    pub async fn manifest(&self, id: VersionId) -> StoreResult<Arc<Manifest>> {
        let load = self.store.lookup(move |sql| queries::manifest(sql, id).map(Arc::new));
        self.manifests.get_or_insert_async(&id, load).await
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
    }
}

#[derive(Clone)]
struct CompiledBytes;

impl Weighter<VersionId, Arc<Game>> for CompiledBytes {
    fn weight(&self, _: &VersionId, game: &Arc<Game>) -> u64 {
        game.compiled_bytes() as u64
    }
}
