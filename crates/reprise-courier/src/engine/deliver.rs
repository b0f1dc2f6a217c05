//! From the inbox to the app: in order, and then read, answered and confirmed.

use alloc::vec::Vec;

use super::Courier;
use crate::{
    Acknowledge, Answer, AnswerError, Channel, MessageId, Received,
    inbox::{Entry, KeptAnswer, State},
    store::Subject,
    wire::{Frame, Reply},
};

impl Courier {
    /// The messages that are on disk and not confirmed: by priority, then in order.
    pub fn inbox(&self) -> impl Iterator<Item = &Received> {
        let ready = self.state.inbox.ready();
        ready.filter(|&(serial, _)| self.is_visible(serial)).map(|(_, message)| message)
    }

    /// Deletes a message that the app has dealt with, and its file. If its sender is waiting for an
    /// answer, it is accepted with none. False if it is not in the inbox.
    pub fn confirm(&mut self, id: MessageId) -> bool {
        let Some(owes_answer) = self.owes_answer(id) else { return false };
        self.take(id, owes_answer.then_some(Answer::Accept(Vec::new())));
        true
    }

    /// Confirms a message, and tells its sender. The answer is stored, and repeated for duplicates.
    /// One to a message that wanted no ACK goes nowhere.
    pub fn answer(&mut self, id: MessageId, answer: Answer) -> Result<(), AnswerError> {
        let owed = self.owes_answer(id).ok_or(AnswerError::Unknown)?;
        if !owed && self.config.acknowledge == Acknowledge::WhenStored {
            return Err(AnswerError::NotAwaited);
        }
        if answer.bytes().len() > Answer::MAX_BYTES {
            return Err(AnswerError::TooLarge);
        }
        self.take(id, owed.then_some(answer));
        Ok(())
    }

    /// Takes and confirms the next message of the [control channel](Channel::Control), without
    /// waiting for it to be on disk. Its effects must go in the next batch, as its removal does.
    pub fn take_control(&mut self) -> Option<Received> {
        let (_, first) = self.state.inbox.ready().next()?;
        let message = (first.id.channel() == Some(Channel::Control)).then(|| first.clone())?;
        let state = self.state.inbox.get(message.id)?.state;
        let owes_answer = matches!(state, State::Ready { owes_answer: true, .. });
        self.take(message.id, owes_answer.then_some(Answer::Accept(Vec::new())));
        Some(message)
    }

    /// `None` unless the app can read the message.
    fn owes_answer(&self, id: MessageId) -> Option<bool> {
        match self.state.inbox.get(id)?.state {
            State::Ready { serial, owes_answer } if self.is_visible(serial) => Some(owes_answer),
            _ => None,
        }
    }

    fn take(&mut self, id: MessageId, answer: Option<Answer>) {
        self.discard(id);
        if let Some(answer) = answer {
            // A bare acceptance needs no record: it is what any duplicate is told.
            if answer != Answer::Accept(Vec::new()) {
                self.keep_answer(id, KeptAnswer::Given(answer.clone()));
            }
            self.reply(id, answer.into());
        }

        let class = id.class();
        if self.config.inbox_for(class).half().holds(self.state.inbox.used(class)) {
            for peer in core::mem::take(&mut self.state.pushed_back[class as usize]) {
                self.links.reply(peer, &Frame::Room);
            }
        }
    }

    /// Keeps it for as long as the sender may ask.
    pub(super) fn keep_answer(&mut self, id: MessageId, answer: KeptAnswer) {
        let window = self.state.inbox.windows.get_mut(&(id.peer, id.number.stream));
        if let Some(window) = window.filter(|window| id.number.seq >= window.floor()) {
            window.answers.insert(id.number.seq, answer);
            self.state.journal.note(Subject::Answer(id));
        }
    }

    /// From here on a message counts as received. Returns what its sender is to be told.
    pub(super) fn make_ready(&mut self, message: Received, wants_ack: bool) -> Reply<'static> {
        self.window_mut(message.id).mark_seen(message.id.number.seq);
        let owes_answer = wants_ack && self.config.acknowledge == Acknowledge::WhenAnswered;
        let state = State::Ready { serial: self.serial(), owes_answer };
        self.store_entry(Entry { message, state })
    }

    /// Makes a held message or a whole file ready, and tells its sender.
    pub(super) fn release_stored(&mut self, id: MessageId) {
        if let Some(entry) = self.state.inbox.remove(id) {
            let reply = self.make_ready(entry.message, true);
            self.reply(id, reply);
        }
    }

    /// Releases the held messages of `id`'s stream whose turn has come.
    pub(super) fn release_in_order(&mut self, id: MessageId) {
        while let Some(next) = self.state.inbox.window(id).map(|window| id.with_seq(window.next()))
            && self.state.inbox.get(next).is_some_and(|entry| entry.state == State::Held)
        {
            self.release_stored(next);
        }
    }

    /// Returns what its sender is to be told.
    pub(super) fn store_entry(&mut self, entry: Entry) -> Reply<'static> {
        let reply = entry.reply();
        self.hash_if_whole(&entry);
        self.state.journal.note(Subject::Incoming(entry.message.id));
        self.state.inbox.insert(entry);
        reply
    }

    pub(super) fn discard(&mut self, id: MessageId) {
        let file = self.state.inbox.remove(id).and_then(|entry| entry.message.file);
        self.state.journal.batch.blob_deletes.extend(file.map(|file| file.blob));
        self.state.journal.note(Subject::Incoming(id));
    }
}
