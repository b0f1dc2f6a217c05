//! What an idle device costs the real binary: its resident memory with all of them logged in, less
//! that with none. The kernel's memory for the sockets is not in it.

use std::{
    net::TcpStream,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use reprise_node::hop::Hop;
use reprise_seal::Identity;
use sha2::{Digest, Sha256};
use tungstenite::{
    Bytes, Message, WebSocket, client::client_with_config, protocol::WebSocketConfig,
};

use crate::process::{self, Running};

const CLIENTS: u32 = 10_000;
/// The server gives the relay three quarters of its open files.
const OPEN_FILES: u64 = CLIENTS as u64 * 3 / 2;
const PATIENCE: Duration = Duration::from_secs(30);
/// Well short of what the relay takes for a device that is gone.
const SILENCE: Duration = Duration::from_secs(20);

type Socket = WebSocket<TcpStream>;

pub fn kib_per_client() -> Result<f64> {
    let allowed = rlimit::increase_nofile_limit(OPEN_FILES)?;
    ensure!(allowed >= OPEN_FILES, "raise the limit on open files to {OPEN_FILES}");
    let binary = std::env::var_os("REPRISE_BIN").context("run `cargo xtask bench seal`")?;
    let folder = process::folder_on_disk()?;
    let mut server = Running::start(
        Command::new(binary)
            .args(["serve", "--listen", "127.0.0.1:0", "--no-rate-limits", "--database"])
            .arg(folder.path().join("bench.db")),
    )?;
    let ready = server.first_line()?;
    let (_, relay) = ready.split_once("http://").context("the server did not start")?;

    let before = process::rss_kib(server.pid())?;
    let (mut clients, mut last_sign_of_life) = (Vec::new(), Instant::now());
    for serial in 0..CLIENTS {
        clients.push(log_in(relay, serial)?);
        if last_sign_of_life.elapsed() > SILENCE {
            for client in &mut clients {
                client.send(Message::Pong(Bytes::new()))?;
            }
            last_sign_of_life = Instant::now();
        }
    }
    let after = process::rss_kib(server.pid())?;
    clients.iter_mut().try_for_each(ask_for_stock).context("a client was not kept")?;
    Ok((after - before) / f64::from(CLIENTS))
}

fn log_in(relay: &str, serial: u32) -> Result<Socket> {
    let stream = TcpStream::connect(relay)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    let config = WebSocketConfig::default().read_buffer_size(1 << 10);
    let (mut socket, _) =
        client_with_config(format!("ws://{relay}/v1/relay"), stream, Some(config))?;
    let Ok(Hop::Challenge(challenge)) = Hop::decode(&next_frame(&mut socket)?) else {
        bail!("the relay sent no challenge");
    };
    let me = Identity::from_secret(Sha256::digest(serial.to_le_bytes()).into());
    expect_stock(&mut socket, &Hop::login(&me, relay, &challenge))?;
    Ok(socket)
}

fn ask_for_stock(socket: &mut Socket) -> Result<()> {
    expect_stock(socket, &Hop::Publish { one_time: Vec::new(), last_resort: None, replace: false })
}

fn expect_stock(socket: &mut Socket, request: &Hop) -> Result<()> {
    socket.send(Message::binary(request.encode()))?;
    let answer = next_frame(socket)?;
    ensure!(matches!(Hop::decode(&answer), Ok(Hop::Stock { .. })), "the relay sent no stock");
    Ok(())
}

fn next_frame(socket: &mut Socket) -> Result<Bytes> {
    loop {
        if let Message::Binary(frame) = socket.read()? {
            return Ok(frame);
        }
    }
}
