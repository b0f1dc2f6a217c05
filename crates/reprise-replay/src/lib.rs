//! Replays a run in a game's own WebAssembly module, in a metered sandbox.
//!
//! ```
//! use std::time::Instant;
//! use reprise_replay::{BACKSTOP, Package, Sandbox, Submission};
//!
//! let package = Package::load("../../vectors/walker.toml")?;
//! let game = Sandbox::new(1)?.compile(&package.manifest, &package.module)?;
//!
//! let submission = Submission { frames: 3, tape: "IQM=".into(), sha256: None, claimed: None };
//! let run = submission.check(&package.manifest)?;
//! let verified = game.verify(1, run, Instant::now() + BACKSTOP)?;
//! assert_eq!(verified.outcome.stats["score"], 108);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
pub mod manifest;
mod package;
mod rejection;
mod replay_file;
mod sandbox;
mod submission;
mod toml_file;

use std::{collections::BTreeMap, time::Duration};

pub use checkpoint::{Checkpoint, Desync, Difference};
pub use manifest::Manifest;
pub use package::Package;
pub use rejection::{Reason, Rejection};
pub use replay_file::{Labels, ReplayFile, Seed};
pub use sandbox::{
    Game, ModuleError, Number, Outcome, Play, PlayError, Sandbox, SandboxError, probe,
};
pub use submission::{CheckedRun, Submission, Verified};
pub use toml_file::{Fault, FileError, read_toml};

/// A run's stats, by name.
pub type Stats = BTreeMap<String, i64>;

/// The longest that a replay may take by the wall clock. Fuel is meant to run out well before it,
/// so passing it is the host's failure and says nothing about the run.
pub const BACKSTOP: Duration = Duration::from_secs(10);
