//! Plays the bundled game, for tests and benchmarks.
//!
//! ```
//! let run = asteroids_bot::play(7, 600);
//! assert_eq!((run.frames, run.tape.len(), run.finished), (600, 300, false));
//! ```

mod aim;
mod dodge;
mod pilot;
mod radar;

pub use asteroids::STATS;
use asteroids::World;
use pilot::Pilot;
use reprise_game::{
    Game, Step,
    tape::{InputBits, Recorder},
};

/// The rules of the game's manifest, in order.
pub const RULES: [i64; 8] = [3, 30_000, 150, 4, 4, 40, 24, 720];

/// The width of one frame's input.
pub const INPUT_BITS: InputBits = InputBits::new(4).expect("between 1 and 64");

/// A game that the bot has played.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    /// What the game was started with.
    pub seed: u64,
    /// The length of the run.
    pub frames: u32,
    /// The inputs, packed.
    pub tape: Vec<u8>,
    /// Whether the bot lost its last ship.
    pub finished: bool,
    /// Computed natively, in the order of [`STATS`].
    pub stats: Vec<i64>,
    /// The number of live objects in an average frame.
    pub mean_objects: f64,
}

/// Plays until the game is over or `max_frames` have passed.
pub fn play(seed: u64, max_frames: u32) -> Run {
    let mut world = World::new(seed, &RULES);
    let mut pilot = Pilot::default();
    let mut recorder = Recorder::new(INPUT_BITS, Vec::new());
    let (mut finished, mut objects) = (false, 0);
    while !finished && recorder.frames() < max_frames {
        let input = pilot.controls(&world).0.into();
        recorder.record(input);
        finished = world.step(input) == Step::Over;
        objects += world.live_objects() as u64;
    }
    let frames = recorder.frames();
    let mean_objects = objects as f64 / f64::from(frames.max(1));
    Run { seed, frames, tape: recorder.finish(), finished, stats: stats(&world), mean_objects }
}

/// Every stat of a game, in the order of [`STATS`].
pub fn stats(world: &World) -> Vec<i64> {
    (0..STATS.len() as u32).map(|index| world.stat(index)).collect()
}
