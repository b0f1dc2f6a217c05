//! What a run costs the whole server, against its bare replay, and what is left under overload.

pub mod load;
pub mod workload;

use std::time::Duration;

use anyhow::{Result, ensure};
use asteroids_bot::Run;
use cpu_time::ProcessTime;
use reprise_replay::{Game, Package, Sandbox};

use crate::{
    node::Node,
    process,
    replay::{GAME_FOLDER, replay},
    report::{self, Target, median},
};
use workload::{CLIENTS, Workload};

const SERVER_CORE: &str = "0";
const LOAD_CORE: &str = "1";
const OVERLOAD: f64 = 10.0;
/// Short and many, since a shared machine's speed drifts within seconds.
const COST_ROUNDS: usize = 31;
const RUNS_PER_COST_ROUND: usize = 768;
const OVERLOAD_ROUNDS: usize = 5;
const RUNS_FOR_A_RATE: usize = 2_000;
const OVERLOAD_TIME: Duration = Duration::from_secs(4);

/// CPU-seconds for each run.
struct Cost {
    bare: f64,
    served: f64,
}

/// Runs a second.
struct Rates {
    peak: f64,
    few: f64,
    crowded: f64,
    offered: f64,
    overloaded: f64,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<()> {
    let runs = workload::play_games();
    let package = Package::load(format!("{GAME_FOLDER}/game.toml"))?;
    let game = Sandbox::new(1)?.compile(&package.manifest, &package.module)?;
    let folder = process::folder_on_disk()?;
    let database = folder.path().join("bench.db").display().to_string();
    let server = process::on_core(SERVER_CORE, LOAD_CORE, || Node::start(&database))?;
    let mut work = Workload::new(server.address, &database, &runs).await?;

    let (mut costs, mut rates) = (Vec::new(), Vec::new());
    for _ in 0..COST_ROUNDS {
        costs.push(measure_cost(&server, &mut work, &game, &runs).await?);
    }
    for _ in 0..OVERLOAD_ROUNDS {
        rates.push(measure_rates(&server, &mut work).await?);
    }

    let of_costs = |figure: fn(&Cost) -> f64| median(costs.iter().map(figure));
    let of_rates = |figure: fn(&Rates) -> f64| median(rates.iter().map(figure));
    report::print(&[
        ("vs_bare_replay", of_costs(|c| c.bare / c.served), Target::AtLeast(0.8)),
        ("cpu_ms_per_run", of_costs(|c| c.served * 1e3), Target::AtMost(5.0)),
        ("overload_goodput", of_rates(|r| r.overloaded / r.peak), Target::AtLeast(0.9)),
        ("peak_rss_mib", process::peak_rss_mib(server.process.pid())?, Target::AtMost(150.0)),
        ("bare_cpu_ms_per_run", of_costs(|c| c.bare * 1e3), Target::None),
        ("peak_runs_per_second", of_rates(|r| r.peak), Target::None),
        ("few_goodput", of_rates(|r| r.few / r.peak), Target::None),
        ("crowd_goodput", of_rates(|r| r.crowded / r.peak), Target::None),
        ("offered_over_peak", of_rates(|r| r.offered / r.peak), Target::None),
    ]);
    Ok(())
}

/// The bare replays come just before and just after, on the server's core.
async fn measure_cost(
    server: &Node,
    work: &mut Workload,
    game: &Game,
    runs: &[Run],
) -> Result<Cost> {
    let requests = work.aged_submissions(RUNS_PER_COST_ROUND).await?;
    let bare_before = bare_cpu_per_run(game, runs)?;
    let cpu_before = process::cpu_seconds(server.process.pid())?;
    load::closed(&[server.address], requests, CLIENTS).await?;
    let served =
        (process::cpu_seconds(server.process.pid())? - cpu_before) / RUNS_PER_COST_ROUND as f64;
    Ok(Cost { bare: f64::midpoint(bare_before, bare_cpu_per_run(game, runs)?), served })
}

async fn measure_rates(server: &Node, work: &mut Workload) -> Result<Rates> {
    let requests = work.aged_submissions(RUNS_FOR_A_RATE).await?;
    let crowded = load::closed(&[server.address], requests, OVERLOAD as usize * CLIENTS).await?;
    let requests = work.aged_submissions(RUNS_FOR_A_RATE).await?;
    // A few clients may all be waiting for one commit, and leave the core idle.
    let few = load::closed(&[server.address], requests, CLIENTS).await?;
    let peak = few.max(crowded);

    let enough = (2.0 * peak * OVERLOAD_TIME.as_secs_f64()) as usize + load::MAX_CONNECTIONS;
    let requests = work.aged_submissions(enough).await?;
    let (offered, overloaded) =
        load::open(server.address, requests, OVERLOAD * peak, OVERLOAD_TIME).await?;
    Ok(Rates { peak, few, crowded, offered, overloaded })
}

fn bare_cpu_per_run(game: &Game, runs: &[Run]) -> Result<f64> {
    process::pin_self(SERVER_CORE)?;
    let start = ProcessTime::try_now()?;
    for run in runs {
        ensure!(replay(game, run)?.frames == run.frames);
    }
    let seconds = start.try_elapsed()?.as_secs_f64();
    process::pin_self(LOAD_CORE)?;
    Ok(seconds / runs.len() as f64)
}
