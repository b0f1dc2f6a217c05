//! What a run costs the whole server, against its bare replay, and what is left under overload.

mod http;
mod load;
mod server;

use std::time::Duration;

use anyhow::{Result, ensure};
use asteroids_bot::Run;
use cpu_time::ProcessTime;
use reprise_replay::{Game, Package, Sandbox};

use crate::{
    process,
    replay::{GAME_FOLDER, replay},
    report::{self, Target, median},
};
use server::Server;

const SERVER_CORE: &str = "0";
const LOAD_CORE: &str = "1";
const TWO_MINUTES: u32 = 7_200;
/// Too many frames for a branch predictor to learn by heart.
const GAMES: usize = 256;
const CLIENTS: usize = 32;
const OVERLOAD: f64 = 10.0;
const ROUNDS: usize = 5;
const RUNS_PER_ROUND: usize = 4_000;
const OVERLOAD_TIME: Duration = Duration::from_secs(4);

struct Round {
    bare_cpu: f64,
    server_cpu: f64,
    peak_rate: f64,
    crowded_rate: f64,
    offered_rate: f64,
    overloaded_rate: f64,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<()> {
    let played = (0..).map(|seed| asteroids_bot::play(seed, TWO_MINUTES));
    let runs: Vec<_> = played.filter(|run| run.frames == TWO_MINUTES).take(GAMES).collect();
    let package = Package::load(format!("{GAME_FOLDER}/game.toml"))?;
    let game = Sandbox::new(1)?.compile(&package.manifest, &package.module)?;
    let mut server = Server::start(SERVER_CORE, &runs).await?;

    let mut rounds = Vec::new();
    println!(
        "{:>12} {:>12} {:>9} {:>10} {:>12}",
        "bare ms", "server ms", "peak/s", "offered/s", "accepted/s"
    );
    for _ in 0..ROUNDS {
        let round = measure(&mut server, &game, &runs).await?;
        let Round { bare_cpu, server_cpu, peak_rate, offered_rate, overloaded_rate, .. } = round;
        let (bare, served) = (bare_cpu * 1e3, server_cpu * 1e3);
        println!(
            "{bare:>12.3} {served:>12.3} {peak_rate:>9.0} {offered_rate:>10.0} {overloaded_rate:>12.0}"
        );
        rounds.push(round);
    }

    let of_rounds = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
    report::print(&[
        ("vs_bare_replay", of_rounds(|r| r.bare_cpu / r.server_cpu), Target::AtLeast(0.8)),
        ("cpu_ms_per_run", of_rounds(|r| r.server_cpu * 1e3), Target::AtMost(5.0)),
        ("overload_goodput", of_rounds(|r| r.overloaded_rate / r.peak_rate), Target::AtLeast(0.9)),
        ("peak_rss_mib", process::peak_rss_mib(server.pid())?, Target::AtMost(150.0)),
        ("bare_cpu_ms_per_run", of_rounds(|r| r.bare_cpu * 1e3), Target::None),
        ("peak_runs_per_second", of_rounds(|r| r.peak_rate), Target::None),
        ("crowd_goodput", of_rounds(|r| r.crowded_rate / r.peak_rate), Target::None),
        ("offered_over_peak", of_rounds(|r| r.offered_rate / r.peak_rate), Target::None),
    ]);
    Ok(())
}

async fn measure(server: &mut Server, game: &Game, runs: &[Run]) -> Result<Round> {
    process::pin_self(SERVER_CORE)?;
    let bare_cpu = bare_cpu_per_run(game, runs)?;
    process::pin_self(LOAD_CORE)?;

    let requests = server.aged_submissions(RUNS_PER_ROUND)?;
    let cpu_before = process::cpu_seconds(server.pid())?;
    let peak_rate = load::closed(server.address, requests, CLIENTS).await?;
    let server_cpu = (process::cpu_seconds(server.pid())? - cpu_before) / RUNS_PER_ROUND as f64;

    let requests = server.aged_submissions(RUNS_PER_ROUND)?;
    let crowded_rate = load::closed(server.address, requests, OVERLOAD as usize * CLIENTS).await?;

    let enough = (2.0 * peak_rate * OVERLOAD_TIME.as_secs_f64()) as usize + load::MAX_CONNECTIONS;
    let requests = server.aged_submissions(enough)?;
    let (offered_rate, overloaded_rate) =
        load::open(server.address, requests, OVERLOAD * peak_rate, OVERLOAD_TIME).await?;
    Ok(Round { bare_cpu, server_cpu, peak_rate, crowded_rate, offered_rate, overloaded_rate })
}

fn bare_cpu_per_run(game: &Game, runs: &[Run]) -> Result<f64> {
    let start = ProcessTime::try_now()?;
    for run in runs.iter().cycle().take(RUNS_PER_ROUND / 2) {
        ensure!(replay(game, run)?.frames == run.frames);
    }
    Ok(start.try_elapsed()?.as_secs_f64() / (RUNS_PER_ROUND / 2) as f64)
}
