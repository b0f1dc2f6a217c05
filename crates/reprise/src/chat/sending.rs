//! What the user sends. A message's key holds how it begins, so that its terminal event can say
//! which it was, however many restarts later.

use std::{
    hash::{BuildHasher, RandomState},
    path::Path,
};

use anyhow::{Context, Result, bail};
use reprise_client::{Client, Message, MessageId, Named, Recipient, Settled};

use super::{Chat, wording};

/// At four bytes each, they still fit in a key.
const GIST_CHARS: usize = 40;

pub fn gist_of(event: &Settled) -> &str {
    event.key.as_deref().and_then(|key| key.split_once(' ')).map_or("", |(_, gist)| gist)
}

impl Chat {
    pub(super) fn send_text(&mut self, text: &str) -> Result<()> {
        let to = self.recipient()?;
        self.send(text, |client, message| client.send(to, message))
    }

    pub(super) fn send_file(&mut self, path: &Path) -> Result<()> {
        let Recipient::Device(to) = self.recipient()? else { bail!("a file cannot go to a group") };
        let name = path.file_name().context("that is not a file's name")?.to_string_lossy();
        self.send(&name, |client, note| client.send_file(to, path, note))
    }

    pub(super) fn list_outbox(&mut self) -> Result<()> {
        let outbox = self.client.outbox()?;
        for pending in &outbox {
            let to = self.names.of(pending.id.peer().try_into()?);
            self.say(format!(
                "to {to}, {} bytes: {}",
                pending.bytes,
                wording::stage(pending.stage)
            ));
        }
        if outbox.is_empty() {
            self.say("nothing is on its way");
        }
        Ok(())
    }

    pub(super) fn cancel(&mut self) -> Result<()> {
        let to = self.recipient()?.peer();
        let mut theirs = self.client.outbox()?.into_iter().filter(|it| it.id.peer() == to);
        Ok(theirs.try_for_each(|pending| self.client.cancel(pending.id).map(drop))?)
    }

    fn send(
        &mut self,
        text: &str,
        send: impl FnOnce(&Client, Message) -> reprise_client::Result<MessageId>,
    ) -> Result<()> {
        let gist = match text.char_indices().nth(GIST_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.into(),
        };
        let key = format!("{:x} {gist}", RandomState::new().hash_one(text));
        let id = send(&self.client, Message::new(text).key(key))?;
        self.not_yet_held.insert(id, gist);
        Ok(())
    }
}
