//! One database, from its start to its checks.

use std::{collections::BTreeMap, path::Path, time::Instant};

use anyhow::{Context, Result};
use fastrand::Rng;
use tempfile::TempDir;

use super::{
    checks::{self, Findings},
    cluster::{Cluster, Engine},
    disk::Disk,
    faults::Fault,
    load,
    scene::Scene,
    tamper,
};
use crate::{database::Database, node};

/// After each fault, however far ahead the clients are, to show that service has resumed.
const LEAST_PROGRESS: u64 = 100;
const EMPTY_DISK_KIB: u64 = 256 << 10;
const DISK_KIB_PER_OPERATION: u64 = 8;

pub struct Act {
    pub engine: Engine,
    pub operations: u64,
    pub faults: u64,
    pub tamper: bool,
}

pub struct Outcome {
    pub engine: Engine,
    pub faults: BTreeMap<Fault, u64>,
    pub findings: Findings,
    pub retries: u64,
    pub store_failures: u64,
    pub wrong_answers: u64,
}

impl Act {
    pub async fn play(&self, rng: &mut Rng) -> Result<Outcome> {
        let folder = TempDir::with_prefix("chaos-")?;
        let outcome = self.play_in(folder.path(), rng).await;
        if !self.tamper && !outcome.as_ref().is_ok_and(Outcome::is_clean) {
            eprintln!("the nodes' log is kept in {}", folder.keep().display());
        }
        outcome
    }

    async fn play_in(&self, folder: &Path, rng: &mut Rng) -> Result<Outcome> {
        let scene = Scene::with_nodes(self.engine.nodes());
        let disk = Disk::mount(EMPTY_DISK_KIB + DISK_KIB_PER_OPERATION * self.operations)?;
        let mut cluster = Cluster::start(&scene, self.engine, disk, folder)?;
        let operate = |words: &str| {
            let words: Vec<_> = words.split(' ').chain(["--database", &cluster.database]).collect();
            node::operate(&words)
        };
        let operator = operate("token")?;
        let key = operate("telemetry add chaos --daily-rows 999999999 --daily-batches 999999999")?;

        let (mut told, faults) =
            load::during(&scene, &key, rng.fork(), || self.inject_faults(&mut cluster, rng))?;

        let database = Database::open(&cluster.database).await?;
        if self.tamper {
            tamper::damage(&database).await?;
        }
        Ok(Outcome {
            engine: self.engine,
            faults,
            findings: checks::run(&scene, &database, &operator, &mut told).await?,
            retries: scene.retries.get(),
            store_failures: scene.store_failures.get(),
            wrong_answers: scene.wrong_answers.get(),
        })
    }

    /// They are spread by the clients' progress, so a slow machine sees as many as a fast one.
    fn inject_faults(&self, cluster: &mut Cluster, rng: &mut Rng) -> Result<BTreeMap<Fault, u64>> {
        let (scene, start, mut counts) = (cluster.scene, Instant::now(), BTreeMap::new());
        let await_share = |part: u64| {
            let due = self.operations * part / (self.faults + 1);
            scene.await_progress(due.saturating_sub(scene.acknowledged.get()).max(LEAST_PROGRESS))
        };
        for (serial, fault) in (1..=self.faults).zip(Fault::deal(self.engine, rng.fork())) {
            await_share(serial)?;
            let (seconds, acknowledged) = (start.elapsed().as_secs(), scene.acknowledged.get());
            eprintln!(
                "{seconds:>4} s {acknowledged:>7} acknowledged  {serial:>3}: {}",
                fault.name()
            );
            fault.inject(cluster, rng).context(fault.name())?;
            *counts.entry(fault).or_default() += 1;
        }
        await_share(self.faults + 1).map(|()| counts)
    }
}

impl Outcome {
    pub fn is_clean(&self) -> bool {
        let Findings { kinds, rank_disagreements, .. } = &self.findings;
        let harm: u64 = kinds.iter().map(|(_, count)| count.lost + count.doubled).sum();
        harm + rank_disagreements + self.wrong_answers == 0
    }
}
