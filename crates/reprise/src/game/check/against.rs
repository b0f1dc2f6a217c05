//! What a new build makes of the runs on a server's board.

use std::time::Instant;

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;
use reprise_replay::{Game, Outcome, Package, Reason, ReplayFile, Sandbox, Stats};
use serde::Serialize;

use super::words::count;
use crate::audit::{PATIENCE, StoredBoard, StoredRun};

/// The best ranked of those that change. More would only be more of the same.
const MAX_LISTED: usize = 1_000;
const MAX_PRINTED: usize = 20;

#[derive(clap::Args)]
#[group(id = "stored")]
pub struct Args {
    /// Also replay the runs on a board of this server, and report those that would change
    #[arg(long, value_name = "URL", requires = "board")]
    against: Option<String>,
    /// The board's name
    #[arg(long, requires = "against")]
    board: Option<String>,
    /// Any instant in the board's period [default: the current one; of a challenge, the last final one]
    #[arg(long, value_name = "INSTANT", requires = "against")]
    period: Option<jiff::Timestamp>,
}

#[derive(Default, Serialize)]
pub struct Comparison {
    board: String,
    runs: u64,
    /// They left the server between the listing and their download.
    unavailable: u64,
    pub changed: u64,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    rank: u64,
    run: String,
    player: String,
    code: &'static str,
    detail: String,
}

impl Args {
    pub fn is_asked(&self) -> bool {
        self.against.is_some()
    }
}

pub fn compare(args: &Args, package: &Package, jobs: u16) -> Result<Option<Comparison>> {
    let (Some(url), Some(board)) = (&args.against, &args.board) else { return Ok(None) };
    let stored = StoredBoard::find(url, &package.manifest.name, board, args.period, jobs)?;
    let game = Sandbox::new(jobs)?.compile(&package.manifest, &package.module)?;
    let comparison = Mutex::new(Comparison { board: board.clone(), ..Comparison::default() });
    stored.for_each_run(|StoredRun { rank, player, id, file }| {
        let Some(file) = file else {
            comparison.lock().unavailable += 1;
            return Ok(());
        };
        let change = replay(&game, file)?;
        let change = change.map(|(code, detail)| Change { rank, run: id, player, code, detail });
        comparison.lock().add(change);
        Ok(())
    })?;
    let comparison = comparison.into_inner();
    let Comparison { runs, unavailable, .. } = comparison;
    ensure!(runs > 0 || unavailable == 0, "the server gave none of the board's runs");
    Ok(Some(comparison))
}

/// A stat that only one of the two builds has is no change to a run.
fn replay(game: &Game, file: ReplayFile) -> Result<Option<(&'static str, String)>> {
    let (seed, finished) = (file.seed.0, file.labels.get("finished").and_then(|it| it.as_bool()));
    let mut run = file.into_submission();
    let stats = run.claimed.take().unwrap_or_default();
    let verify = |run| game.verify(seed, run, Instant::now() + PATIENCE);
    Ok(match run.check(game.manifest()).and_then(verify) {
        Ok(verified) => differences(&stats, finished, &verified.outcome).map(|it| ("changed", it)),
        Err(error) if matches!(error.reason, Reason::TimedOut | Reason::WorkerFailed) => {
            bail!("cannot replay a stored run here: {error}")
        }
        Err(rejection) => Some((rejection.reason.code(), rejection.detail)),
    })
}

fn differences(stats: &Stats, finished: Option<bool>, now: &Outcome) -> Option<String> {
    let changed = stats.iter().filter_map(|(stat, was)| {
        let now = now.stats.get(stat).filter(|&now| now != was)?;
        Some(format!("{stat} was {was}, and would be {now}"))
    });
    let ending = match (finished, now.finished) {
        (Some(true), false) => Some("it would not be finished".into()),
        (Some(false), true) => Some("it would be finished".into()),
        _ => None,
    };
    let all: Vec<_> = changed.chain(ending).collect();
    (!all.is_empty()).then(|| all.join("; "))
}

impl Comparison {
    fn add(&mut self, change: Option<Change>) {
        self.runs += 1;
        let Some(change) = change else { return };
        self.changed += 1;
        let is_before = |it: &Change| (it.rank, &it.run) < (change.rank, &change.run);
        self.changes.insert(self.changes.partition_point(is_before), change);
        self.changes.truncate(MAX_LISTED);
    }

    pub fn lines(&self) -> Vec<String> {
        let Self { board, runs, unavailable, changed, changes } = self;
        let runs = count(*runs, "run");
        let mut lines =
            vec![format!("Replayed {runs} of the board {board}; {changed} would change.")];
        for Change { rank, run, player, code, detail } in changes.iter().take(MAX_PRINTED) {
            let verdict = if *code == "changed" { String::new() } else { format!("{code}: ") };
            lines.push(format!("  #{rank} {player:.64} (run {run:.64}): {verdict}{detail}"));
        }
        if let more @ 1.. = changed.saturating_sub(MAX_PRINTED as u64) {
            lines.push(format!("  and {more} more; --json lists up to {MAX_LISTED}"));
        }
        if *unavailable > 0 {
            lines.push(format!("  The server did not give {}.", count(*unavailable, "other run")));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_changes_are_counted_and_the_best_1000_are_listed_and_20_printed() {
        let mut comparison = Comparison { board: "main".into(), ..Comparison::default() };
        for rank in (1..=1_001).rev() {
            let [run, player, detail] = ["r", "Ann", "it differs"].map(String::from);
            comparison.add(Some(Change { rank, run, player, code: "changed", detail }));
        }
        assert!(comparison.changes.iter().map(|it| it.rank).eq(1..=1_000));

        let lines = comparison.lines();
        assert_eq!(lines[0], "Replayed 1,001 runs of the board main; 1001 would change.");
        let end = ["  #20 Ann (run r): it differs", "  and 981 more; --json lists up to 1000"];
        assert_eq!(lines[20..], end);
    }
}
