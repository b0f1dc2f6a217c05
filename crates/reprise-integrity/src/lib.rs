//! What a replay cannot see: whether a run kept its game's pace, and signs that it was not played
//! fairly. None of it refuses a run. `docs/score-integrity.md` is the manual.
//!
//! It is pure: the server gives it a key, the instants and the counts, and stores what it finds.

mod key;
mod play;
pub mod signals;
mod witness;

pub use key::Key;
pub use play::{Inspection, Play};
pub use witness::NotWitnessed;

/// Milliseconds: a length of time, or an instant since the Unix epoch.
pub type Millis = i64;
