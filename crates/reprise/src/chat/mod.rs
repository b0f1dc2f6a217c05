//! A chat in the terminal. It is an ordinary app of `reprise-client`.

mod commands;
mod home;
mod inbox;
mod names;
mod news;
mod retries;
mod sending;
mod terminal;
mod wording;

pub use home::private_file;

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    ops::ControlFlow,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use reprise_client::{
    Address, Carry, Client, Config, MessageId, Recipient, Stage, WhenFull, link::Relay,
};

pub use home::Home;
use inbox::Inbox;
use names::Names;
use terminal::{Keyboard, Screen};

/// How often to look whether piped input has all left.
const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub struct Args {
    /// The folder with your identity, messages and received files [default: ~/.reprise-chat]
    #[arg(long, env = "REPRISE_CHAT_HOME", value_name = "FOLDER")]
    home: Option<PathBuf>,

    /// The key that the store is encrypted under; made if both are new [default: FOLDER/key]
    #[arg(long, env = "REPRISE_CHAT_KEY_FILE", value_name = "FILE")]
    key_file: Option<PathBuf>,

    /// Whom to write to: an address, or a name that you have given
    #[arg(long, value_name = "WHO")]
    to: Option<String>,

    /// A server that holds messages for whoever is offline
    #[arg(long, value_name = "URL")]
    relay: Vec<String>,

    /// Certificates in PEM to trust for relays, besides the public authorities
    #[arg(long, value_name = "FILE", requires = "relay")]
    trust: Option<PathBuf>,

    /// Find others on the local network, and let them find you
    #[arg(long)]
    nearby: bool,

    /// Carry sealed messages between the devices that you meet
    #[arg(long)]
    carry: bool,

    /// Accept direct connections
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,

    /// Keep a direct connection to somebody who listens
    #[arg(long, value_name = "HOST:PORT")]
    connect: Vec<String>,
}

/// What the keyboard's thread and the two that show news share.
struct Chat {
    client: Client,
    home: Home,
    screen: Screen,
    names: Names,
    writing_to: Option<Recipient>,
    /// How this run's messages begin, until each is reported as held or settled.
    not_yet_held: HashMap<MessageId, String>,
    in_reach: BTreeSet<Address>,
    /// What a retry, or the next packet of a file, would only say again.
    said: BTreeSet<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let home = Home::open(args.home.clone())?;
    let mut config = Config::default();
    config.carry = args.carry.then(Carry::default);
    config.delivery.when_full = WhenFull::Refuse;
    let key = home.key(args.key_file.clone())?;
    let client = Client::open(home.make_store()?, &key, config)?;

    let (keyboard, screen) = terminal::open();
    let mut chat = Chat {
        client: client.clone(),
        names: Names::load(home.names())?,
        home,
        screen: screen.clone(),
        writing_to: None,
        not_yet_held: HashMap::new(),
        in_reach: BTreeSet::new(),
        said: BTreeSet::new(),
    };
    chat.say(format!("you are {}", client.address()));
    match &args.to {
        Some(who) => chat.turn_to(chat.names.find(who)?),
        None => chat.say("/to ADDRESS chooses whom to write to, and /help lists the rest"),
    }
    chat.bring_up_links(&args)?;

    let chat = Arc::new(Mutex::new(chat));
    let inbox = Inbox::new(&chat, &client, &screen);
    thread::scope(|scope| {
        scope.spawn(|| inbox.show());
        scope.spawn(|| news::show_notices(&chat, &client));
        let ended = wait_for_the_end(chat.clone(), keyboard, screen.clone(), args.carry);
        inbox.close();
        ended
    })?;
    screen.flush().map(|()| ExitCode::SUCCESS)
}

/// Neither wait can be interrupted, so the one that loses is left to end with the process.
fn wait_for_the_end(
    chat: Arc<Mutex<Chat>>,
    keyboard: Keyboard,
    screen: Screen,
    carries: bool,
) -> Result<()> {
    let (typed, ended) = mpsc::channel();
    let failed = typed.clone();
    thread::spawn(move || typed.send(read_keyboard(&chat, keyboard, carries)));
    thread::spawn(move || failed.send(Err(screen.wait_for_failure())));
    ended.recv()?
}

/// At the end of piped input it waits until all is settled or held. A carrier stays for good.
fn read_keyboard(chat: &Mutex<Chat>, mut keyboard: Keyboard, carries: bool) -> Result<()> {
    while let Some(line) = keyboard.line()? {
        let mut chat = chat.lock();
        match chat.obey(&line) {
            Ok(ControlFlow::Break(())) => return Ok(()),
            Ok(ControlFlow::Continue(())) => {}
            Err(error) => chat.say(format!("{error:#}")),
        }
    }
    while carries || !chat.lock().has_handed_everything_on()? {
        thread::sleep(LOOK_EVERY);
    }
    Ok(())
}

impl Chat {
    fn bring_up_links(&self, args: &Args) -> Result<()> {
        let read = |path: &PathBuf| {
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let extra_roots = args.trust.as_ref().map(read).transpose()?;
        let mut relay = Relay::default();
        relay.extra_roots = extra_roots;
        for url in &args.relay {
            self.client.use_relay_with(url, relay.clone())?;
        }
        for place in &args.connect {
            self.client.connect(None, place)?;
        }
        if let Some(place) = &args.listen {
            self.say(format!("listening on {}", self.client.listen(place)?.address()));
        }
        if args.nearby {
            self.client.find_nearby()?;
        }
        if args.relay.is_empty() && args.connect.is_empty() && args.listen.is_none() && !args.nearby
        {
            self.say("nothing can leave without --relay, --nearby, --listen or --connect");
        }
        Ok(())
    }

    fn has_handed_everything_on(&self) -> Result<bool> {
        let all_held = self.client.outbox()?.iter().all(|it| it.stage == Stage::InCustody);
        Ok(all_held && self.client.settled(Duration::ZERO)?.is_none())
    }

    /// The chat's own lines begin with a star, which no name does.
    fn say(&self, words: impl AsRef<str>) {
        self.screen.show(format!("* {}", words.as_ref()));
    }

    fn name_of(&mut self, device: Address) -> String {
        self.names.of(Recipient::Device(device))
    }

    fn names_of(&mut self, devices: impl IntoIterator<Item = Address>) -> String {
        let me = self.client.address();
        let name = |device| if device == me { "you".into() } else { self.name_of(device) };
        Vec::from_iter(devices.into_iter().map(name)).join(", ")
    }
}
