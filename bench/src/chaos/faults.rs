//! Each fault is injected, lasts a while, and is healed.

use std::{ops::Range, time::Duration};

use anyhow::Result;
use fastrand::Rng;
use nix::sys::signal::Signal;
use scratch_postgres::Postgres;

use super::{
    cluster::{Cluster, Engine},
    pests,
    scene::{pause, until},
};

const OUTAGE_MILLIS: Range<u64> = 100..1_000;
/// The longer ones outlast a client's patience.
const FREEZE_MILLIS: Range<u64> = 1_000..5_000;
/// One in three is so long that the database takes the writers' lock from the node.
const LONG_FREEZE_MILLIS: u64 = 12_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    KillNode,
    KillAllNodes,
    DrainNode,
    FreezeNode,
    CrashDatabase,
    RestartDatabase,
    FullDisk,
    SlowClients,
    Flood,
}

impl Fault {
    /// Dealt from one shuffled deck after another, so that no kind is left out by chance.
    pub fn deal(engine: Engine, mut rng: Rng) -> impl Iterator<Item = Self> {
        use Fault::*;
        let mut deck = vec![KillNode, KillNode, KillNode, DrainNode, FullDisk];
        if engine == Engine::Postgres {
            deck.extend([KillAllNodes, DrainNode, FreezeNode, SlowClients, Flood]);
            deck.extend([CrashDatabase, CrashDatabase, RestartDatabase]);
        }
        (0..).flat_map(move |_: u64| {
            rng.shuffle(&mut deck);
            deck.clone()
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::KillNode => "SIGKILL of a node",
            Self::KillAllNodes => "SIGKILL of all nodes",
            Self::DrainNode => "SIGTERM of a node",
            Self::FreezeNode => "SIGSTOP of a node",
            Self::CrashDatabase => "crash of the database",
            Self::RestartDatabase => "restart of the database",
            Self::FullDisk => "full disk",
            Self::SlowClients => "slow, half-open clients",
            Self::Flood => "flood of invalid requests",
        }
    }

    pub fn inject(self, cluster: &mut Cluster, rng: &mut Rng) -> Result<()> {
        let node = rng.usize(cluster.all());
        let outage = Duration::from_millis(rng.u64(OUTAGE_MILLIS));
        match self {
            Self::KillNode => kill(cluster, node..node + 1, outage),
            Self::KillAllNodes => kill(cluster, cluster.all(), outage),
            Self::DrainNode => {
                cluster.drain(node).and_then(|()| cluster.start_nodes(node..node + 1))
            }
            Self::FreezeNode => freeze(cluster, node, rng),
            Self::CrashDatabase => stop_database(cluster, Postgres::crash, outage),
            Self::RestartDatabase => stop_database(cluster, Postgres::stop, outage),
            Self::FullDisk => fill_disk(cluster, outage),
            Self::SlowClients => pests::dawdle(cluster.scene, rng.fork()),
            Self::Flood => pests::flood(cluster.scene, rng.fork()),
        }?;
        cluster.await_readiness()
    }
}

fn kill(cluster: &mut Cluster, nodes: Range<usize>, outage: Duration) -> Result<()> {
    nodes.clone().for_each(|node| cluster.kill(node));
    pause(outage)?;
    cluster.start_nodes(nodes)
}

fn freeze(cluster: &Cluster, node: usize, rng: &mut Rng) -> Result<()> {
    let millis = if rng.u8(..3) == 0 { LONG_FREEZE_MILLIS } else { rng.u64(FREEZE_MILLIS) };
    cluster.signal(node, Signal::SIGSTOP)?;
    pause(Duration::from_millis(millis))?;
    cluster.signal(node, Signal::SIGCONT)
}

fn stop_database(
    cluster: &mut Cluster,
    stop: fn(&mut Postgres) -> Result<()>,
    outage: Duration,
) -> Result<()> {
    stop(cluster.postgres()?)?;
    for node in cluster.all() {
        for (path, right) in [("/livez", 200), ("/healthz", 503)] {
            let status = cluster.probe(node, path)?;
            if status != right {
                cluster.scene.note_wrong_answer(&format!("{path} with no database: {status}"));
            }
        }
    }
    pause(outage)?;
    cluster.postgres()?.resume()
}

/// It lasts until a write has been refused, or it would be no fault.
fn fill_disk(cluster: &Cluster, outage: Duration) -> Result<()> {
    cluster.disk.fill()?;
    let failures = &cluster.scene.store_failures;
    let before = failures.get();
    until("the full disk fails a write", || cluster.disk.fill().map(|()| failures.get() > before))?;
    pause(outage)?;
    cluster.disk.make_room()
}
