use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use mls_rs::{
    ExtensionList, MlsMessage,
    MlsMessageDescription::PrivateProtocolMessage,
    group::{CommitEffect, ContentType, ReceivedMessage},
};
use spin::Mutex;

use super::{
    Device, KeyPackage, Keyring, Retention, SavedGroup,
    device::{Config, address_of},
    shelf::Shelf,
    tray::Tray,
    tree,
};
use crate::{Address, Refusal, Time};

/// Four times the Welcome of a group of 32. Checking one takes time in proportion.
const MAX_HANDSHAKE_BYTES: usize = 64 << 10;
/// Never reached by counting, and far enough from the end that the library's sums cannot overflow.
const MAX_EPOCH: u64 = 1 << 62;

type Result<T> = core::result::Result<T, Refusal>;

/// One member's state in an MLS group, of two members or more. Every call that changes it must be
/// [saved](Self::save) before anything that it made leaves the device.
pub struct Group {
    mls: mls_rs::Group<Config>,
    shelf: Shelf,
}

/// What takes the others to a new epoch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    /// For those who were members.
    pub commit: Vec<u8>,
    /// For those who were added.
    pub welcome: Option<Vec<u8>>,
}

/// What a sealed message or a commit says of itself, before it is opened.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Heading {
    pub group: Vec<u8>,
    pub epoch: u64,
}

impl Heading {
    /// Reads it from an `MLSMessage`.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let message = parse(bytes)?;
        let (group, epoch) = message.group_id().zip(message.epoch()).ok_or(Refusal::Malformed)?;
        Ok(Self { group: group.into(), epoch })
    }
}

impl Group {
    /// A group of one.
    pub fn create(device: &Device, id: &[u8], now: Time) -> Result<Self> {
        let (shelf, none) = (Shelf::default(), ExtensionList::new);
        let time = Some(now.before(KeyPackage::BACKDATED).for_mls());
        let mls = device.client(shelf.clone(), Tray::default()).create_group_with_id(
            id.into(),
            none(),
            none(),
            time,
        );
        let mut group = Self { mls: mls.map_err(Refusal::of)?, shelf };
        group.begin_epoch(now).map(|()| group)
    }

    /// Joins with a key package that is valid `now`, and uses it up. Also returns who invited.
    pub fn join(
        device: &Device,
        keyring: &mut Keyring,
        welcome: &[u8],
        now: Time,
    ) -> Result<(Self, Address)> {
        let (welcome, shelf) = (parse_handshake(welcome)?, Shelf::default());
        let (reference, package) = keyring.find(&welcome, now)?;
        let tray = Tray::default();
        tray.put((reference.clone(), package));
        let client = device.client(shelf.clone(), tray);
        // Given the time, the library would hold every member to the lifetime of the package that
        // it joined with, so that one quiet member would shut out all new ones. Ours is checked.
        let (mls, joined) = client.join_group(None, &welcome, None).map_err(Refusal::of)?;
        let mut group = Self { mls, shelf };
        let inviter = group.member_at(joined.sender)?;
        if group.epoch() > MAX_EPOCH {
            return Err(Refusal::Invalid);
        }
        tree::check(&group.mls.export_tree())?;
        group.begin_epoch(now)?;
        keyring.spend(&reference);
        Ok((group, inviter))
    }

    /// Takes back one that was saved.
    pub fn restore(device: &Device, saved: SavedGroup) -> Result<Self> {
        let (id, shelf) = (saved.id.clone(), Shelf(Arc::new(Mutex::new(saved))));
        Ok(Self {
            mls: device
                .client(shelf.clone(), Tray::default())
                .load_group(&id)
                .map_err(Refusal::of)?,
            shelf,
        })
    }

    /// Its state as it now stands.
    pub fn save(&mut self) -> Result<SavedGroup> {
        self.mls.write_to_storage().map_err(Refusal::of)?;
        Ok(self.shelf.0.lock().clone())
    }

    /// Deletes the keys of past epochs that `keep` has no room for. Returns whether there were any.
    pub fn forget_old_epochs(&mut self, now: Time, keep: Retention) -> bool {
        self.shelf.0.lock().forget_old_epochs(now, keep)
    }

    /// Its id.
    pub fn id(&self) -> &[u8] {
        self.mls.group_id()
    }

    /// How many commits it has had.
    pub fn epoch(&self) -> u64 {
        self.mls.current_epoch()
    }

    /// When this member came to the present epoch.
    pub fn epoch_began(&self) -> Time {
        self.shelf.0.lock().since
    }

    /// This one included.
    pub fn members(&self) -> impl Iterator<Item = Address> {
        let members = self.mls.roster().members_iter();
        members.filter_map(|member| address_of(&member.signing_identity).ok())
    }

