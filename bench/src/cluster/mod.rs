//! What PostgreSQL costs against SQLite, what more nodes cost, and what a large board costs there.

mod ranks;
mod side;

use std::env;

use anyhow::{Context, Result};

use crate::{
    report::{self, Target, median},
    submit::workload,
};
use side::{Cpu, Side};

const SERVER_CORE: &str = "0";
const LOAD_CORE: &str = "1";
/// Short and many, since a shared machine's speed drifts within seconds.
const ROUNDS: u64 = 21;
const LARGE_BOARD: u64 = 1_000_000;

/// What a run costs on each side.
#[derive(Clone, Copy)]
struct Costs {
    sqlite: Cpu,
    one: Cpu,
    three: Cpu,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<()> {
    let entries = size("REPRISE_BENCH_ENTRIES", LARGE_BOARD)?;
    let (rounds, overall) = measure_runs(size("REPRISE_BENCH_ROUNDS", ROUNDS)?).await?;
    let ranks = ranks::measure(entries).await?;

    let of_rounds = |figure: fn(&Costs) -> f64| median(rounds.iter().map(figure));
    report::print(&[
        ("postgres_vs_sqlite", of_rounds(Costs::postgres_vs_sqlite), Target::AtLeast(0.7)),
        ("three_nodes_vs_one", of_rounds(Costs::three_nodes_vs_one), Target::AtLeast(0.9)),
        ("rank_growth", ranks.growth(), Target::AtMost(3.0)),
        ("sqlite_ms_per_run", of_rounds(|it| it.sqlite.total()), Target::None),
        ("one_node_ms_per_run", of_rounds(|it| it.one.nodes), Target::None),
        ("its_database_ms_per_run", of_rounds(|it| it.one.database), Target::None),
        ("three_nodes_ms_per_run", of_rounds(|it| it.three.nodes), Target::None),
        ("their_database_ms_per_run", of_rounds(|it| it.three.database), Target::None),
        ("overall_postgres_vs_sqlite", overall.postgres_vs_sqlite(), Target::None),
        ("overall_three_nodes_vs_one", overall.three_nodes_vs_one(), Target::None),
        ("entries", entries as f64, Target::None),
        ("rank_us", ranks.large_micros(), Target::None),
    ]);
    Ok(())
}

/// The costs in each round, and over the whole time.
async fn measure_runs(count: u64) -> Result<(Vec<Costs>, Costs)> {
    let runs = workload::play_games();
    let mut sqlite = Side::on_sqlite(&runs, count).await?;
    let mut one = Side::on_postgres(1, &runs, count).await?;
    let mut three = Side::on_postgres(3, &runs, count).await?;
    for side in [&mut sqlite, &mut one, &mut three] {
        side.warm_up().await?;
    }

    let mut rounds = Vec::new();
    for _ in 0..count {
        let (sqlite, one, three) =
            (sqlite.round().await?, one.round().await?, three.round().await?);
        eprintln!("CPU ms a run: SQLite {:.2}; one node {one}; three {three}", sqlite.total());
        rounds.push(Costs { sqlite, one, three });
    }
    let (sqlite, one, three) = (sqlite.finish().await?, one.finish().await?, three.finish().await?);
    Ok((rounds, Costs { sqlite, one, three }))
}

impl Costs {
    fn postgres_vs_sqlite(&self) -> f64 {
        self.sqlite.total() / self.one.total()
    }

    fn three_nodes_vs_one(&self) -> f64 {
        self.one.total() / self.three.total()
    }
}

/// A variable makes it smaller, for trying the benchmark itself.
fn size(variable: &'static str, full: u64) -> Result<u64> {
    env::var(variable).map_or(Ok(full), |text| text.parse().context(variable))
}
