//! `cargo xtask bench seal`: what sealing and the relay cost.

mod bare;
mod messages;
mod nodes;
mod relay;

use anyhow::Result;
use reprise_courier::Timestamp;

use crate::report::{self, Target};

const PAYLOAD: [u8; 100] = [7; 100];
const START: Timestamp = Timestamp(1_800_000_000_000);

pub fn run() -> Result<()> {
    let mut figures = messages::figures()?;
    figures.push(("relay_kib_per_client", relay::kib_per_client()?, Target::AtMost(30.0)));
    report::print(&figures);
    Ok(())
}
