//! The ship's shots and the enemies' bolts.

use crate::{Body, CELL, Ship, Vector, World, events::Happening};

/// In units a frame, on top of the ship's own velocity.
pub const SHOT_SPEED: i16 = 900;
/// A shot crosses about half of the field.
pub const SHOT_FRAMES: u32 = 38;
const RELOAD_FRAMES: u32 = 10;
const RAPID_RELOAD_FRAMES: u32 = 6;
const SPREAD_STEPS: i32 = 7;
const BOLT_FRAMES: u32 = 170;

#[derive(Debug, Clone, Copy, Default, Hash)]
pub struct Projectile {
    pub gone_at: u32,
}

impl World {
    pub(crate) fn fire(&mut self) {
        let Self { frame, ship, player, .. } = self;
        let rapid = *frame < player.rapid_until;
        player.loaded_at = *frame + if rapid { RAPID_RELOAD_FRAMES } else { RELOAD_FRAMES };

        let place = ship.place + ship.heading.times(Ship::RADIUS as i16 * CELL);
        let side_shots = i32::from(*frame < player.spread_until);
        for side in -side_shots..side_shots + 1 {
            let aim = ship.heading.turned(side * SPREAD_STEPS);
            let body = Body { place, velocity: ship.velocity() + aim.times(SHOT_SPEED), radius: 1 };
            self.shots.add(body, Projectile { gone_at: *frame + SHOT_FRAMES });
        }
        self.events.note(Happening::Fired, place, 0);
    }

    pub(crate) fn launch_bolt(&mut self, place: Vector, velocity: Vector) {
        let bolt = Projectile { gone_at: self.frame + BOLT_FRAMES };
        self.bolts.add(Body { place, velocity, radius: 1 }, bolt);
    }
}
