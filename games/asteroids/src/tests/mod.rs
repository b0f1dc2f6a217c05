//! The rules of play, each staged on an otherwise empty field.

mod enemies;
mod flight;
mod lives;
mod powers;
mod waves;

use reprise_game::{Game, Step};

use crate::{
    Angle, CELL, Controls, Vector, World,
    enemies::Kind,
    player::{KILLS_PER_MULTIPLIER, WRECK_FRAMES},
    powers::Power,
    rocks::Size,
    rules::MAX_LIVES,
    world::CHORE_FRAMES,
};

const SAFE_FRAMES: u32 = 150;
const POWER_FRAMES: u32 = 200;
const NO_DROPS: i64 = i64::MAX;
const RULES: [i64; 8] = [3, 10_000, SAFE_FRAMES as i64, 4, 4, 40, NO_DROPS, POWER_FRAMES as i64];

/// The ship starts at the origin, pointing up.
const AHEAD: Vector = Vector::new(0, -60 * CELL);
const FAR_CORNER: Vector = Vector::new(i16::MIN, i16::MIN);

/// An unprotected ship, and one still rock far away that keeps the wave from ending.
fn quiet_field() -> World {
    let mut world = World::new(1, &RULES);
    world.rocks.clear();
    world.still_rock(Size::Medium, FAR_CORNER);
    world.wave.raid_at = u32::MAX;
    world.player.safe_until = 0;
    world
}

impl World {
    fn hold(&mut self, controls: u8, frames: u32) {
        for _ in 0..frames {
            assert_eq!(self.step(controls.into()), Step::Running);
        }
    }

    fn wait(&mut self, frames: u32) {
        self.hold(0, frames);
    }

    fn still_rock(&mut self, size: Size, place: Vector) {
        self.add_rock(size, place);
        self.rocks.steer(self.rocks.len() - 1, Vector::ZERO);
    }

    fn crash(&mut self) {
        self.launch_bolt(self.ship.place, Vector::ZERO);
        self.wait(1);
    }

    fn pick_up(&mut self, power: Power) {
        self.drop_power(power, self.ship.place);
        self.wait(1);
    }

    fn count(&self, size: Size) -> usize {
        self.rocks.iter().filter(|(_, rock)| rock.size == size).count()
    }

    fn shots_fired_in(&mut self, frames: u32) -> usize {
        self.shots.clear();
        self.player.loaded_at = 0;
        self.hold(Controls::FIRE, frames);
        self.shots.len()
    }

    fn clear_wave(&mut self) {
        self.rocks.clear();
        self.wave.rocks_to_come = 0;
        self.wait(CHORE_FRAMES);
    }
}
