//! The nodes, their database and its disk.

use std::{
    fs::File,
    io::{Read, Write},
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use scratch_postgres::Postgres;

use super::{
    caller::Caller,
    disk::Disk,
    game,
    scene::{Scene, pause, until},
};
use crate::{
    database,
    http::render,
    node::Node,
    process::{self, Running},
};

/// It bounds the disk, and makes for many checkpoints to crash in.
const POSTGRES_SETTINGS: &str = "max_wal_size = 64MB\nmin_wal_size = 32MB";
const PROBE_PATIENCE: Duration = Duration::from_secs(15);
/// Time for a node to act on a signal.
const SIGNAL_DELAY: Duration = Duration::from_millis(200);
const SIGN_UP_HEAD: &str = "POST /v1/players HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\
    expect: 100-continue\r\ncontent-length: 2\r\n\r\n";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Engine {
    Postgres,
    Sqlite,
}

impl Engine {
    pub fn nodes(self) -> usize {
        match self {
            Self::Postgres => 3,
            Self::Sqlite => 1,
        }
    }
}

/// Its fields are in the order in which they must end.
pub struct Cluster<'a> {
    pub scene: &'a Scene,
    nodes: Vec<Option<Running>>,
    postgres: Option<Postgres>,
    pub disk: Disk,
    /// As `--database` takes it.
    pub database: String,
    manifest: PathBuf,
    log: File,
}

impl<'a> Cluster<'a> {
    /// The nodes start together, on an empty database. They log to a file in `folder`.
    pub fn start(scene: &'a Scene, engine: Engine, disk: Disk, folder: &Path) -> Result<Self> {
        let (manifest, log) = (game::write_to(folder)?, File::create(folder.join("nodes.log"))?);
        let (postgres, database) = match engine {
            Engine::Postgres => {
                let postgres = database::start_postgres(disk.path(), POSTGRES_SETTINGS)?;
                let url = postgres.url("postgres");
                (Some(postgres), url)
            }
            Engine::Sqlite => (None, disk.path().join("chaos.db").display().to_string()),
        };
        let nodes = (0..scene.nodes()).map(|_| None).collect();
        let mut cluster = Self { scene, nodes, postgres, disk, database, manifest, log };
        cluster.start_nodes(cluster.all())?;
        Ok(cluster)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    pub fn start_nodes(&mut self, nodes: Range<usize>) -> Result<()> {
        let mut command = Node::command(&self.database)?;
        command.arg("--game").arg(&self.manifest).stderr(self.log.try_clone()?);
        let starting = nodes.clone().map(|_| Running::start(&mut command));
        for (node, process) in nodes.zip(starting.collect::<Result<Vec<_>>>()?) {
            let Node { address, process } = Node::once_ready(process)?;
            self.nodes[node] = Some(process);
            self.scene.set_address(node, Some(address));
        }
        Ok(())
    }

    pub fn signal(&self, node: usize, signal: Signal) -> Result<()> {
        let pid = self.nodes[node].as_ref().context("the node is not running")?.pid();
        Ok(kill(Pid::from_raw(pid.cast_signed()), signal)?)
    }

    pub fn kill(&mut self, node: usize) {
        self.scene.set_address(node, None);
        self.nodes[node] = None;
    }

    /// Sends SIGTERM, and fails unless the node answers a request that it had begun, and ends well.
    pub fn drain(&mut self, node: usize) -> Result<()> {
        let mut begun = Caller::of_node(self.scene, node).connect(PROBE_PATIENCE)?;
        begun.write_all(SIGN_UP_HEAD.as_bytes())?;
        begun.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()])?;
        self.scene.set_address(node, None);
        self.signal(node, Signal::SIGTERM)?;
        pause(SIGNAL_DELAY)?;
        let mut answer = String::new();
        let _ = begun.write_all(b"{}").and_then(|()| begun.read_to_string(&mut answer));
        if !answer.starts_with("HTTP/1.1 201") {
            self.scene.note_wrong_answer(&format!("a request under way at SIGTERM: {answer:?}"));
        }
        let mut process = self.nodes[node].take().context("the node is not running")?;
        until("a node has drained", || match process.exit_status()? {
            Some(status) if !status.success() => bail!("a node that drained ended with {status}"),
            status => Ok(status.is_some()),
        })
    }

    pub fn postgres(&mut self) -> Result<&mut Postgres> {
        self.postgres.as_mut().context("SQLite is no server")
    }

    pub fn probe(&self, node: usize, path: &str) -> Result<u16> {
        let request = render(&format!("GET {path}"), "", "");
        let answer = Caller::of_node(self.scene, node).try_once(&request, PROBE_PATIENCE);
        Ok(answer.with_context(|| format!("node {node} does not answer {path}"))?.status)
    }

    /// No node is started again: each must come back by itself.
    pub fn await_readiness(&mut self) -> Result<()> {
        until("every node is ready", || {
            self.revive_postgres()?;
            self.all().try_fold(true, |all, node| Ok(all && self.probe(node, "/healthz")? == 200))
        })
    }

    /// It gives up when it has no room to recover in, and its supervisor would start it again.
    fn revive_postgres(&mut self) -> Result<()> {
        if let Some(postgres) = &mut self.postgres
            && postgres.id().is_some_and(process::has_ended)
        {
            postgres.crash()?;
            postgres.resume()?;
        }
        Ok(())
    }
}
