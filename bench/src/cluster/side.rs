//! Some nodes on a database of their own, with the workload of `submit`.

use std::{fmt, net::SocketAddr};

use anyhow::{Context, Result};
use asteroids_bot::Run;
use scratch_postgres::Postgres;
use tempfile::TempDir;

use super::{LOAD_CORE, SERVER_CORE};
use crate::{
    database::{self, Database, ON_DISK},
    node::Node,
    process,
    submit::{
        load,
        workload::{CLIENTS, Workload},
    },
};

const RUNS_PER_ROUND: usize = 768;

pub struct Side {
    nodes: Vec<Node>,
    store: Store,
    /// Made beforehand, so that storing their tickets is counted nowhere.
    requests: Vec<Vec<u8>>,
    /// What had been spent once it was warm, and the runs since.
    counted_from: Cpu,
    counted_runs: usize,
}

enum Store {
    Sqlite(TempDir),
    Postgres(Postgres),
}

/// Milliseconds.
#[derive(Clone, Copy, Default)]
pub struct Cpu {
    pub nodes: f64,
    pub database: f64,
}

impl Side {
    pub async fn on_sqlite(runs: &[Run], rounds: u64) -> Result<Self> {
        Self::start(Store::Sqlite(TempDir::new_in(ON_DISK)?), 1, runs, rounds).await
    }

    pub async fn on_postgres(nodes: usize, runs: &[Run], rounds: u64) -> Result<Self> {
        let postgres = process::on_core(SERVER_CORE, LOAD_CORE, || {
            database::start_postgres(ON_DISK.as_ref(), "")
        })?;
        Self::start(Store::Postgres(postgres), nodes, runs, rounds).await
    }

    async fn start(store: Store, nodes: usize, runs: &[Run], rounds: u64) -> Result<Self> {
        let database = store.name();
        let nodes: Vec<_> = process::on_core(SERVER_CORE, LOAD_CORE, || {
            (0..nodes).map(|_| Node::start(&database)).collect()
        })?;
        let mut workload = Workload::new(nodes[0].address, &database, runs).await?;
        let requests = workload.aged_submissions((rounds as usize + 1) * RUNS_PER_ROUND).await?;
        Ok(Self { nodes, store, requests, counted_from: Cpu::default(), counted_runs: 0 })
    }

    /// A round that is not counted, in which nodes connect and prepare their statements.
    pub async fn warm_up(&mut self) -> Result<()> {
        self.round().await?;
        self.store.checkpoint().await?;
        (self.counted_from, self.counted_runs) = (self.spent()?, 0);
        Ok(())
    }

    /// Returns what a run cost.
    pub async fn round(&mut self) -> Result<Cpu> {
        let requests = self.requests.drain(..RUNS_PER_ROUND).collect();
        let addresses: Vec<SocketAddr> = self.nodes.iter().map(|node| node.address).collect();
        let before = self.spent()?;
        load::closed(&addresses, requests, CLIENTS).await?;
        self.counted_runs += RUNS_PER_ROUND;
        Ok(self.spent()?.per_run(before, RUNS_PER_ROUND))
    }

    /// Returns what a run cost with all that a median hides: idling, vacuums and checkpoints.
    pub async fn finish(self) -> Result<Cpu> {
        self.store.checkpoint().await?;
        Ok(self.spent()?.per_run(self.counted_from, self.counted_runs))
    }

    fn spent(&self) -> Result<Cpu> {
        let nodes = self.nodes.iter().map(|node| process::cpu_seconds(node.process.pid()));
        let database = match &self.store {
            Store::Sqlite(_) => 0.0,
            Store::Postgres(postgres) => {
                process::cpu_seconds_with_children(postgres.id().context("PostgreSQL has ended")?)?
            }
        };
        Ok(Cpu { nodes: nodes.sum::<Result<f64>>()? * 1e3, database: database * 1e3 })
    }
}

impl Store {
    fn name(&self) -> String {
        match self {
            Self::Sqlite(folder) => folder.path().join("bench.db").display().to_string(),
            Self::Postgres(postgres) => postgres.url("postgres"),
        }
    }

    /// SQLite makes its checkpoints as it commits.
    async fn checkpoint(&self) -> Result<()> {
        match self {
            Self::Sqlite(_) => Ok(()),
            Self::Postgres(_) => Database::open(&self.name()).await?.execute("CHECKPOINT").await,
        }
    }
}

impl Cpu {
    pub fn total(self) -> f64 {
        self.nodes + self.database
    }

    fn per_run(self, since: Self, runs: usize) -> Self {
        let (nodes, database) = (self.nodes - since.nodes, self.database - since.database);
        Self { nodes: nodes / runs as f64, database: database / runs as f64 }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.2} + {:.2} in PostgreSQL", self.nodes, self.database)
    }
}
