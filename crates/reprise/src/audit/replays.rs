//! From a run's id to what is proved of it.

use std::{sync::Arc, time::Duration};

use anyhow::{Error, Result, anyhow};
use quick_cache::sync::Cache;
use reprise_receipt::Receipt;
use reprise_replay::{BACKSTOP, Game, Manifest, Reason, ReplayFile, Sandbox};

use super::{keys::Keys, server::Server};
use crate::verify::{Failure, prove};

/// A board spans versions, and few of them have most of its runs.
const VERSIONS_KEPT: usize = 16;
/// This machine may be slower than the server, and has more jobs than cores.
pub const PATIENCE: Duration = BACKSTOP.saturating_mul(12);

/// Why something is not proved.
pub enum Doubt {
    /// The server's answers do not hold up.
    Fault(Failure),
    /// The audit failed.
    Error(Error),
}

impl From<Failure> for Doubt {
    fn from(fault: Failure) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Doubt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// A receipt that the server signed, of a run that plays as it says.
pub struct Proved {
    pub receipt: Receipt,
    pub tick_rate: Option<u32>,
}

pub struct Replays<'a> {
    server: &'a Server,
    game: &'a str,
    keys: Keys,
    sandbox: Sandbox,
    versions: Cache<String, Result<Arc<Game>, Failure>>,
}

impl<'a> Replays<'a> {
    pub fn new(server: &'a Server, game: &'a str, keys: Keys, jobs: u16) -> Result<Self> {
        let (sandbox, versions) = (Sandbox::new(jobs)?, Cache::new(VERSIONS_KEPT));
        Ok(Self { server, game, keys, sandbox, versions })
    }

    pub fn prove(&self, run: &str) -> Result<Proved, Doubt> {
        let file = download(self.server, run)?;
        let version = file.version.clone().unwrap_or_default();
        let game = self.versions.get_or_insert_with(&version, || self.compile(&version))??;
        let keys = self.keys.to_check(&file, self.server)?;
        let receipt = match prove(&game, &version, file, Some(&keys), PATIENCE) {
            Ok(proof) => proof.receipt.filter(|receipt| receipt.run == run),
            Err(failure) if is_this_machines(&failure) => {
                return Err(anyhow!("cannot replay run {run} here: {}", failure.detail).into());
            }
            Err(fault) => return Err(fault.into()),
        };
        let another = || Failure::new("wrong_run", "the replay that was given is another run's");
        Ok(Proved { receipt: receipt.ok_or_else(another)?, tick_rate: game.manifest().tick_rate })
    }

    fn compile(&self, version: &str) -> Result<Result<Arc<Game>, Failure>> {
        let wrong =
            |why: String| Failure::new("wrong_module", format!("version {version:.64} {why}"));
        let path = ["games", self.game, "versions", version, "module"];
        let manifest = self.server.json::<Manifest>(&path[..4], &[])?;
        Ok(match (manifest, self.server.get(&path, &[])?) {
            (Err(refusal), _) | (_, Err(refusal)) => Err(wrong(format!("is missing: {refusal}"))),
            (Ok(manifest), _) if manifest.name != self.game => Err(wrong("is another game".into())),
            (Ok(manifest), Ok(module)) if manifest.version(&module) != version => {
                Err(wrong("is not the hash of the module and the manifest that are served".into()))
            }
            (Ok(manifest), Ok(module)) => manifest
                .validate()
                .and_then(|()| {
                    self.sandbox.compile(&manifest, &module).map_err(|it| it.to_string())
                })
                .map(Arc::new)
                .map_err(|cause| wrong(format!("could not have been published: {cause}"))),
        })
    }
}

pub fn download(server: &Server, run: &str) -> Result<ReplayFile, Doubt> {
    let unavailable = |cause: String| Failure::new("replay_unavailable", cause);
    let body = server.get(&["runs", run, "replay"], &[])?;
    let body = body.map_err(|refusal| unavailable(refusal.to_string()))?;
    // What is not even JSON is likelier a proxy's than the server's.
    ReplayFile::read(&*body).map_err(|error| anyhow!("the replay of {run}: {error}").into())
}

fn is_this_machines(failure: &Failure) -> bool {
    [Reason::TimedOut, Reason::WorkerFailed].iter().any(|reason| reason.code() == failure.code)
}
