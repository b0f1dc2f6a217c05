//! Redis with a sorted set of the same players and values, in memory alone.

use std::{
    env,
    net::{SocketAddr, TcpListener, TcpStream},
    process::Command,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{
    SERVER_CORE,
    database::{Values, public_id},
    load::Peer,
};
use crate::process::Running;

const MEMBERS_AT_ONCE: usize = 1_000;

pub struct Redis {
    address: SocketAddr,
    process: Running,
    _folder: TempDir,
}

impl Redis {
    pub async fn with(players: u64) -> Result<Self> {
        let binary = env::var_os("REDIS_SERVER").context("run `cargo xtask bench boards`")?;
        let (folder, address) = (TempDir::new()?, TcpListener::bind("127.0.0.1:0")?.local_addr()?);
        let process = Running::start(
            Command::new("taskset")
                .args(["--cpu-list", SERVER_CORE])
                .arg(binary)
                .args(["--bind", "127.0.0.1", "--port", &address.port().to_string()])
                .args(["--save", "", "--logfile", "redis.log"])
                .current_dir(&folder),
        )?;
        let is_up = |_| {
            thread::sleep(Duration::from_millis(20));
            TcpStream::connect(address).ok()
        };
        (0..500).find_map(is_up).context("Redis did not start")?;

        let redis = Self { address, process, _folder: folder };
        let member = |player| [Values::Distinct.of(player, players).to_string(), public_id(player)];
        let add = |first| {
            let members = (first..=players).take(MEMBERS_AT_ONCE).flat_map(member);
            command(["ZADD".into(), "board".into()].into_iter().chain(members).collect())
        };
        redis.peer().answer((1..=players).step_by(MEMBERS_AT_ONCE).map(add).collect()).await?;
        Ok(redis)
    }

    pub fn peer(&self) -> Peer {
        Peer { address: self.address, pid: self.process.pid(), is_whole: is_whole_number }
    }

    /// From 1, as ours are.
    pub async fn rank_of(&self, player: u64) -> Result<u64> {
        let answer = self.peer().ask(&ask_rank(player)).await?;
        Ok(str::from_utf8(&answer[1..])?.trim_end().parse::<u64>()? + 1)
    }
}

pub fn ask_rank(player: u64) -> Vec<u8> {
    command(vec!["ZREVRANK".into(), "board".into(), public_id(player)])
}

fn command(words: Vec<String>) -> Vec<u8> {
    let body: String = words.iter().map(|word| format!("${}\r\n{word}\r\n", word.len())).collect();
    format!("*{}\r\n{body}", words.len()).into_bytes()
}

fn is_whole_number(answer: &[u8]) -> Result<bool> {
    ensure!(answer.starts_with(b":"), "Redis answered {}", String::from_utf8_lossy(answer));
    Ok(answer.ends_with(b"\r\n"))
}
