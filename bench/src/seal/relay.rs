//! What an idle device costs the real binary: its resident memory with all of them logged in, less
//! that with none. The kernel's memory for the sockets is not in it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tungstenite::{Bytes, Message};

use crate::{
    node::Node,
    process,
    relay::{self, ASK_FOR_STOCK},
};

const CLIENTS: u32 = 10_000;
/// The server gives the relay three quarters of its open files.
const OPEN_FILES: u64 = CLIENTS as u64 * 3 / 2;
const PATIENCE: Duration = Duration::from_secs(30);
/// Well short of what the relay takes for a device that is gone.
const SILENCE: Duration = Duration::from_secs(20);

pub fn kib_per_client() -> Result<f64> {
    let allowed = rlimit::increase_nofile_limit(OPEN_FILES)?;
    ensure!(allowed >= OPEN_FILES, "raise the limit on open files to {OPEN_FILES}");
    let folder = process::folder_on_disk()?;
    let Node { address, process: server } =
        Node::start(&folder.path().join("bench.db").to_string_lossy())?;

    let before = process::rss_kib(server.pid())?;
    let (mut clients, mut last_sign_of_life) = (Vec::new(), Instant::now());
    for serial in 0..CLIENTS {
        clients.push(relay::log_in(&address.to_string(), &relay::identity(serial), PATIENCE)?);
        if last_sign_of_life.elapsed() > SILENCE {
            for client in &mut clients {
                client.send(Message::Pong(Bytes::new()))?;
            }
            last_sign_of_life = Instant::now();
        }
    }
    let after = process::rss_kib(server.pid())?;
    for client in &mut clients {
        relay::expect_stock(client, &ASK_FOR_STOCK).context("a client was not kept")?;
    }
    Ok((after - before) / f64::from(CLIENTS))
}
