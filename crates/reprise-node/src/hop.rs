//! What a device says to the next one along: a relay, or a neighbour that carries for others.
//!
//! To a relay each frame is one binary WebSocket message. To a neighbour it goes in the envelope
//! that the two share. A `packet` is an envelope between its two ends, which no holder can open.

use alloc::{vec, vec::Vec};

use reprise_seal::{Address, Identity, Refusal, Signature};
use serde::{Deserialize, Serialize};

const VERSION: u8 = 1;
const LOGIN: &str = "relay login 1";

/// The largest packet of a device with the default limits: a message of 1 MiB, and its wrapping.
pub const MAX_PACKET_BYTES: usize = (1 << 20) + (64 << 10);

/// One frame. A `tag` is its sender's name for a packet, and comes back in the answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Hop<'a> {
    /// From a relay, first.
    Challenge([u8; 32]),
    /// To a relay: see [`check_login`].
    Login { address: Address, signature: Signature },
    /// From a relay: after the login, after each `Publish`, and after a claim has lowered it.
    Stock {
        /// The one-time packages that have [a fortnight](reprise_seal::KeyPackage::FRESH_FOR) left.
        one_time: u32,
        last_resort: Option<&'a [u8]>,
    },
    /// To a relay: key packages of the device's own. It may have none, to ask for the `Stock`.
    Publish {
        one_time: Vec<&'a [u8]>,
        last_resort: Option<&'a [u8]>,
        /// The device has lost the secrets of those that the relay has.
        replace: bool,
    },
    /// To a holder: give me a key package.
    Claim { of: Address },
    /// The answer.
    Claimed { of: Address, package: Option<&'a [u8]> },
    /// To a holder: keep this for `to`.
    Deposit {
        tag: u64,
        to: Address,
        lifetime_s: u32,
        #[serde(with = "serde_bytes")]
        packet: &'a [u8],
    },
    /// From a holder: this was kept for you.
    Mail {
        tag: u64,
        from: Address,
        #[serde(with = "serde_bytes")]
        packet: &'a [u8],
    },
    /// The packet is on disk, or has been dealt with.
    Took { tag: u64 },
    /// The packet is not kept.
    Refused { tag: u64, why: NotHeld },
    /// Between neighbours, when a link comes up, until it is answered. The answer repeats the
    /// challenge, which shows that it is no recording.
    Hello { is_answer: bool, challenge: u64, carries: bool, last_resort: &'a [u8] },
    /// From one carrier to another. `carriers_left` counts the one that it is given to.
    Forward {
        tag: u64,
        from: Address,
        to: Address,
        carriers_left: u8,
        lifetime_s: u32,
        #[serde(with = "serde_bytes")]
        packet: &'a [u8],
    },
    /// Between a device and a server that is to be its neighbour, first and in the clear: who this
    /// end claims to be. Their hosts exchange it, and all that follows is envelopes.
    Meet(Address),
}

/// Why a relay or a carrier did not keep a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs)]
pub enum NotHeld {
    #[error("the packet is larger than it takes")]
    TooLarge,
    #[error("it holds as much from this sender as it will")]
    SenderQuota,
    #[error("the recipient's mailbox is full")]
    MailboxFull,
    #[error("it has no room, or cannot store anything just now")]
    Unavailable,
}

impl<'a> Hop<'a> {
    /// A version, then the frame in postcard.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![VERSION]).expect("our types have known lengths")
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Refusal> {
        match bytes.strip_prefix(&[VERSION]).map(postcard::take_from_bytes) {
            Some(Ok((hop, []))) => Ok(hop),
            _ => Err(Refusal::Malformed),
        }
    }

    /// The answer to the challenge of the relay that was dialled as `relay`, which is `host:port`.
    pub fn login(me: &Identity, relay: &str, challenge: &[u8; 32]) -> Self {
        let signature = me.sign(LOGIN, &[challenge, relay.to_ascii_lowercase().as_bytes()]);
        Self::Login { address: me.address(), signature }
    }
}

/// Checks a login. It names the relay, so that another cannot pass on this one's challenge.
pub fn check_login(
    address: Address,
    relay: &str,
    challenge: &[u8; 32],
    signature: &Signature,
) -> Result<(), Refusal> {
    address.verify(LOGIN, &[challenge, relay.to_ascii_lowercase().as_bytes()], signature)
}
