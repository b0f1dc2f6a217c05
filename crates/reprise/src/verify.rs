use std::{
    fs::File,
    io::Read,
    mem,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use reprise_receipt::{PublicKeys, Receipt, ReceiptError, Replayed};
use reprise_replay::{
    BACKSTOP, Desync, Game, Manifest, Outcome, Package, Reason, Rejection, ReplayFile, Sandbox,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::desync;

/// Room for thousands of keys.
const MAX_KEY_FILE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The game's manifest
    game_toml: PathBuf,
    /// A replay file; if it has stats, they must match
    replay_json: PathBuf,
    /// Check the file's receipt too, by the saved answer of /v1/server or by one of its keys
    #[arg(long, value_name = "FILE_OR_JWK")]
    server_key: Option<String>,
    /// Print the verdict as one line of JSON
    #[arg(long)]
    json: bool,
}

pub struct Proof {
    outcome: Outcome,
    /// Only one that was checked.
    pub receipt: Option<Receipt>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub code: String,
    pub detail: String,
}

impl Failure {
    pub fn new(code: &str, detail: impl Into<String>) -> Self {
        Self { code: code.into(), detail: detail.into() }
    }
}

impl From<Rejection> for Failure {
    fn from(Rejection { reason, detail }: Rejection) -> Self {
        Self::new(reason.code(), detail)
    }
}

impl From<ReceiptError> for Failure {
    fn from(error: ReceiptError) -> Self {
        Self::new(error.code(), error.to_string())
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let package = Package::load(&args.game_toml)?;
    let file = File::open(&args.replay_json).and_then(ReplayFile::read);
    let file = file.with_context(|| args.replay_json.display().to_string())?;
    let keys = args.server_key.as_deref().map(read_keys).transpose().context("--server-key")?;
    let game = Sandbox::new(1)?.compile(&package.manifest, &package.module);
    let game = game.with_context(|| args.game_toml.display().to_string())?;

    let version = package.version();
    if let Some(played) = file.version.as_ref().filter(|&played| *played != version) {
        eprintln!("warning: the run was played on version {played:?}; this game is {version:?}");
    }
    if keys.is_none() && file.labels.contains_key("receipt") {
        eprintln!("note: the receipt was not checked; that takes --server-key");
    }
    let mut verdict = prove(&game, &version, file.clone(), keys.as_ref(), BACKSTOP);
    let desync = match &verdict {
        Err(failure) if failure.code == Reason::TimedOut.code() => None,
        _ => desync::find(&package, file)?.unwrap_or_else(|rejection| {
            verdict = Err(rejection.into());
            None
        }),
    };
    if let Some(desync) = &desync {
        verdict = Err(match verdict {
            Ok(_) => Failure::new(Reason::ResultMismatch.code(), desync.to_string()),
            Err(Failure { code, detail }) => Failure::new(&code, format!("{detail}; {desync}")),
        });
    }
    if args.json {
        print_json(&verdict, desync.as_ref())
    } else {
        print_text(&verdict, &package.manifest)
    }
    Ok(if verdict.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn read_keys(file_or_jwk: &str) -> Result<PublicKeys> {
    if file_or_jwk.trim_start().starts_with('{') {
        return Ok(PublicKeys::from_json(file_or_jwk)?);
    }
    let read = || -> Result<_> {
        let json = std::io::read_to_string(File::open(file_or_jwk)?.take(MAX_KEY_FILE_BYTES))?;
        Ok(PublicKeys::from_json(&json)?)
    };
    read().with_context(|| file_or_jwk.to_owned())
}

pub fn prove(
    game: &Game,
    version: &str,
    mut file: ReplayFile,
    keys: Option<&PublicKeys>,
    patience: Duration,
) -> Result<Proof, Failure> {
    let (seed, labels) = (file.seed, &mem::take(&mut file.labels));
    let run = file.into_submission().check(game.manifest())?;
    let verified = game.verify(seed.0, run, Instant::now() + patience)?;
    let game = &game.manifest().name;
    let replayed = Replayed { game, version, seed, verified: &verified, labels };
    let receipt = keys.map(|keys| keys.check(replayed)).transpose()?;
    Ok(Proof { outcome: verified.outcome, receipt })
}

fn print_json(verdict: &Result<Proof, Failure>, desync: Option<&Desync>) {
    let mut line = match verdict {
        Ok(Proof { outcome: run, .. }) => {
            json!({ "frames": run.frames, "finished": run.finished, "stats": run.stats })
        }
        Err(failure) => json!(failure),
    };
    if let Some(desync) = desync {
        line["desync"] = json!(desync);
    }
    println!("{line}");
}

fn print_text(verdict: &Result<Proof, Failure>, manifest: &Manifest) {
    let Proof { outcome: Outcome { frames, finished, stats, fuel }, receipt } = match verdict {
        Ok(proof) => proof,
        Err(Failure { code, detail }) => return println!("Not verified ({code}): {detail}"),
    };
    let end = if *finished { "played to the end" } else { "quit before the end" };
    println!("Verified: {frames} frames, {end}, {fuel} fuel");
    for stat in &manifest.stats {
        println!("  {stat} = {}", stats[stat]);
    }
    if let Some(Receipt { run, player, level, .. }) = receipt {
        println!("The receipt is the server's: run {run:?} of player {player:?}, {level}");
    }
}
