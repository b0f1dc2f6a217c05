//! Pairs of devices at the relay. A recipient keeps to one node, and its sender to the others.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    mem,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use reprise_node::hop::{Hop, NotHeld};
use reprise_seal::Identity;
use sha2::{Digest, Sha256};
use tungstenite::Message;

use crate::{
    chaos::{caller::Backoff, scene::Scene},
    relay::{self, ASK_FOR_STOCK, Socket},
};

const LIFETIME_SECS: u32 = 86_400;

/// How often each message was offered before the relay took it. Its index is its serial.
pub struct Sent(pub Vec<u64>);

pub struct Recipient {
    pair: u32,
    rng: Rng,
    /// The tags under which each serial came.
    pub copies: HashMap<u64, HashSet<u64>>,
    /// The tags that the relay is known to have removed.
    removed: HashSet<u64>,
    /// How often one of those came again.
    pub came_back: u64,
}

pub fn send(scene: &Scene, pair: u32, mut rng: Rng) -> Result<Sent> {
    let (mut offers, mut socket) = (Vec::new(), None);
    while scene.goes_on() {
        let first = offers.len();
        offers.resize(first + rng.usize(1..4), 0);
        let mut waiting: BTreeSet<_> = (first as u64..offers.len() as u64).collect();
        let mut backoff = Backoff::new();
        while !waiting.is_empty() {
            let node = pair as usize + rng.usize(1..scene.nodes().max(2));
            let connected = socket
                .take()
                .map_or_else(|| log_in(scene, node, &sender(pair), backoff.patience()), Ok);
            let offered = connected.and_then(|mut socket| {
                waiting.iter().for_each(|&serial| offers[serial as usize] += 1);
                deposit(scene, &mut socket, pair, &mut waiting).map(|()| socket)
            });
            match offered {
                Ok(sound) => socket = Some(sound),
                Err(error) => backoff.wait(scene, &mut rng, None).context(error)?,
            }
        }
    }
    Ok(Sent(offers))
}

/// Removes from `waiting` what the relay takes.
fn deposit(
    scene: &Scene,
    socket: &mut Socket,
    pair: u32,
    waiting: &mut BTreeSet<u64>,
) -> Result<()> {
    let to = recipient(pair).address();
    for &tag in &*waiting {
        let packet = &packet(pair, tag);
        let deposit = Hop::Deposit { tag, to, lifetime_s: LIFETIME_SECS, packet };
        socket.write(Message::binary(deposit.encode()))?;
    }
    socket.flush()?;
    while !waiting.is_empty() {
        match Hop::decode(&relay::next_frame(socket)?)? {
            Hop::Took { tag } if waiting.remove(&tag) => scene.acknowledged.add(1),
            Hop::Refused { why: NotHeld::Unavailable, .. } => {
                scene.store_failures.add(1);
                bail!("the relay cannot store");
            }
            other => {
                scene.note_wrong_answer(&format!("to a deposit: {other:?}"));
                bail!("the relay is confused");
            }
        }
    }
    Ok(())
}

impl Recipient {
    /// Takes mail until the scene ends.
    pub fn listen(scene: &Scene, pair: u32, rng: Rng) -> Result<Self> {
        let (copies, removed) = Default::default();
        let mut recipient = Self { pair, rng, copies, removed, came_back: 0 };
        if !recipient.is_away() {
            recipient.take_until(scene, |_| !scene.goes_on())?;
        }
        Ok(recipient)
    }

    /// It takes nothing until the end, so a message that is offered again always finds its first
    /// copy still there, and must not be stored twice.
    pub fn is_away(&self) -> bool {
        self.pair.is_multiple_of(4)
    }

    /// Mail is pushed after a round's answer, so only the second round without any proves that.
    pub fn empty_the_mailbox(&mut self, scene: &Scene) -> Result<()> {
        self.take_until(scene, |empty_rounds| empty_rounds >= 2)
    }

    /// `is_done` is told how many rounds in a row have brought nothing.
    fn take_until(&mut self, scene: &Scene, is_done: impl Fn(u32) -> bool) -> Result<()> {
        let mut backoff = Backoff::new();
        while !is_done(0) {
            let mut session = || -> Result<()> {
                let (node, me) = (self.pair as usize, recipient(self.pair));
                let mut socket = log_in(scene, node, &me, backoff.patience())?;
                let (mut tags, mut empty_rounds) = (Vec::new(), 0);
                while !is_done(empty_rounds) {
                    // While the load lasts, it waits to be told of mail, as a device does.
                    if empty_rounds >= 2 {
                        let pushed = relay::next_frame(&mut socket)?;
                        tags.extend(self.note(scene, &pushed)?);
                    }
                    tags = self.round(scene, &mut socket, mem::take(&mut tags))?;
                    empty_rounds = if tags.is_empty() { empty_rounds + 1 } else { 0 };
                    backoff = Backoff::new();
                }
                Ok(())
            };
            match session() {
                Ok(()) => break,
                Err(error) => backoff.wait(scene, &mut self.rng, None).context(error)?,
            }
        }
        Ok(())
    }

    /// Has `tags` removed, and returns those of the mail that comes meanwhile. The stock is asked
    /// for because its answer follows the commit.
    fn round(&mut self, scene: &Scene, socket: &mut Socket, tags: Vec<u64>) -> Result<Vec<u64>> {
        for hop in tags.iter().map(|&tag| Hop::Took { tag }).chain([ASK_FOR_STOCK]) {
            socket.write(Message::binary(hop.encode()))?;
        }
        socket.flush()?;
        let mut more = Vec::new();
        while let Some(tag) = self.note(scene, &relay::next_frame(socket)?)? {
            more.push(tag);
        }
        self.removed.extend(tags);
        Ok(more)
    }

    /// Returns the frame's tag, if it is mail.
    fn note(&mut self, scene: &Scene, frame: &[u8]) -> Result<Option<u64>> {
        let Hop::Mail { tag, packet: got, .. } = Hop::decode(frame)? else { return Ok(None) };
        let serial = got.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        if got == packet(self.pair, serial) {
            self.copies.entry(serial).or_default().insert(tag);
        } else {
            scene.note_wrong_answer(&format!("mail that nobody sent: {}", hex::encode(got)));
        }
        self.came_back += u64::from(self.removed.contains(&tag));
        Ok(Some(tag))
    }
}

/// The relay cannot read a packet, so any bytes will do.
fn packet(pair: u32, serial: u64) -> Vec<u8> {
    let digest = Sha256::digest(format!("{pair} {serial}"));
    [&serial.to_le_bytes()[..], &digest.repeat(1 + usize::from(digest[0] % 16))].concat()
}

fn log_in(scene: &Scene, node: usize, me: &Identity, patience: Duration) -> Result<Socket> {
    let address = scene.address(node % scene.nodes()).context("the node is down")?;
    relay::log_in(&address.to_string(), me, patience)
}

fn sender(pair: u32) -> Identity {
    relay::identity(2 * pair)
}

fn recipient(pair: u32) -> Identity {
    relay::identity(2 * pair + 1)
}
