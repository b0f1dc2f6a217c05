//! Sends numbered messages and a file from one process to another. Kill either whenever you like
//! and start it again: each message is received once, in order, and settled once.
//!
//! ```text
//! transfer receive FOLDER 127.0.0.1:7400
//! transfer send FOLDER 127.0.0.1:7400 COUNT FILE
//! ```

use std::{
    collections::HashSet,
    env,
    error::Error,
    fs::File,
    io::{self, Read, Write},
    path::Path,
    thread,
    time::Duration,
};

use reprise_client::{Client, Config, Identity, Message, Notice, StoreKey};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Fixed, so that the two ends know each other. An app would let the client make its identity, and
/// would keep a key from `StoreKey::generate` in the system's keychain.
pub(crate) const SENDER: [u8; 32] = [1; 32];
pub(crate) const RECEIVER: [u8; 32] = [2; 32];
const STORE_KEY: [u8; 32] = [3; 32];

fn main() -> Result {
    run(&env::args().skip(1).collect::<Vec<_>>())
}

pub(crate) fn run(arguments: &[String]) -> Result {
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["send", folder, address, count, file] => {
            send(folder.as_ref(), address, count.parse()?, file.as_ref())
        }
        ["receive", folder, address] => receive(folder.as_ref(), address),
        _ => Err("usage: send FOLDER ADDRESS COUNT FILE | receive FOLDER ADDRESS".into()),
    }
}

pub(crate) fn open(folder: &Path, secret: [u8; 32]) -> Result<Client> {
    let mut config = Config::default();
    config.identity = Some(Identity::from_secret(secret));
    Ok(Client::open(folder.join("store"), &StoreKey::from_bytes(STORE_KEY), config)?)
}

fn send(folder: &Path, address: &str, count: usize, file: &Path) -> Result {
    let client = open(folder, SENDER)?;
    let mut log = Log::open(&folder.join("settled.log"))?;
    let receiver = Identity::from_secret(RECEIVER).address();
    client.connect(receiver, address)?;

    // The client knows a key until its event is confirmed, and the log has it from before then, so
    // nothing is sent twice. Pinned messages are never evicted or given up before their time.
    let message = |key: &str| Message::new(key).key(key).pinned();
    if !log.has("file") {
        client.send_file(receiver, file, message("file"))?;
    }
    for key in (0..count).map(|n| n.to_string()).filter(|key| !log.has(key)) {
        client.send(receiver, message(&key))?;
        println!("queued {key}");
    }

    while let Some(event) = client.settled(patience(&client)?)? {
        let key = event.key.unwrap_or_default();
        println!("settled {key}");
        log.add_once(&key, &format!("{:?}", event.outcome))?;
        client.confirm_settled(event.id)?;
        println!("confirmed {key}");
    }
    Ok(())
}

/// With an empty outbox, no more events can come.
fn patience(client: &Client) -> Result<Duration> {
    Ok(if client.outbox()?.is_empty() { Duration::ZERO } else { Duration::MAX })
}

fn receive(folder: &Path, address: &str) -> Result {
    let client = open(folder, RECEIVER)?;
    let mut log = Log::open(&folder.join("received.log"))?;
    println!("listening {}", client.listen(address)?.address());
    thread::spawn({
        let client = client.clone();
        move || show_progress(&client)
    });

    while let Some(message) = client.receive(Duration::MAX)? {
        let text = message.payload.escape_ascii().to_string();
        println!("received {text}");
        if message.file_size.is_some() {
            client.save_file(&message, folder.join("file"))?;
        }
        log.add_once(&hex::encode(message.id.to_bytes()), &text)?;
        client.confirm(message.id)?;
        println!("confirmed {text}");
    }
    Ok(())
}

fn show_progress(client: &Client) {
    let mut shown = None;
    while let Ok(Some(notice)) = client.notice(Duration::MAX) {
        if let Notice::Receiving { done, total, .. } = notice
            && let Some(percent) = done.saturating_mul(100).checked_div(total)
            && shown.replace(percent) != Some(percent)
        {
            println!("percent {percent}");
        }
    }
}

/// What the app has dealt with, a line each. A process that dies between dealing with something and
/// confirming it reads it again, and this is how it knows. An app with a database would keep the
/// name in the same transaction as the effect.
struct Log {
    file: File,
    names: HashSet<String>,
}

impl Log {
    fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        let whole_lines = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
        file.set_len(whole_lines.len() as u64)?;
        let names = whole_lines.lines().filter_map(|line| line.split(' ').next());
        Ok(Self { names: names.map(String::from).collect(), file })
    }

    fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    fn add_once(&mut self, name: &str, what: &str) -> io::Result<()> {
        if self.names.insert(name.into()) {
            self.file.write_all(format!("{name} {what}\n").as_bytes())?;
            self.file.sync_data()?;
        }
        Ok(())
    }
}
