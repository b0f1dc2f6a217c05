//! `cargo xtask bench seal`: what sealing and the relay cost.

mod relay;

use anyhow::Result;

use crate::report::{self, Target};

pub fn run() -> Result<()> {
    report::print(&[("relay_kib_per_client", relay::kib_per_client()?, Target::AtMost(30.0))]);
    Ok(())
}
