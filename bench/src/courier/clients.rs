//! Two processes, each with a client on SQLite, over loopback TCP. All is sealed, and encrypted on disk.

use std::{
    io::{self, Read},
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use reprise_client::{Client, Config, Identity, Message, StoreKey};

use super::{BATCH, PAYLOAD};
use crate::process::{self, Running};

const PATIENCE: Duration = Duration::from_mins(10);
const SENDER: u8 = 1;
const RECEIVER: u8 = 2;

/// From the first send until the last terminal event is confirmed.
pub fn messages_per_second(messages: usize) -> Result<f64> {
    let folder = process::folder_on_disk()?;
    let mut receiver = start_role("receive", folder.path(), &[])?;
    let sender = sender(folder.path(), &receiver.first_line()?)?;

    let send = |count| {
        let ids = sender.send_all(identity(RECEIVER).address(), vec![Message::new(PAYLOAD); count]);
        ids.into_iter().try_for_each(|id| id.map(drop))
    };

    let (start, mut unsent, mut settled) = (Instant::now(), messages - BATCH, 0);
    send(BATCH)?;
    while settled < messages {
        let events = sender.settled_many(BATCH, PATIENCE)?;
        ensure!(!events.is_empty() && events.iter().all(|event| event.outcome.is_delivered()));
        // The window is filled again first, so that it is never empty while events are confirmed.
        let more = events.len().min(unsent);
        send(more)?;
        sender.confirm_all_settled(events.iter().map(|event| event.id))?;
        (unsent, settled) = (unsent - more, settled + events.len());
    }
    Ok(messages as f64 / start.elapsed().as_secs_f64())
}

/// The larger of the two processes' peak memory in MiB, and the seconds that it took.
pub fn move_file(bytes: u64) -> Result<(f64, f64)> {
    let (folder, start) = (process::folder_on_disk()?, Instant::now());
    let mut receiver = start_role("receive", folder.path(), &[])?;
    let arguments = [receiver.first_line()?, bytes.to_string()];
    let sender_mib: f64 =
        start_role("send-file", folder.path(), &arguments)?.first_line()?.parse()?;
    Ok((sender_mib.max(process::peak_rss_mib(receiver.pid())?), start.elapsed().as_secs_f64()))
}

/// What this program does when it is one of the two.
pub fn play_role(arguments: &[String]) -> Result<()> {
    match arguments {
        [role, folder] if role == "receive" => receive(folder.as_ref()),
        [role, folder, address, bytes] if role == "send-file" => {
            let sender = sender(folder.as_ref(), address)?;
            let file = io::repeat(7).take(bytes.parse()?);
            sender.send_reader(identity(RECEIVER).address(), file, Message::new("a file"))?;
            let event = sender.settled(PATIENCE)?.context("the file did not settle")?;
            ensure!(event.outcome.is_delivered(), "{event:?}");
            println!("{}", process::peak_rss_mib(std::process::id())?);
            Ok(())
        }
        _ => bail!("no such role"),
    }
}

fn start_role(role: &str, folder: &Path, more: &[String]) -> Result<Running> {
    let mut command = Command::new(std::env::current_exe()?);
    Running::start(command.args(["courier-role", role]).arg(folder).args(more))
}

fn identity(role: u8) -> Identity {
    Identity::from_secret([role; 32])
}

fn open(folder: &Path, role: u8) -> Result<Client> {
    let mut config = Config::default();
    config.identity = Some(identity(role));
    Ok(Client::open(folder.join(role.to_string()), &StoreKey::generate()?, config)?)
}

fn sender(folder: &Path, address: &str) -> Result<Client> {
    let client = open(folder, SENDER)?;
    client.connect(identity(RECEIVER).address(), address)?;
    Ok(client)
}

fn receive(folder: &Path) -> Result<()> {
    let client = open(folder, RECEIVER)?;
    println!("{}", client.listen("127.0.0.1:0")?.address());
    loop {
        let messages = client.receive_many(BATCH, PATIENCE)?;
        client.confirm_all(messages.iter().map(|message| message.id))?;
    }
}
