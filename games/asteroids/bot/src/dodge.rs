//! Getting out of the way, by flying a few escapes in advance.

use asteroids::{Controls, Ship, Sort};

use crate::radar::{Blip, Point};

const FRAMES_PER_LEG: usize = 5;
const LEGS: usize = 8;
const HORIZON: f32 = (FRAMES_PER_LEG * LEGS) as f32;
/// Rocks and enemies are left to the gun until they are this close to hitting.
const LAST_MOMENT: f32 = 20.0;
/// Less room than this calls for an escape.
const TOO_CLOSE: f32 = 500.0;
/// More room than this is no safer.
const AMPLE: f32 = 2000.0;
/// No escape gets the ship further than this within the horizon.
const ESCAPE_RANGE: f32 = 9000.0;

/// A turn for some legs, and thrust from some leg on.
struct Escape {
    turn: u8,
    turn_until: usize,
    thrust_from: usize,
}

const fn escape(turn: u8, turn_until: usize, thrust_from: usize) -> Escape {
    Escape { turn, turn_until, thrust_from }
}

const ESCAPES: [Escape; 10] = [
    escape(0, 0, LEGS),
    escape(0, 0, 0),
    escape(Controls::LEFT, 2, 0),
    escape(Controls::RIGHT, 2, 0),
    escape(Controls::LEFT, 2, 2),
    escape(Controls::RIGHT, 2, 2),
    escape(Controls::LEFT, 4, 3),
    escape(Controls::RIGHT, 4, 3),
    escape(Controls::LEFT, 6, 5),
    escape(Controls::RIGHT, 6, 5),
];

impl Escape {
    fn controls(&self, leg: usize) -> Controls {
        let turn = if leg < self.turn_until { self.turn } else { 0 };
        Controls(turn | if leg >= self.thrust_from { Controls::THRUST } else { 0 })
    }

    /// Grows with every close pass, and the sooner the more.
    fn risk(&self, start: &Ship, threats: &[Blip]) -> f32 {
        let (mut ship, mut risk) = (*start, 0.0);
        for leg in 0..LEGS {
            (0..FRAMES_PER_LEG).for_each(|_| ship.fly(self.controls(leg)));
            let flown = Point::from(ship.place - start.place);
            let frames = ((leg + 1) * FRAMES_PER_LEG) as f32;
            for threat in threats {
                let room = (threat.offset + threat.velocity * frames - flown).length();
                let crowding = (AMPLE + threat.reach - room).max(0.0);
                risk += crowding * crowding * crowding / frames;
            }
        }
        risk
    }
}

/// The start of the safest escape, if the ship needs one.
pub fn evade(ship: &Ship, blips: &[Blip]) -> Option<Controls> {
    let velocity = Point::from(ship.velocity());
    let hazards = || blips.iter().filter(|blip| blip.sort != Sort::Pickup);
    hazards().find(|blip| {
        let frames = if blip.sort == Sort::Bolt { HORIZON } else { LAST_MOMENT };
        blip.clearance(velocity, frames) < TOO_CLOSE
    })?;

    let within_range = |blip: &&Blip| blip.clearance(velocity, HORIZON) < ESCAPE_RANGE;
    let threats: Vec<_> = hazards().filter(within_range).copied().collect();
    let risks = ESCAPES.iter().map(|escape| (escape.risk(ship, &threats), escape));
    risks.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, safest)| safest.controls(0))
}
