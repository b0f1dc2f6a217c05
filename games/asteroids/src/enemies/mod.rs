//! The raiders and the boss: how they arrive and how they die.

mod tactics;

use crate::{Body, Vector, World, events::Happening, powers::Power};

/// An enemy holds its fire for this long, so that it is seen before it is felt.
const ARRIVAL_FRAMES: u32 = 50;
const ARRIVAL_SPEED: i16 = 50;
const RAIDERS_PER_DROP: u32 = 3;

/// `view/scene.ts` lists these in the same order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Chases the ship to ram it.
    #[default]
    Seeker,
    /// Zigzags, and shoots at the ship.
    Gunner,
    /// Drifts, and sends out rings of bolts.
    Pulsar,
    Boss,
}

struct Traits {
    radius: u8,
    points: u32,
}

impl Kind {
    fn traits(self) -> Traits {
        match self {
            Self::Seeker => Traits { radius: 4, points: 100 },
            Self::Gunner => Traits { radius: 6, points: 200 },
            Self::Pulsar => Traits { radius: 7, points: 300 },
            Self::Boss => Traits { radius: 19, points: 2500 },
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Hash)]
pub struct Enemy {
    pub kind: Kind,
    pub health: u32,
    pub acts_at: u32,
    /// How many times it has acted.
    turns: u32,
}

impl World {
    pub(crate) fn add_enemy(&mut self, kind: Kind, place: Vector) {
        let radius = kind.traits().radius;
        let body = Body { place, velocity: self.random.angle().times(ARRIVAL_SPEED), radius };
        let (health, acts_at) = (self.full_health(kind), self.frame + ARRIVAL_FRAMES);
        self.enemies.add(body, Enemy { kind, health, acts_at, turns: 0 });
        self.events.note(Happening::Arrived, place, radius.into());
    }

    /// Each boss has half of the first one's health more than the last.
    pub(crate) fn full_health(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Seeker => 1,
            Kind::Gunner => 2,
            Kind::Pulsar => 4,
            Kind::Boss => self.rules.boss_health * (2 + self.tally.bosses) / 2,
        }
    }

    pub(crate) fn boss(&self) -> Option<Enemy> {
        self.enemies.iter().map(|(_, enemy)| enemy).find(|enemy| enemy.kind == Kind::Boss)
    }

    #[cold]
    pub(crate) fn damage_enemy(&mut self, lane: usize, damage: u32) {
        let enemy = &mut self.enemies[lane];
        enemy.health = enemy.health.saturating_sub(damage);
        if enemy.health == 0 {
            self.destroy_enemy(lane);
        } else {
            let kind = enemy.kind as u32;
            self.events.note(Happening::EnemyHit, self.enemies.place(lane), kind);
        }
    }

    fn destroy_enemy(&mut self, lane: usize) {
        let (Body { place, .. }, Enemy { kind, .. }) = self.enemies.remove(lane);
        self.score_kill(kind.traits().points, place);
        if kind == Kind::Boss {
            self.events.note(Happening::BossDied, place, 0);
            self.tally.bosses += 1;
            self.bolts.clear();
            self.drop_power(Power::Life, place);
        } else {
            self.events.note(Happening::EnemyDied, place, kind as u32);
            self.tally.raiders += 1;
            if self.random.below(RAIDERS_PER_DROP) == 0 {
                self.drop_any_power(place);
            }
        }
    }
}
