//! Takes arrivals and terminal events to the screen, and confirms each only once it is there.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::Mutex;
use reprise_client::{Client, Error, MessageId, Received};

use super::{Chat, retries::Retries, terminal::Screen};

const BATCH: usize = 100;
/// While anything is left in the inbox, waiting for more returns at once.
const PAUSE: Duration = Duration::from_secs(1);

pub struct Inbox<'a> {
    chat: &'a Mutex<Chat>,
    client: &'a Client,
    screen: &'a Screen,
    /// Locked while anything is between being shown and being confirmed.
    retries: Mutex<Retries<MessageId>>,
}

impl<'a> Inbox<'a> {
    pub fn new(chat: &'a Mutex<Chat>, client: &'a Client, screen: &'a Screen) -> Self {
        Self { chat, client, screen, retries: Mutex::new(Retries::new()) }
    }

    /// Until the client is closed.
    pub fn show(&self) {
        loop {
            match self.show_next() {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) if matches!(error.downcast_ref(), Some(Error::Closed)) => return,
                Err(_) if self.screen.flush().is_err() => return,
                Err(error) => self.chat.lock().say_once(format!("{error:#}")),
            }
            thread::sleep(PAUSE);
        }
    }

    /// Closes the client at a moment that leaves nothing to be shown twice.
    pub fn close(&self) {
        let _between_batches = self.retries.lock();
        self.client.close();
    }

    /// Returns whether it dealt with all that was ready.
    fn show_next(&self) -> Result<bool> {
        self.client.wait(BATCH, Duration::MAX)?;
        let mut retries = self.retries.lock();
        let ready = self.client.wait(BATCH, Duration::ZERO)?;
        ready.settled.iter().try_for_each(|event| self.chat.lock().show_event(event))?;
        self.screen.flush()?;
        self.client.confirm_all_settled(ready.settled.iter().map(|event| event.id))?;

        let mut all = true;
        for message in &ready.received {
            all &= retries.is_due(message.id, Instant::now())
                && self.pass_on(message, &mut retries)?;
        }
        Ok(all)
    }

    /// One that fails, such as a file with no room on the disk, holds up no other.
    fn pass_on(&self, message: &Received, retries: &mut Retries<MessageId>) -> Result<bool> {
        let shown = self.chat.lock().show_message(message);
        if let Err(error) = shown {
            retries.postpone(message.id, Instant::now());
            self.chat.lock().say_once(format!("{error:#}"));
            return Ok(false);
        }
        self.screen.flush()?;
        self.client.confirm(message.id)?;
        retries.forget(message.id);
        Ok(true)
    }
}
