//! The bundled game, with a script for a player.

use alloc::vec::Vec;
use core::{iter, time::Duration};

use asteroids::{Controls, STATS, World};
use board::uptime;
use reprise_game::{
    Game, Step,
    tape::{InputBits, Recorder},
};
use reprise_protocol::{Run, Ticket};

pub const NAME: &str = "asteroids";
pub const VERSION: &str = env!("GAME_VERSION", "set it to what `reprise game version` prints");
pub const BOARD: &str = "main";

// These are `game.toml`'s. If they were not, the server would refuse the run's checksum.
const RULES: [i64; 8] = [3, 30_000, 150, 4, 4, 40, 24, 720];
const INPUT_BITS: InputBits = InputBits::new(4).expect("it is 1 to 64");
const FRAMES_PER_SECOND: u32 = 60;

/// What is held down, and for how many frames. After ten seconds the player quits.
const SCRIPT: [(u8, usize); 4] = [
    (Controls::FIRE | Controls::LEFT, 240),
    (Controls::FIRE | Controls::THRUST, 20),
    (Controls::FIRE, 40),
    (Controls::FIRE | Controls::RIGHT, 300),
];

/// At the game's own pace: the server refuses a run that came sooner than it could be played.
pub fn play(ticket: Ticket) -> Run {
    let (mut world, began) = (World::new(ticket.seed, &RULES), uptime());
    let mut recorder = Recorder::new(INPUT_BITS, Vec::new());
    for input in SCRIPT.into_iter().flat_map(|(held, frames)| iter::repeat_n(held.into(), frames)) {
        recorder.record(input);
        let step = world.step(input);
        let due = began + Duration::from_secs(recorder.frames().into()) / FRAMES_PER_SECOND;
        while uptime() <= due {
            cortex_m::asm::wfi();
        }
        if step == Step::Over {
            break;
        }
    }
    let claimed = (0..).zip(STATS).map(|(index, name)| (name.into(), world.stat(index)));
    let (frames, tape) = (recorder.frames(), recorder.finish());
    Run { ticket, frames, tape, claimed: claimed.collect(), timeline: Vec::new() }
}
