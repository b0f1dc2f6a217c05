use asteroids::{Controls, World};

use crate::{aim::Goal, dodge, radar::Blip};

/// Looking at the field is most of the bot's cost, and little changes in this many frames.
const FRAMES_PER_LOOK: u32 = 4;

/// Dodges when it must, hunts when it can, and never lets go of the trigger.
#[derive(Debug, Default)]
pub struct Pilot {
    frames: u32,
    blips: Vec<Blip>,
    goal: Goal,
    escape: Option<Controls>,
}

impl Pilot {
    pub fn controls(&mut self, world: &World) -> Controls {
        let Some(ship) = world.ship() else { return Controls::default() };
        if self.frames.is_multiple_of(FRAMES_PER_LOOK) {
            self.blips.clear();
            self.blips.extend(world.surroundings().map(|(sort, it)| Blip::new(&ship, sort, it)));
            self.escape = dodge::evade(&ship, &self.blips);
            self.goal = Goal::choose(&ship, &self.blips);
        }
        self.frames += 1;
        let Controls(flight) = self.escape.unwrap_or_else(|| self.goal.controls(&ship));
        Controls(flight | Controls::FIRE)
    }
}
