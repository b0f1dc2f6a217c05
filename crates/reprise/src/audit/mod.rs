//! `reprise audit`: proving a whole board again, from what anyone may download.
//!
//! The board is first listed quickly, into a file, and its order is checked. The slow part, a replay
//! for each run, then works from that list, however the board changes meanwhile.

mod answers;
mod auditor;
mod claims;
mod every_board;
mod keys;
mod listing;
mod pager;
mod ranks;
mod replays;
mod report;
mod server;
mod spool;
mod stored;
mod subject;

use std::{num::NonZeroU16, process::ExitCode, thread};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use reprise_protocol::Level;

use crate::{harmless, verify::read_keys};
use auditor::Auditor;
pub use every_board::every_board;
use keys::Keys;
pub use replays::PATIENCE;
use replays::Replays;
use report::Report;
use server::Server;
pub use stored::{StoredBoard, StoredRun};
use subject::{Subject, Wanted};

/// Each holds a replay file, a tape and a game's memory.
const MAX_JOBS: u16 = 64;

#[derive(clap::Args)]
pub struct Args {
    /// The server, such as https://scores.example
    url: String,
    #[command(flatten)]
    wanted: Wanted,
    /// A saved answer of /v1/server, or one of its keys [default: the keys that it gives now]
    #[arg(long, value_name = "FILE_OR_JWK")]
    server_key: Option<String>,
    /// How many runs are downloaded and replayed at a time [default: twice the cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Print a line of JSON for each wrong entry, and then one that sums up
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // Any cause may quote the server.
    audit(args).map_err(|error| anyhow!(harmless::line(&format!("{error:#}"))))
}

fn audit(args: Args) -> Result<ExitCode> {
    let pinned = args.server_key.as_deref().map(read_keys).transpose().context("--server-key")?;
    let jobs = jobs(args.jobs);
    let server = Server::new(&args.url, jobs)?;
    let subject = Subject::find(&server, &args.wanted)?;
    let mut report = Report::new(&subject, args.json, pinned.is_some());
    let keys = Keys::of(&server, pinned)?;

    let listing = listing::list(&server, &subject, report.progress())?;
    report.begin(&listing)?;
    let replays = Replays::new(&server, &subject.game, keys, jobs)?;
    let auditor = Auditor { server: &server, subject: &subject, replays };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.into()).build()?;
    for batch in listing.spool.batches() {
        let progress = report.progress();
        let audited = batch?.into_par_iter().map(|listed| auditor.audit(listed));
        let audited = audited.inspect(|_| progress.inc(1)).with_max_len(1);
        for entry in pool.install(|| audited.collect::<Result<Vec<_>>>())? {
            report.add(&entry)?;
        }
    }
    let is_same = Subject::definition(&server, &args.wanted)?.ranks_like(&subject.board);
    ensure!(is_same, "the board was defined anew during the audit, so disregard it");
    report.finish()
}

/// Half of a job's time may be a download.
fn jobs(asked: Option<NonZeroU16>) -> u16 {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    asked.map_or(2 * cores, |jobs| jobs.get().into()).min(MAX_JOBS.into()) as u16
}

fn parse_level(name: &str) -> Result<Level, String> {
    let level = Level::ALL.into_iter().find(|level| level.name() == name);
    level.ok_or_else(|| format!("it must be one of {}", Level::ALL.map(Level::name).join(", ")))
}
