//! All that a node keeps about one other device.

mod conversation;

use alloc::vec::Vec;
use core::time::Duration;

use reprise_courier::{Leaving, LinkId, Timestamp};
use reprise_seal::{Address, Device, Envelope, Group, Guard, KeyPackage, SavedGroup, Signed, Time};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(crate) use conversation::{Conversation, MAX_STATE_BYTES};

use crate::{
    Config,
    wire::{Body, Letter, encode},
};

/// Both sides starting at once, twice over.
const MAX_CONVERSATIONS: usize = 4;

#[derive(Debug)]
pub(crate) struct Peer {
    pub address: Address,
    pub envelope: Envelope,
    pub kept: Kept,
    /// One of its key packages, for whatever needs one next.
    pub package: Option<KeyPackage>,
    /// How long the last search for one was given.
    pub seek_pause: Duration,
    /// What a guest repeats on this link until it is invited.
    pub request: Option<Signed>,
    /// How long to wait if the peer refuses the next conversation too, and when that one may start.
    pub restart: (Duration, Timestamp),
    /// Answers that were sent lately, so that a burst of frames gets one.
    answered: Vec<(LinkId, Vec<u8>, Timestamp)>,
    handshake_sent: Option<Timestamp>,
}

/// What is stored.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Kept<M = Group> {
    pub conversations: Vec<Conversation<M>>,
    pub guard: Guard,
    /// Our one-time key packages that it has been given.
    pub given: Vec<ByteBuf>,
    /// Its own last-resort package, from when it was last a neighbour.
    pub last_resort: Option<ByteBuf>,
    pub role: Role,
}

/// What a peer is to this device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    Equal,
    /// This device has little memory, and was paired with it.
    Large,
    /// It has little memory, and was paired with this device.
    Small {
        /// Messages that were sealed for it, and that it has not answered.
        unanswered: usize,
    },
}

impl<M> Default for Kept<M> {
    fn default() -> Self {
        Self {
            conversations: Vec::new(),
            guard: Guard::default(),
            given: Vec::new(),
            last_resort: None,
            role: Role::Equal,
        }
    }
}

impl Peer {
    /// A conversation that cannot be restored is lost, and mended as any other is.
    pub fn new(device: &Device, address: Address, saved: Kept<SavedGroup>) -> Self {
        let Kept { conversations, guard, given, last_resort, role } = saved;
        let restored = conversations.into_iter().flat_map(|it| Conversation::restore(device, it));
        Self {
            address,
            envelope: Envelope::between(device.identity(), address),
            kept: Kept { conversations: restored.collect(), guard, given, last_resort, role },
            package: None,
            seek_pause: Duration::ZERO,
            request: None,
            restart: Default::default(),
            answered: Vec::new(),
            handshake_sent: None,
        }
    }

    pub fn save(&mut self) -> Kept<SavedGroup> {
        let (Kept { conversations, guard, given, last_resort, role }, mut saved) =
            (&mut self.kept, Vec::new());
        conversations.retain_mut(|it| it.save().map(|it| saved.push(it)).is_some());
        let (guard, given, last_resort) = (guard.clone(), given.clone(), last_resort.clone());
        Kept { conversations: saved, guard, given, last_resort, role: *role }
    }

    pub fn conversation(&mut self, id: &[u8]) -> Option<&mut Conversation> {
        self.kept.conversations.iter_mut().find(|it| it.mls.id() == id)
    }

    /// The one that new messages are sealed in. Both ends pick the same.
    pub fn current(&mut self) -> Option<&mut Conversation> {
        let usable = self.kept.conversations.iter_mut().filter(|it| it.is_usable());
        usable.max_by(|one, other| one.mls.id().cmp(other.mls.id()))
    }

    pub fn add(&mut self, conversation: Conversation) {
        let all = &mut self.kept.conversations;
        let worth = |&at: &usize| (!all[at].state.retired, all[at].state.last_used);
        if let Some(least) =
            (0..all.len()).min_by_key(worth).filter(|_| all.len() >= MAX_CONVERSATIONS)
        {
            all.remove(least);
        }
        // One is over a kilobyte, and there is seldom a second.
        all.reserve_exact(1);
        all.push(conversation);
    }

    /// A guest keeps the one before, for what is on its way, and no other.
    pub fn move_to(&mut self, conversation: Conversation, now: Time) {
        self.retire_usable(now);
        let all = &mut self.kept.conversations;
        while all.len() > 1 {
            all.remove(0);
        }
        all.reserve_exact(1);
        all.push(conversation);
        (self.request, self.seek_pause) = (None, Duration::ZERO);
    }

    /// The peer has shown that it is in that epoch of that conversation.
    pub fn on_reached(&mut self, id: &[u8], epoch: u64, now: Time) {
        if self.conversation(id).is_some_and(|it| it.invitation().is_some()) {
            self.retire_usable(now);
        }
        self.conversation(id).into_iter().for_each(|it| it.on_reached(epoch));
    }

    /// As a past epoch is, each is then kept for a message's lifetime.
    fn retire_usable(&mut self, now: Time) {
        for old in self.kept.conversations.iter_mut().filter(|it| it.is_usable()) {
            (old.state.retired, old.state.last_used) = (true, now);
        }
    }

    /// Deletes the keys that no message can still need. Returns whether there were any.
    pub fn forget_old_keys(&mut self, config: &Config, now: Time) -> bool {
        let current = self.current().map(|it| it.mls.id().to_vec());
        let (all, keep) = (&mut self.kept.conversations, config.retention());
        let before = all.len();
        all.retain(|it| {
            current.as_deref() == Some(it.mls.id()) || now.since(it.state.last_used) <= keep.age
        });
        let changed = all.iter_mut().map(|it| it.mls.forget_old_epochs(now, keep));
        changed.fold(false, |any, this| any | this) || all.len() < before
    }

    /// Whether the same answer went on `link` within `pause`. If not, it counts as going now.
    pub fn has_answered(
        &mut self,
        link: LinkId,
        about: Vec<u8>,
        now: Timestamp,
        pause: Duration,
    ) -> bool {
        self.answered.retain(|&(.., at)| now.since(at) < pause);
        let repeats = self.answered.iter().any(|(on, said, _)| (*on, said) == (link, &about));
        if !repeats && self.answered.len() < 2 * MAX_CONVERSATIONS {
            self.answered.push((link, about, now));
        }
        repeats
    }

    /// A message always has the handshake that it needs with it, so neither loss nor order matters.
    /// A reply has it once in each `pause`, so that an end which only receives still gets its turn.
    pub fn wrap(&mut self, leaving: &Leaving, now: Timestamp, pause: Duration) -> Vec<u8> {
        let is_due =
            leaving.is_message || self.handshake_sent.is_none_or(|at| now.since(at) >= pause);
        let handshakes = self.kept.conversations.iter().filter_map(Conversation::handshake);
        let controls: Vec<_> = handshakes.filter(|_| is_due).cloned().collect();
        if !controls.is_empty() {
            self.handshake_sent = Some(now);
        }
        self.letter(controls, Body::Courier(&leaving.frame))
    }

    pub fn letter(&self, controls: Vec<Signed>, body: Body) -> Vec<u8> {
        self.envelope.wrap(&encode(&Letter { controls, body }))
    }
}
