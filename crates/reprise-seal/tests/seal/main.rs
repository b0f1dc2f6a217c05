//! The parts on their own. `reprise-node` tests them together.

#![allow(clippy::unwrap_used)]

mod addresses;
mod frames;
mod groups;

use chacha20::ChaCha8Rng;
use reprise_seal::{rand_core::SeedableRng, *};

const NOW: Time = Time(1_800_000_000);

fn device(number: u8) -> Device {
    Device::new(Identity::from_secret([number; 32]), ChaCha8Rng::from_seed([!number; 32]))
}
