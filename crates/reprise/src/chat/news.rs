//! What happens without the user: arrivals, terminal events and notices.

use std::{fs, io::ErrorKind, path::PathBuf, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use reprise_client::{Client, Error, GroupId, Notice, Received, Recipient, Settled};

use super::{Chat, sending, wording};
use crate::harmless;

const MAX_SAID: usize = 1_000;

/// Until the client is closed.
pub fn show_notices(chat: &Mutex<Chat>, client: &Client) {
    while let Ok(Some(notice)) = client.notice(Duration::MAX) {
        chat.lock().show_notice(notice).ok();
    }
}

impl Chat {
    pub(super) fn show_message(&mut self, message: &Received) -> Result<()> {
        let (mut from, text) =
            (self.name_of(message.from), String::from_utf8_lossy(&message.payload));
        let group = message.group.map(Recipient::Group);
        if let Some(group) = group {
            from = format!("{from} in {}", self.names.of(group));
        }
        match message.file_size {
            None => self.screen.show(format!("{from}: {text}")),
            Some(size) => match self.save(message, &harmless::file_name(&text))? {
                Some(path) => {
                    self.say(format!("{from} sent {size} bytes, saved as {}", path.display()))
                }
                None => self.say(format!("{from} sent a file that cannot be opened")),
            },
        }
        if self.writing_to.is_none() {
            self.turn_to(group.unwrap_or(Recipient::Device(message.from)));
        }
        Ok(())
    }

    /// `None` if the fault is the file's own, which trying again would not mend.
    fn save(&self, message: &Received, name: &str) -> Result<Option<PathBuf>> {
        let path = self.home.place_for(name)?;
        let Err(error) = self.client.save_file(message, &path) else { return Ok(Some(path)) };
        fs::remove_file(path)?;
        match error {
            Error::NoFile => Ok(None),
            Error::Io { cause, .. } if cause.kind() == ErrorKind::InvalidData => Ok(None),
            error => Err(error.into()),
        }
    }

    pub(super) fn show_event(&mut self, event: &Settled) -> Result<()> {
        self.not_yet_held.remove(&event.id);
        let (to, gist) = (self.names.of(event.id.peer().try_into()?), sending::gist_of(event));
        if event.members.is_empty() {
            match wording::failure(&event.outcome) {
                None => self.say(format!("delivered to {to}: {gist}")),
                Some(why) => self.say(format!("failed to reach {to} ({why}): {gist}")),
            }
        }
        let mut reached = Vec::new();
        for (member, outcome) in &event.members {
            match (wording::failure(outcome), self.name_of(*member)) {
                (None, name) => reached.push(name),
                (Some(why), name) => {
                    self.say(format!("failed to reach {name} in {to} ({why}): {gist}"))
                }
            }
        }
        if !reached.is_empty() {
            self.say(format!("delivered to {to} ({}): {gist}", reached.join(", ")));
        }
        Ok(())
    }

    fn show_notice(&mut self, notice: Notice) -> Result<()> {
        match notice {
            Notice::Held { id, .. } => {
                if let Some(gist) = self.not_yet_held.remove(&id) {
                    let to = self.names.of(id.peer().try_into()?);
                    self.say(format!("held for {to}: {gist}"));
                }
            }
            Notice::Reachable { peer, reachable } => {
                let changed = if reachable {
                    self.in_reach.insert(peer)
                } else {
                    self.in_reach.remove(&peer)
                };
                if changed {
                    let name = self.name_of(peer);
                    self.said.clear();
                    self.say(format!(
                        "{name} is {} reach",
                        if reachable { "in" } else { "out of" }
                    ));
                }
            }
            Notice::RelayReady { relay } => {
                self.said.clear();
                self.say(format!("connected to the relay at {relay}"));
            }
            Notice::GroupChanged(group) => self.show_group(group)?,
            Notice::Carrying(what) => self.say_once(wording::carrying(what).into()),
            Notice::RelayFailed { relay, reason } => {
                self.say_once(format!("relay {relay}: {reason}"))
            }
            Notice::LinkFailed { reason, .. } => self.say_once(reason),
            Notice::NotHeld { peer, by, why } => {
                let to = self.name_of(peer);
                self.say_once(format!("{by} holds no more for {to}: {why}"));
            }
            Notice::Refused { peer, why } => {
                let from = self.name_of(peer);
                self.say_once(format!("refused something in the name of {from}: {why}"));
            }
            Notice::Corrupt(_) => self.say_once("a damaged record has been set aside".into()),
            Notice::StoreFailed(error) => self.say_once(error.to_string()),
            _ => {}
        }
        Ok(())
    }

    fn show_group(&mut self, id: GroupId) -> Result<()> {
        let name = self.names.of(Recipient::Group(id));
        let words = match self.client.groups()?.into_iter().find(|group| group.id == id) {
            Some(group) => format!("{name} now has {}", self.names_of(group.members)),
            None => format!("you are no longer in {name}"),
        };
        self.say(words);
        Ok(())
    }

    /// Once, until a link comes or goes.
    pub(super) fn say_once(&mut self, words: String) {
        if self.said.len() < MAX_SAID && self.said.insert(words.clone()) {
            self.say(words);
        }
    }
}
