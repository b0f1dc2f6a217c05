//! What to go for, and how to point the ship at it.

use asteroids::{Controls, SHOT_FRAMES, SHOT_SPEED, Ship, Sort};

use crate::radar::{Blip, Point, nose};

const RANGE: f32 = SHOT_SPEED as f32 * SHOT_FRAMES as f32;
/// The sine of the error in aim that is not worth a turn.
const ON_TARGET: f32 = 0.02;
/// The cosine of the error in heading within which thrust helps.
const ROUGHLY_AHEAD: f32 = 0.9;
const CRUISING_SPEED: f32 = 200.0;

/// A direction to face, and whether to fly that way too.
#[derive(Debug, Clone, Copy, Default)]
pub struct Goal {
    direction: Point,
    approach: bool,
}

impl Goal {
    /// The target that is quickest to deal with, with a preference for the urgent and the valuable.
    pub fn choose(ship: &Ship, blips: &[Blip]) -> Self {
        let (nose, velocity) = (nose(ship), Point::from(ship.velocity()));
        let (mut best, mut least) = (Self::default(), f32::INFINITY);
        for blip in blips {
            let distance = blip.offset.length() + 1.0;
            let turn = 1.0 - nose.dot(blip.offset) / distance;
            let preference = match blip.sort {
                Sort::Bolt => continue,
                Sort::Rock => 0.0,
                Sort::Enemy => 16_000.0,
                Sort::Pickup => 18_000.0,
            };
            let cost = blip.clearance(velocity, 70.0) + distance * 0.4 + turn * 6000.0 - preference;
            if cost < least {
                let flight = distance / f32::from(SHOT_SPEED);
                let lead = blip.offset + (blip.velocity - velocity) * flight;
                let approach = blip.sort == Sort::Pickup || distance > RANGE * 0.8;
                let direction = lead * (lead.length() + 1.0).recip();
                (best, least) = (Self { direction, approach }, cost);
            }
        }
        best
    }

    pub fn controls(&self, ship: &Ship) -> Controls {
        let nose = nose(ship);
        let (aside, ahead) = (nose.cross(self.direction), nose.dot(self.direction));
        let turn = match aside {
            _ if ahead >= 0.0 && aside.abs() < ON_TARGET => 0,
            ..0.0 => Controls::LEFT,
            _ => Controls::RIGHT,
        };
        let slow = Point::from(ship.velocity()).length() < CRUISING_SPEED;
        let thrust = self.approach && ahead > ROUGHLY_AHEAD && slow;
        Controls(turn | if thrust { Controls::THRUST } else { 0 })
    }
}
