//! What is inside the envelope that two devices share. `docs/sealed-wire.md` has it byte by byte.
//! All of it is postcard, under the envelope's version.

use alloc::vec::Vec;

use reprise_seal::{GroupId, Refusal, Signed};
use serde::{Deserialize, Serialize};

use crate::hop::Hop;

/// All that one envelope holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Letter<'a> {
    /// Each has a [`Control`] as its body. They are dealt with first.
    pub controls: Vec<Signed>,
    /// What they came with.
    #[serde(borrow)]
    pub body: Body<'a>,
}

/// What a letter is for.
#[derive(Debug, Serialize, Deserialize)]
pub enum Body<'a> {
    /// Its controls alone.
    Nothing,
    /// A frame of the courier's, in which a message's payload is a [`Sealed`].
    Courier(#[serde(with = "serde_bytes")] &'a [u8]),
    /// For the neighbour that it is handed to. It is ignored if it comes through a holder.
    Hop(#[serde(borrow)] Hop<'a>),
}

/// What starts and mends conversations. A `conversation` is the id of an MLS group of two.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Control<'a> {
    /// Give me a key package. The number tells a second ask in the same second from a replay.
    Ask(u64),
    /// Here is one.
    Keys(&'a [u8]),
    /// It rides with its sender's frames until it is answered.
    Welcome { conversation: &'a [u8], welcome: &'a [u8] },
    /// So does this, which ends `epoch`. The two members take turns, the invited one first.
    Commit { conversation: &'a [u8], epoch: u64, commit: &'a [u8] },
    /// The answer to either.
    Reached { conversation: &'a [u8], epoch: u64 },
    /// Nothing of that conversation can be opened here. Start another, with this key package.
    Lost { conversation: &'a [u8], package: &'a [u8] },
    /// From a guest: start the next conversation now, with this key package. The tag is as an ask's.
    Invite { tag: u64, package: &'a [u8] },
}

/// A message's payload on the wire. Each holds an `MLSMessage`.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Sealed<'a> {
    /// In a conversation.
    Pair(#[serde(with = "serde_bytes")] &'a [u8]),
    /// In a group, the same for every member.
    Group(#[serde(with = "serde_bytes")] &'a [u8]),
    /// To a group, but in a conversation, for a member that could not open it otherwise.
    PairForGroup {
        group: GroupId,
        epoch: u64,
        #[serde(with = "serde_bytes")]
        mls: &'a [u8],
    },
}

/// The bytes of any of these.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("our types have known lengths")
}

/// Reads what [`encode`] wrote.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Refusal> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Refusal::Malformed),
    }
}
