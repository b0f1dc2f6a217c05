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
        let proof = prove(&game, &version, file, Some(&keys), PATIENCE);
        let proof = proof.map_err(|failure| blame(run, failure))?;
        let receipt = proof.receipt.filter(|receipt| receipt.run == run);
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

/// A replay that the auditor could not finish says nothing of the run.
fn blame(run: &str, failure: Failure) -> Doubt {
    if [Reason::TimedOut, Reason::WorkerFailed].iter().any(|it| it.code() == failure.code) {
        return anyhow!("cannot replay run {run} here: {}", failure.detail).into();
    }
    failure.into()
}

#[cfg(test)]
mod tests {
    use reprise_replay::Package;

    use super::*;

    const ENDLESS: &str = r#"(module
      (func (export "reprise_init") (param i64))
      (func (export "reprise_step") (param i64) (result i32) (loop br 0) i32.const 0)
      (func (export "reprise_stat") (param i32) (result i64) i64.const 0))"#;

    fn doubt_of_an_endless_run(fuel: u64, patience: Duration) -> Doubt {
        let manifest = format!(
            "name = 'a'\nmodule = 'a.wasm'\ninput_bits = 8\nstats = ['score']\n\
             limits.fuel_per_frame = {fuel}"
        );
        let module = wat::parse_str(ENDLESS).unwrap();
        let package = Package::load_with("game.toml".as_ref(), |path| {
            Ok(if path.ends_with("game.toml") { manifest.as_bytes() } else { &module[..] })
        });
        let game = Sandbox::new(1).unwrap().compile(&package.unwrap().manifest, &module).unwrap();
        let file = ReplayFile::read(&br#"{ "seed": "0", "frames": 1, "tape": "AA==" }"#[..]);
        blame("r", prove(&game, "", file.unwrap(), None, patience).err().unwrap())
    }

    #[test]
    fn a_run_past_its_fuel_is_a_fault_and_one_past_the_audits_patience_is_an_error() {
        assert_eq!(PATIENCE, Duration::from_mins(2));
        let starved = doubt_of_an_endless_run(1_000, PATIENCE);
        assert!(matches!(starved, Doubt::Fault(fault) if fault.code == "out_of_fuel"));
        let late = doubt_of_an_endless_run(1_000_000_000, Duration::ZERO);
        assert!(matches!(late, Doubt::Error(error) if error.to_string().contains("wall-clock")));
    }
}