    /// Encrypts under a key that is then deleted.
    pub fn seal(&mut self, payload: &[u8]) -> Result<Vec<u8>> {
        let message = self.mls.encrypt_application_message(payload, Vec::new());
        message.and_then(|message| message.to_bytes()).map_err(Refusal::of)
    }

    /// Opens a message, which `from` must have sealed. It opens once.
    pub fn open(&mut self, from: Address, sealed: &[u8], now: Time) -> Result<Vec<u8>> {
        let message = parse_application(sealed)?;
        let is_past = message.epoch() < Some(self.epoch());
        match self.process(message, now) {
            Ok(ReceivedMessage::ApplicationMessage(opened)) => {
                self.expect_member(opened.sender_index, from).map(|()| opened.data().into())
            }
            Err(Refusal::OutOfStep) if is_past => Err(Refusal::KeyGone),
            other => other.and(Err(Refusal::Invalid)),
        }
    }

    /// Replaces this member's keys, and adds and removes others. The new epoch begins at once, so
    /// the caller must know that no other member is committing. On an error nothing has changed.
    pub fn commit(&mut self, now: Time, add: &[KeyPackage], remove: &[Address]) -> Result<Commit> {
        let leaf = |member: &Address| self.mls.member_with_identity(&member.0).map(|at| at.index);
        let leaves: core::result::Result<Vec<_>, _> = remove.iter().map(leaf).collect();
        let mut builder = self.mls.commit_builder().commit_time(now.for_mls());
        for leaf in leaves.map_err(|_| Refusal::NotAMember)? {
            builder = builder.remove_member(leaf).map_err(Refusal::of)?;
        }
        for package in add {
            builder = builder.add_member(parse(package.as_bytes())?).map_err(Refusal::of)?;
        }
        let made = builder.build().map_err(Refusal::of)?;
        self.mls.apply_pending_commit().map_err(Refusal::of)?;
        self.begin_epoch(now)?;
        let bytes = |message: &MlsMessage| message.to_bytes().map_err(Refusal::of);
        let welcome = made.welcome_messages.first().map(bytes).transpose()?;
        Ok(Commit { commit: bytes(&made.commit_message)?, welcome })
    }

    /// Follows a commit, which `from` must have made. Returns whether this member is still one.
    pub fn apply(&mut self, from: Address, commit: &[u8], now: Time) -> Result<bool> {
        // On a copy, since who made it is known only afterwards.
        let mut next = Self { mls: self.mls.clone(), shelf: self.shelf.clone() };
        let ReceivedMessage::Commit(made) = next.process(parse_handshake(commit)?, now)? else {
            return Err(Refusal::Invalid);
        };
        if made.is_external {
            return Err(Refusal::NotAMember);
        }
        self.expect_member(made.committer, from)?;
        tree::check(&next.mls.export_tree())?;
        *self = next;
        self.begin_epoch(now)?;
        Ok(matches!(made.effect, CommitEffect::NewEpoch(_)))
    }

    fn process(&mut self, message: MlsMessage, now: Time) -> Result<ReceivedMessage> {
        self.mls.process_incoming_message_with_time(message, now.for_mls()).map_err(Refusal::of)
    }

    fn begin_epoch(&mut self, now: Time) -> Result<()> {
        self.shelf.0.lock().since = now;
        self.mls.write_to_storage().map_err(Refusal::of)
    }

    fn member_at(&self, leaf: u32) -> Result<Address> {
        address_of(&self.mls.member_at_index(leaf).ok_or(Refusal::NotAMember)?.signing_identity)
    }

    /// By its bytes, since making an address of them costs a tenth of what opening does.
    fn expect_member(&self, leaf: u32, expected: Address) -> Result<()> {
        let member = self.mls.member_at_index(leaf).ok_or(Refusal::NotAMember)?;
        (*member.signing_identity.signature_key == expected.0).then_some(()).ok_or(Refusal::Forged)
    }
}

fn parse(bytes: &[u8]) -> Result<MlsMessage> {
    MlsMessage::from_bytes(bytes).map_err(|_| Refusal::Malformed)
}

fn parse_handshake(bytes: &[u8]) -> Result<MlsMessage> {
    if bytes.len() <= MAX_HANDSHAKE_BYTES { parse(bytes) } else { Err(Refusal::Malformed) }
}

/// A commit that came as a message would otherwise take effect.
fn parse_application(bytes: &[u8]) -> Result<MlsMessage> {
    let message = parse(bytes)?;
    match message.description() {
        PrivateProtocolMessage { content_type: ContentType::Application, .. } => Ok(message),
        _ => Err(Refusal::Invalid),
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group").field("id", &self.id()).field("epoch", &self.epoch()).finish()
    }
}
