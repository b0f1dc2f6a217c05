//! The leaf without a game. It sends its phone 100 readings as fast as its outbox takes them, and
//! takes as many messages back. Then it says what that cost, and switches off.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec::Vec;
use core::time::Duration;

use board::{Leaf, say, uptime};
use reprise_leaf::{Config, Error, Message, Time, flash::FlashError};

const READINGS: usize = 100;
const READING_BYTES: usize = 100;
/// It puts its date on by this much now and then, so that key updates are measured too. The sum
/// stays within the hour by which a key package may be ahead of the phone.
const KEY_UPDATE: Duration = Duration::from_mins(9);
const READINGS_PER_KEY_UPDATE: usize = 15;

#[derive(Default)]
struct Counts {
    sent: usize,
    delivered: usize,
    received: usize,
    conversations: usize,
    conversation: Vec<u8>,
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let config = Config { key_update: KEY_UPDATE, ..Config::default() };
    let (mut leaf, mut counts) = (board::boot(&config), Counts::default());
    while counts.delivered < READINGS || counts.received < READINGS {
        match work(&mut leaf, &mut counts, config.delivery.outbox.count) {
            Ok(wait) => board::sleep(wait),
            Err(_) => board::fail("the leaf could not store a message"),
        }
    }
    let figures = [
        ("delivered", counts.delivered),
        ("received", counts.received),
        ("conversations", counts.conversations),
        ("erases", leaf.store().usage().erases as usize),
        ("stored", leaf.store().usage().used),
        ("heap", board::peak_heap_bytes()),
        ("stack", board::peak_stack_bytes()),
    ];
    for (name, figure) in figures {
        say!("{name} {figure}");
    }
    board::switch_off()
}

/// Does one thing, and returns how long it may then sleep.
fn work(leaf: &mut Leaf, counts: &mut Counts, room: usize) -> Result<Duration, Error<FlashError>> {
    let wait = leaf.poll(uptime())?;
    if let Some(new) = leaf.conversation().filter(|id| *id != counts.conversation) {
        (counts.conversation, counts.conversations) = (new, counts.conversations + 1);
    }
    let event = leaf.settled().next().map(|event| (event.id, event.outcome.is_delivered()));
    let message = leaf.inbox().next().map(|message| message.id);
    let has_more = counts.sent < READINGS && leaf.outbox().count() < room;

    if let Some((id, is_delivered)) = event {
        leaf.confirm_settled(id)?;
        counts.delivered += usize::from(is_delivered);
    } else if let Some(phone) = leaf.connected().filter(|_| has_more) {
        leaf.send(uptime(), phone, Message::new([counts.sent as u8; READING_BYTES]))?;
        counts.sent += 1;
        if counts.sent.is_multiple_of(READINGS_PER_KEY_UPDATE) {
            leaf.set_date(uptime(), Time(leaf.date().0 + KEY_UPDATE.as_secs()))?;
        }
    } else if let Some(id) = message {
        leaf.confirm(id)?;
        counts.received += 1;
    } else {
        return Ok(wait);
    }
    Ok(Duration::ZERO)
}
