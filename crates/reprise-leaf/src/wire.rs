//! What a leaf and a phone say to each other. `docs/leaf.md` has it byte by byte.
//!
//! A connection starts with [`Greeting`]s, in the clear. All else is a [`Word`] in its [`Tunnel`].

use alloc::{vec, vec::Vec};
use core::{iter, time::Duration};

use hmac::{Hmac, KeyInit, Mac};
use reprise_courier::{Fragments, Mtu};
use reprise_node::wire::{decode, encode};
use reprise_seal::{Address, Envelope, Identity, Refusal, Signature, Signed, Time};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::Label;

/// Version 1. It differs from the first byte of an envelope, and of a fragment.
const GREETING: u8 = 0x51;
const HELLO: &str = "leaf hello 1";

/// How long a challenge is good for, and a connection on which nothing is heard.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Random bytes that are used once.
pub type Nonce = [u8; 16];
/// Enough of a connection for a phone to know whether it is its own. It is never zero.
pub type Tag = [u8; 2];

/// What anyone in range can read, and say.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Greeting {
    /// From a phone: give me a challenge.
    Knock,
    /// From a leaf, to whatever it cannot use. It fits the smallest packet.
    Challenge { challenge: Nonce, connection: Tag },
    /// From a phone.
    Hello(Hello, Signature),
}

/// A phone's answer to a challenge.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hello {
    /// The leaf's.
    pub challenge: Nonce,
    /// The phone's, so that the leaf's answer is no recording either.
    pub nonce: Nonce,
    /// The phone's address. Checking that it is one is work, which a leaf puts off.
    pub phone: [u8; 32],
    /// By the phone's clock.
    pub date: Time,
    /// What it has come for.
    pub intent: Intent,
}

/// What a phone has come for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// It is paired.
    Talk,
    /// It has the label, and this is [the proof](Intent::pair).
    Pair([u8; 32]),
    /// It wants to be forgotten.
    Unpair,
}

/// What is said in a tunnel.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Word<'a> {
    /// An envelope of the node's.
    Packet(#[serde(with = "serde_bytes")] &'a [u8]),
    /// From a leaf, to a hello. If that was to pair, it has a key package.
    Admitted { terms: Terms, package: &'a [u8] },
    /// From a leaf, to a hello or at any time after. The connection is over.
    Rebuffed(Rebuff),
    /// From a phone, to a key package: the node's control frame.
    Welcome(Signed),
    /// From a leaf, to that: a message in the new conversation.
    Joined(#[serde(with = "serde_bytes")] &'a [u8]),
    /// From a phone: are you there?
    Probe(u32),
    /// From a leaf, with the same number.
    Report(u32, Report),
}

/// What a phone keeps about its pairing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// Drawn when the leaf first hears of the phone. If it changes, the leaf has forgotten what it
    /// had received.
    pub bond: u32,
    /// The largest payload that the leaf takes.
    pub max_message_bytes: u32,
}

/// How a leaf stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// What it takes the time to be.
    pub date: Time,
    /// How many phones are paired with it.
    pub phones: u32,
    /// How many of its messages are not settled, to all of them.
    pub outbox: u32,
    /// How many of theirs its firmware has yet to confirm.
    pub inbox: u32,
}

/// Why a leaf will not talk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says it")]
pub enum Rebuff {
    #[error("the device is not paired with this phone")]
    NotPaired,
    #[error("the label's secret is not the device's")]
    WrongSecret,
    #[error("the device is paired with as many phones as it may be")]
    TooManyPhones,
    #[error("the device has stored a later date; if that one is wrong, pair with it again")]
    ClockBehind { floor: Time },
    #[error("the device cannot write to its store")]
    StoreFailed,
}

impl Greeting {
    /// A version, then the greeting in postcard.
    pub fn encode(&self) -> Vec<u8> {
        [vec![GREETING], encode(self)].concat()
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(frame: &[u8]) -> Option<Self> {
        decode(frame.strip_prefix(&[GREETING])?).ok()
    }
}

impl Hello {
    /// Good for that leaf alone.
    pub fn sign(self, phone: &Identity, leaf: Address) -> Greeting {
        let signature = phone.sign(HELLO, &[&leaf.to_bytes(), &encode(&self)]);
        Greeting::Hello(self, signature)
    }

    /// Who signed it.
    pub(crate) fn verify(&self, leaf: Address, signature: &Signature) -> Result<Address, Refusal> {
        let phone = Address::from_bytes(self.phone).map_err(|_| Refusal::Malformed)?;
        phone.verify(HELLO, &[&leaf.to_bytes(), &encode(self)], signature).map(|()| phone)
    }

    pub(crate) fn proves(&self, label: &Label) -> bool {
        let expected = mac(label, &self.challenge, &self.phone);
        matches!(self.intent, Intent::Pair(proof) if expected.verify_slice(&proof).is_ok())
    }

    /// Of the connection that it starts.
    pub fn tag(&self) -> Tag {
        [self.nonce[0] | 1, self.nonce[1]]
    }
}

impl Intent {
    /// Shows that `phone` has the label, in answer to one challenge.
    pub fn pair(label: &Label, challenge: &Nonce, phone: Address) -> Self {
        let proof = mac(label, challenge, &phone.to_bytes());
        Self::Pair(proof.finalize().into_bytes().into())
    }
}

fn mac(label: &Label, challenge: &Nonce, phone: &[u8; 32]) -> Hmac<Sha256> {
    let leaf = label.address().to_bytes();
    let mut mac = Hmac::new_from_slice(&label.secret).expect("a key may have any length");
    mac.update(&[b"reprise leaf pairing 1", &challenge[..], &leaf, phone].concat());
    mac
}

/// The keys of one connection. Nothing that was recorded on another opens under them.
#[derive(Debug)]
pub struct Tunnel(Envelope);

impl Tunnel {
    /// The one that `hello` starts, at either end.
    pub fn new(me: &Identity, peer: Address, hello: &Hello) -> Self {
        let salt = [b"reprise leaf tunnel 1", &hello.challenge[..], &hello.nonce].concat();
        Self(Envelope::salted(me, peer, &salt))
    }

    /// The same word gives the same frame, so a retry's fragments fill the last one's gaps.
    pub fn wrap(&self, word: &Word) -> Vec<u8> {
        self.0.wrap(&encode(word))
    }

    /// The bytes of the [word](Word::decode) that the other end wrapped.
    pub fn open(&self, frame: &[u8]) -> Option<Vec<u8>> {
        self.0.open(frame).ok()
    }
}

impl<'a> Word<'a> {
    /// Reads what a tunnel opened.
    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        decode(bytes).ok()
    }
}

/// A frame, in the courier's fragments if it is larger than `mtu`.
pub fn packets(frame: Vec<u8>, mtu: Mtu) -> impl Iterator<Item = Vec<u8>> {
    let mut rest = Some(Fragments::new(frame));
    iter::from_fn(move || {
        let packet;
        (packet, rest) = rest.take()?.split_off(mtu);
        Some(packet)
    })
}
