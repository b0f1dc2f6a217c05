//! What a Rust game links so that Reprise can verify it.
//!
//! Implement [`Game`], call [`export!`], and build for `wasm32-unknown-unknown`.
//!
//! ```
//! use reprise_game::{Game, Step};
//!
//! /// Press the key on even frames; a press on an odd one ends the run.
//! struct Metronome {
//!     frame: u64,
//!     score: i64,
//! }
//!
//! impl Game for Metronome {
//!     fn new(_seed: u64, _rules: &[i64]) -> Self {
//!         Self { frame: 0, score: 0 }
//!     }
//!
//!     fn step(&mut self, input: u64) -> Step {
//!         self.frame += 1;
//!         match (input, self.frame % 2) {
//!             (0, _) => {}
//!             (_, 0) => self.score += 1,
//!             _ => return Step::Over,
//!         }
//!         Step::Running
//!     }
//!
//!     fn stat(&self, _index: u32) -> i64 {
//!         self.score
//!     }
//! }
//!
//! reprise_game::export!(Metronome);
//!
//! let mut game = Metronome::new(7, &[]);
//! assert_eq!([0, 1, 1].map(|input| game.step(input)), [Step::Running, Step::Running, Step::Over]);
//! assert_eq!(game.stat(0), 1);
//! ```

#![no_std]

#[doc(hidden)]
pub mod export;
mod scene;
pub mod tape;

pub use scene::Scene;

/// The most rules that a manifest may have.
pub const MAX_RULES: usize = 256;

/// A simulation that depends on its seed, its rules and its inputs, and on nothing else.
pub trait Game {
    /// Starts a run. `rules` holds the manifest's values, in order.
    fn new(seed: u64, rules: &[i64]) -> Self;

    /// Plays one frame. It is never called again after [`Step::Over`].
    fn step(&mut self, input: u64) -> Step;

    /// Reads one of the manifest's stats.
    fn stat(&self, index: u32) -> i64;

    /// Describes the current frame to the game's view script. A replay never calls it, which is
    /// why it may only read the game.
    fn draw(&self, _scene: &mut Scene) {}
}

/// Whether a frame ended the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The run goes on.
    Running = 0,
    /// This frame was the last.
    Over = 1,
}
