//! The shape of one run, as its seed picks it.

use std::{num::NonZero, sync::LazyLock, time::Duration};

use reprise_courier::{Acknowledge, Capacity, PeerId, WhenFull};
use reprise_node::{Carry, Config, Named};
use reprise_seal::{Address, Identity};

use super::Dice;

pub const MOST_DEVICES: usize = 5;
/// The party after the devices, who carries for them with ill will.
pub const MALLORY: usize = MOST_DEVICES;

static IDENTITIES: LazyLock<Vec<Identity>> =
    LazyLock::new(|| (0..=MALLORY).map(|n| Identity::from_secret([n as u8; 32])).collect());

#[derive(Debug)]
pub struct Plan {
    /// How many times an app acts before the healing.
    pub turns: u32,
    /// The longest wait between turns, in milliseconds.
    pub pause: u64,
    /// Of sixteen turns, how many concern a group.
    pub group_share: u8,
    /// Nothing happens that could cost a conversation a key: crashes and failed commits must not.
    pub keeps_keys: bool,
    pub backbone: Backbone,
    pub adversary: Option<Adversary>,
    pub configs: Vec<Config>,
}

/// The honest way that every pair has. Some have a direct link besides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backbone {
    Mesh,
    Relay,
    /// The first device meets all the others, and carries for them.
    Carrier,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adversary {
    /// The only relay, if there is one, which turns honest at the healing.
    TheRelay,
    AnotherRelay,
    Carrier,
}

impl Plan {
    pub fn draw(dice: &mut Dice) -> Self {
        let devices = dice.pick(&[2, 2, 3, 3, 3, 4, 4, MOST_DEVICES]);
        let backbone = dice.pick(&[Backbone::Mesh, Backbone::Relay, Backbone::Carrier]);
        let mut configs: Vec<_> = (0..devices).map(|_| config(dice)).collect();
        if backbone == Backbone::Carrier {
            configs[0].carry = Some(Carry::default());
        }
        let keeps_keys = dice.one_in(4);
        if keeps_keys {
            dice.end_faults_but(|fault| !fault.costs_keys());
            let Config { key_update, old_epochs, delivery, .. } = Config::default();
            for config in &mut configs {
                (config.key_update, config.old_epochs) = (key_update, old_epochs);
                config.delivery.inbox = delivery.inbox;
            }
        }
        let adversaries = [Adversary::TheRelay, Adversary::AnotherRelay, Adversary::Carrier];
        Self {
            turns: dice.rng.u32(5..80),
            pause: dice.pick(&[100, 2_000, 2_000, 30_000, 200_000]),
            group_share: dice.pick(&[0, 4, 12]),
            adversary: (!dice.one_in(4)).then(|| dice.pick(&adversaries)),
            keeps_keys,
            backbone,
            configs,
        }
    }
}

pub fn identity(party: usize) -> &'static Identity {
    &IDENTITIES[party]
}

pub fn address(party: usize) -> Address {
    identity(party).address()
}

pub fn party_of(peer: PeerId) -> Option<usize> {
    IDENTITIES.iter().position(|identity| identity.address().peer() == peer)
}

fn config(dice: &mut Dice) -> Config {
    let room = |count| Capacity { count, bytes: 1 << 20 };
    let delivery = reprise_courier::Config {
        outbox: room(dice.pick(&[8, 500, 500])),
        inbox: room(dice.pick(&[6, 500, 500])),
        when_full: dice.pick(&[WhenFull::Evict, WhenFull::Refuse]),
        acknowledge: dice.pick(&[Acknowledge::WhenStored, Acknowledge::WhenAnswered]),
        max_backoff: Duration::from_mins(dice.pick(&[20, 120])),
        max_attempts: NonZero::new(dice.pick(&[4, 24, 24, 24])).expect("none is zero"),
        window: NonZero::new(dice.pick(&[2, 128])).expect("none is zero"),
        chunk_bytes: NonZero::new(dice.pick(&[20, 200])).expect("none is zero"),
        ..Default::default()
    };
    let carry = Carry { room: room(dice.pick(&[6, 1_000])), ..Carry::default() };
    Config {
        delivery,
        key_update: Duration::from_mins(dice.pick(&[1, 60, 24 * 60])),
        old_epochs: dice.pick(&[1, 16]),
        relay_stock: dice.pick(&[1, 3]),
        max_key_packages: dice.pick(&[3, 256]),
        uses_carriers: true,
        joins_groups: true,
        is_guest: false,
        carry: dice.one_in(3).then_some(carry),
    }
}
