//! Rocks, and how they split.

use crate::{Body, Vector, World, events::Happening};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Size {
    #[default]
    Small,
    Medium,
    Large,
}

struct Traits {
    radius: u8,
    speed: u32,
    points: u32,
    pieces: &'static [Size],
}

impl Size {
    fn traits(self) -> Traits {
        match self {
            Self::Small => Traits { radius: 5, speed: 64, points: 50, pieces: &[] },
            Self::Medium => Traits { radius: 9, speed: 48, points: 30, pieces: &[Self::Small; 3] },
            Self::Large => Traits { radius: 15, speed: 36, points: 20, pieces: &[Self::Medium; 2] },
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Hash)]
pub struct Rock {
    pub size: Size,
    /// Picks the outline and the spin that the view gives it.
    pub look: u8,
    pub born_at: u32,
}

impl World {
    pub(crate) fn add_rock(&mut self, size: Size, place: Vector) {
        let Traits { radius, speed, .. } = size.traits();
        let speed = self.wave.quicken(speed + self.random.below(speed));
        let body = Body { place, velocity: self.random.angle().times(speed), radius };
        let rock = Rock { size, look: self.random.below(256) as u8, born_at: self.frame };
        self.rocks.add(body, rock);
    }

    #[cold]
    pub(crate) fn break_rock(&mut self, lane: usize) {
        let (Body { place, radius, .. }, rock) = self.rocks.remove(lane);
        let Traits { points, pieces, .. } = rock.size.traits();
        self.events.note(Happening::RockBroke, place, radius.into());
        self.tally.rocks += 1;
        self.score_kill(points, place);
        for &piece in pieces {
            self.add_rock(piece, place);
        }
        if self.random.below(self.rules.rocks_per_drop) == 0 {
            self.drop_any_power(place);
        }
    }
}
