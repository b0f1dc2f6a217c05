use reprise_seal::FileCipher;

use crate::{Address, GroupId, MessageId, file_key::FileKey};

/// A message that has arrived. It waits on disk until the app confirms it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Received {
    /// What to confirm it by.
    pub id: MessageId,
    /// Who sent it. Nobody else could have.
    pub from: Address,
    /// The group that it was sent to, of which the sender was a member.
    pub group: Option<GroupId>,
    /// What was sent or, with a file, the note about it.
    pub payload: Vec<u8>,
    /// The size of [its file](crate::Client::open_file), if it has one.
    pub file_size: Option<u64>,
}

impl Received {
    pub(crate) fn of(message: reprise_node::Received) -> Self {
        let reprise_node::Received { id, group, mut payload, file } = message;
        if let Some((_, apps_note)) = file.and_then(|_| FileKey::split_note(&payload)) {
            payload = apps_note.into();
        }
        let from = Address::from_bytes(id.peer().to_bytes()).expect("the node checked who sent it");
        let file_size = file.map(|file| FileCipher::plain_size(file.size));
        Self { id, from, group, payload, file_size }
    }
}

impl From<&Received> for MessageId {
    fn from(message: &Received) -> Self {
        message.id
    }
}
