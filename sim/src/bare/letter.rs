//! What an app means to send. Unlike a [`Message`], it can be read back.

use std::time::Duration;

use reprise_courier::{BlobId, File, Message, Priority};
use sha2::{Digest, Sha256};

use crate::{
    bare::{
        Dice,
        fault::Fault,
        plan::{ALWAYS_FITS, Plan},
    },
    clock::DAY,
};

const PRIORITIES: [Priority; 3] = [Priority::High, Priority::Normal, Priority::Low];

#[derive(Debug, Clone, Default)]
pub struct Letter {
    pub payload: Vec<u8>,
    pub priority: Priority,
    pub unordered: bool,
    pub without_ack: bool,
    pub pinned: bool,
    pub needs_sealing: bool,
    pub lifetime: Option<Duration>,
    pub key: Option<String>,
    pub attachment: Option<Attachment>,
}

#[derive(Debug, Clone)]
pub struct Attachment {
    pub file: File,
    pub bytes: Vec<u8>,
}

impl Letter {
    pub fn draw(dice: &mut Dice, plan: &Plan, from: usize) -> Self {
        let (odd, longest) = (plan.plainness, dice.pick(&[8, 8, 30, 30, 30, 150]));
        // Enough chunks to slide the window of a transfer.
        let chunks = dice.pick(&[2, 6, 40]);
        let largest_file = (usize::from(plan.configs[from].chunk_bytes.get()) * chunks).min(250);
        Self {
            payload: dice.bytes(longest),
            priority: if dice.one_in(odd / 2) { dice.pick(&PRIORITIES) } else { Priority::Normal },
            unordered: dice.one_in(odd),
            without_ack: dice.one_in(odd * 2),
            pinned: dice.one_in(odd),
            needs_sealing: dice.one_in(odd),
            lifetime: dice
                .one_in(odd)
                .then(|| Duration::from_millis(dice.rng.u64(..plan.beat * 40))),
            key: dice.one_in(odd).then(|| dice.pick(&["a", "b", ""]).into()),
            attachment: dice.one_in(plan.file_rarity).then(|| Attachment::draw(dice, largest_file)),
        }
    }

    /// One for each lane, with no excuse for not arriving.
    pub fn for_every_lane(dice: &mut Dice) -> Vec<Self> {
        let lifetime = Some(Duration::from_millis(365 * DAY));
        let sure = Self { payload: dice.bytes(4), pinned: true, lifetime, ..Self::default() };
        let file =
            Self { attachment: Some(Attachment::draw(dice, ALWAYS_FITS / 4)), ..sure.clone() };
        let lanes =
            PRIORITIES.into_iter().flat_map(|priority| [(priority, false), (priority, true)]);
        let messages =
            lanes.map(|(priority, unordered)| Self { priority, unordered, ..sure.clone() });
        messages.chain([file]).collect()
    }

    pub fn to_message(&self) -> Message {
        let mut message = Message::new(self.payload.clone()).priority(self.priority);
        let options: [(bool, fn(_) -> _); _] = [
            (self.unordered, Message::unordered),
            (self.without_ack, Message::without_ack),
            (self.pinned, Message::pinned),
            (self.needs_sealing, Message::needs_sealing),
        ];
        for (_, option) in options.into_iter().filter(|&(chosen, _)| chosen) {
            message = option(message);
        }
        message = self.lifetime.into_iter().fold(message, Message::lifetime);
        message = self.key.iter().fold(message, Message::key);
        self.attachment.iter().map(|attached| attached.file).fold(message, Message::with_file)
    }

    pub fn is_file(&self) -> bool {
        self.attachment.is_some()
    }

    pub fn is_ordered(&self) -> bool {
        !(self.unordered || self.without_ack || self.is_file())
    }

    pub fn wants_ack(&self) -> bool {
        !self.without_ack || self.is_file()
    }

    pub fn file_size(&self) -> u64 {
        self.attachment.as_ref().map_or(0, |attached| attached.file.size)
    }
}

impl Attachment {
    fn draw(dice: &mut Dice, at_most: usize) -> Self {
        let bytes = dice.bytes(at_most);
        let mut sha256 = sha256(&bytes);
        sha256[0] ^= u8::from(dice.strikes(Fault::WrongHash));
        Self {
            file: File { blob: BlobId(dice.rng.u64(..)), size: bytes.len() as u64, sha256 },
            bytes,
        }
    }

    pub fn has_true_hash(&self) -> bool {
        self.file.sha256 == sha256(&self.bytes)
    }
}

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}
