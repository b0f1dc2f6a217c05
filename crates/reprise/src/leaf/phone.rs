//! An ordinary client at the other end of a device's serial line.

use std::{
    fs::File,
    io::{self, Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use reprise_client::{
    Address, Client, Config, Label, Message, Named, Pairing,
    games::Games,
    link::{LinkInfo, Serial},
};

use crate::chat::Home;

const REOPEN_PAUSE: Duration = Duration::from_millis(500);
const MESSAGES_AT_ONCE: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// The device's label
    #[arg(env = "REPRISE_LABEL", hide_env_values = true)]
    label: Label,
    /// A serial device that has been set to raw, or the HOST:PORT of an emulator's line
    #[arg(long)]
    port: String,
    /// The folder for this phone's keys and messages
    #[arg(long, value_name = "DIR")]
    home: PathBuf,
    /// Give the device tickets from this server, and submit its runs
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Send each message back
    #[arg(long)]
    echo: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (home, leaf) = (Home::open(Some(args.home))?, args.label.address());
    let key = home.key(None)?;
    let client = Client::open(home.make_store()?, &key, Config::default())?;
    let games = args.server.map(|url| Games::open(&client, &url)).transpose()?;
    if let Some(games) = &games {
        games.serve_leaf(leaf)?;
        println!(
            "playing as {}",
            games.player().context("cannot make a player")?.id.escape_debug()
        );
    }

    let plugged = client.clone();
    thread::spawn(move || keep_plugged_in(&plugged, leaf, &args.port));
    if !client.leaves()?.iter().any(|it| it.address == leaf && it.pairing == Pairing::Paired) {
        client.pair(&args.label, Duration::MAX).context("cannot pair")?;
    }
    println!("paired with {leaf}");

    loop {
        let ready = client.wait(MESSAGES_AT_ONCE, Duration::MAX)?;
        for message in &ready.received {
            println!("received {}", message.payload.escape_ascii());
            if args.echo {
                client.send(message.from, Message::new(&*message.payload))?;
            }
        }
        client.confirm_ready(&ready)?;
    }
}

fn keep_plugged_in(client: &Client, leaf: Address, port: &str) {
    let mut last_error = String::new();
    loop {
        let carried = if Path::new(port).exists() {
            let file = File::options().read(true).write(true).open(port);
            file.and_then(|file| carry(client, leaf, file.try_clone()?, file))
        } else {
            TcpStream::connect(port).and_then(|socket| {
                socket.set_nodelay(true)?;
                carry(client, leaf, socket.try_clone()?, socket)
            })
        };
        if let Some(error) = carried.err().map(|it| it.to_string()).filter(|it| *it != last_error) {
            eprintln!("{port}: {error}; trying again");
            last_error = error;
        }
        thread::sleep(REOPEN_PAUSE);
    }
}

/// Until the stream ends.
fn carry<S: Read + Write + Send>(client: &Client, leaf: Address, from: S, to: S) -> io::Result<()> {
    let info = LinkInfo { peer: leaf.peer(), mtu: Serial::<S>::MTU, cost: 1 };
    let link = client.attach(info).map_err(io::Error::other)?;
    let (mut from, mut to) = (Serial::new(from), Serial::new(to));
    let mut read = || -> io::Result<()> {
        loop {
            link.deliver(from.receive()?).map_err(io::Error::other)?;
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| while link.take(Duration::MAX).is_ok_and(|all| to.send(&all).is_ok()) {});
        let ended = read();
        link.close();
        ended
    })
}
