//! Reads every packet that a device sends, as someone would who had stolen every identity's key.
//! That opens the envelopes, and must not open a message.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use anyhow::{Context, Result, bail, ensure};
use reprise_courier::{Courier, Input, LinkId, LinkInfo, PeerId, Timestamp, codec};
use reprise_node::{
    Named,
    hop::Hop,
    wire::{Body, Control, Letter, Sealed, decode},
};
use reprise_seal::{Envelope, Heading};
use serde::Deserialize;

use super::{
    Seen,
    plan::{MALLORY, address, identity, party_of},
};
use crate::Tally;

/// Every payload and file repeats it. It is short enough to be whole in the smallest fragment.
pub const SECRET: &[u8; 7] = b"SECRET!";

const GROUP_LANE: u8 = 8;

static ENVELOPES: LazyLock<Vec<Vec<Envelope>>> = LazyLock::new(|| {
    let of =
        |me| (0..=MALLORY).map(|peer| Envelope::between(identity(me), address(peer))).collect();
    (0..=MALLORY).map(of).collect()
});

/// A lane, an epoch and a count.
type Number = (u8, [u8; 4], u64);

/// The courier's frames, as `docs/courier-wire.md` has them.
#[derive(Debug, Deserialize)]
#[expect(dead_code, reason = "a trace shows them")]
enum Frame<'a> {
    Message { number: Number, above_floor: u64, kind: Kind, payload: &'a [u8] },
    Reply(Number, Reply<'a>),
    Chunk(Number, u64, &'a [u8]),
    Room,
}

#[derive(Debug, Deserialize)]
#[expect(dead_code, reason = "a trace shows them")]
enum Kind {
    WantsAck,
    WantsNoAck,
    Offer(u64, u16, [u8; 32]),
}

#[derive(Debug, Deserialize)]
#[expect(dead_code, reason = "a trace shows them")]
enum Reply<'a> {
    Delivered(&'a [u8]),
    Rejected(&'a str),
    NotYet,
    Full,
    TooLarge,
    HashMismatch,
    Have(u64, u16),
    Held,
    Lost,
    CannotOpen(u32),
    Gap(u64),
}

pub struct Wiretap {
    /// It only puts fragments together.
    reassembler: Courier,
    /// By sender and recipient, as are the next two.
    sealed_as: BTreeMap<(usize, usize, Number), Vec<Vec<u8>>>,
    cannot_open: BTreeSet<(usize, usize, Number)>,
    lost: BTreeSet<(usize, usize, Vec<u8>)>,
    /// While it is set, no key of a conversation may be missing, as it is if one was used twice.
    pub keys_are_kept: bool,
    /// What it has read, if there is a trace.
    pub transcript: Option<Vec<String>>,
}

pub fn envelope(me: usize, peer: usize) -> &'static Envelope {
    &ENVELOPES[me][peer]
}

pub fn check_hidden(bytes: &[u8]) -> Result<()> {
    ensure!(
        !bytes.windows(SECRET.len()).any(|window| window == SECRET),
        "a payload is in the clear"
    );
    Ok(())
}

impl Wiretap {
    pub fn new(links: usize, keys_are_kept: bool, tracing: bool) -> Self {
        let mut reassembler = Courier::new(Default::default(), 0);
        for link in (0..links as u64).map(LinkId) {
            reassembler.handle(Timestamp(0), Input::LinkUp(link, LinkInfo::to(PeerId::NOBODY)));
        }
        Self {
            reassembler,
            sealed_as: BTreeMap::new(),
            cannot_open: BTreeSet::new(),
            lost: BTreeSet::new(),
            keys_are_kept,
            transcript: tracing.then(Vec::new),
        }
    }

    pub fn on_packet(
        &mut self,
        link: LinkId,
        ends: (usize, usize),
        packet: &[u8],
        tally: &mut Tally,
    ) -> Result<()> {
        let Some(whole) = self.reassembler.reassemble(link, packet) else { return Ok(()) };
        match envelope(ends.1, ends.0).open(&whole) {
            Ok(letter) => self.on_letter(ends, &letter, tally),
            // Two frames can share a tag.
            Err(_) if whole != packet => Ok(()),
            Err(why) => bail!("a packet is in no envelope: {why}"),
        }
    }

    pub fn on_hop(&mut self, from: usize, hop: &Hop, tally: &mut Tally) -> Result<()> {
        self.note(|| format!("{hop:?}"));
        let Hop::Deposit { to, packet, .. } = hop else { return Ok(()) };
        let to = party_of(to.peer()).context("a deposit for a stranger")?;
        self.on_letter((from, to), &envelope(to, from).open(packet)?, tally)
    }

    fn on_letter(
        &mut self,
        (from, to): (usize, usize),
        letter: &[u8],
        tally: &mut Tally,
    ) -> Result<()> {
        let Letter { controls, body } = decode(letter)?;
        for signed in &controls {
            let control = decode(&signed.body)?;
            self.note(|| format!("to {}: {control:?}", to + 1));
            match control {
                Control::Ask(_) => tally.saw(Seen::AskedForKeys),
                Control::Commit { .. } => tally.saw(Seen::KeysUpdated),
                Control::Lost { conversation, .. } => {
                    tally.saw(Seen::ConversationLost);
                    self.lost.insert((to, from, conversation.into()));
                }
                _ => {}
            }
        }
        let frame = match body {
            Body::Nothing => return Ok(()),
            Body::Hop(hop) => return self.on_hop(from, &hop, tally),
            Body::Courier(frame) => codec::decode(frame).ok().context("an unknown frame")?,
        };
        self.note(|| format!("to {}: {frame:?}", to + 1));
        match frame {
            Frame::Message { number, payload, .. } => {
                self.on_message((from, to, number), payload, tally)?
            }
            Frame::Reply(number, Reply::CannotOpen(_)) => {
                ensure!(!self.keys_are_kept || number.0 == GROUP_LANE, "{number:?} has no key");
                tally.saw(Seen::KeyGone);
                self.cannot_open.insert((to, from, number));
            }
            _ => {}
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        id: (usize, usize, Number),
        sealed: &[u8],
        tally: &mut Tally,
    ) -> Result<()> {
        check_hidden(sealed).context("inside its envelope")?;
        let Heading { group, epoch } = heading(sealed)?;
        self.note(|| format!("  sealed in {group:?} at epoch {epoch}"));
        let all = self.sealed_as.entry(id).or_default();
        if all.iter().any(|earlier| earlier == sealed) {
            return Ok(());
        }
        all.push(sealed.into());
        if all.len() > 1 {
            tally.saw(Seen::SealedAgain);
            // In any order, since a deposit that waits in a slow link can be overtaken.
            let is_lost =
                |it: &[u8]| heading(it).is_ok_and(|it| self.lost.contains(&(id.0, id.1, it.group)));
            let good = all.iter().filter(|it| !is_lost(it)).count();
            ensure!(good <= 1 || self.cannot_open.contains(&id), "{id:?} was sealed again unasked");
        }
        if matches!(decode(sealed)?, Sealed::PairForGroup { .. }) {
            tally.saw(Seen::GroupMessageInConversation);
        }
        Ok(())
    }

    fn note(&mut self, line: impl FnOnce() -> String) {
        if let Some(transcript) = &mut self.transcript {
            transcript.push(shorten(&line()));
        }
    }
}

fn heading(sealed: &[u8]) -> Result<Heading> {
    let (Sealed::Pair(mls) | Sealed::Group(mls) | Sealed::PairForGroup { mls, .. }) =
        decode(sealed)?;
    Ok(Heading::of(mls)?)
}

/// Shows each list of bytes by its last three.
fn shorten(line: &str) -> String {
    let pieces = line.split_inclusive(['[', ']']).map(|piece| {
        let list = piece.strip_suffix(']').unwrap_or_default().split(", ");
        match list.map(str::parse).collect::<Result<Vec<u8>, _>>().as_deref() {
            Ok([.., a, b, c]) => format!("{a:02x}{b:02x}{c:02x}]"),
            _ => piece.into(),
        }
    });
    pieces.collect()
}
