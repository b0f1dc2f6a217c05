//! Power-ups: what drops, and what collecting it does.

use crate::{Body, Vector, World, events::Happening, rocks::Size};

const PICKUP_FRAMES: u32 = 600;
/// Wider than it looks, so that flying close is enough.
const PICKUP_RADIUS: u8 = 8;
const PICKUP_SPEED: i16 = 24;
const PICKUP_POINTS: u32 = 100;
const NOVA_DAMAGE: u32 = 5;

/// `view/scene.ts` lists these in the same order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Power {
    #[default]
    Shield,
    Spread,
    Rapid,
    Nova,
    Life,
}

#[derive(Debug, Clone, Copy, Default, Hash)]
pub struct Pickup {
    pub power: Power,
    pub gone_at: u32,
}

impl World {
    /// Only a boss leaves a life.
    pub(crate) fn drop_any_power(&mut self, place: Vector) {
        use Power::{Nova, Rapid, Shield, Spread};
        const ODDS: [Power; 7] = [Shield, Shield, Spread, Spread, Rapid, Rapid, Nova];
        let power = ODDS[self.random.below(ODDS.len() as u32) as usize];
        self.drop_power(power, place);
    }

    pub(crate) fn drop_power(&mut self, power: Power, place: Vector) {
        let velocity = self.random.angle().times(PICKUP_SPEED);
        let pickup = Pickup { power, gone_at: self.frame + PICKUP_FRAMES };
        self.pickups.add(Body { place, velocity, radius: PICKUP_RADIUS }, pickup);
    }

    #[cold]
    pub(crate) fn collect(&mut self, lane: usize) {
        let (Body { place, .. }, Pickup { power, .. }) = self.pickups.remove(lane);
        self.events.note(Happening::Collected, place, power as u32);
        self.score(PICKUP_POINTS, place);
        let until = self.frame + self.rules.power_frames;
        match power {
            Power::Shield => self.player.shielded = true,
            Power::Spread => self.player.spread_until = until,
            Power::Rapid => self.player.rapid_until = until,
            Power::Nova => self.detonate_nova(),
            Power::Life => self.gain_life(),
        }
    }

    /// Spares the larger rocks, whose pieces would leave the field more dangerous than before.
    fn detonate_nova(&mut self) {
        self.events.note(Happening::Nova, self.ship.place, 0);
        self.bolts.clear();
        for lane in (0..self.enemies.len()).rev() {
            self.damage_enemy(lane, NOVA_DAMAGE);
        }
        for lane in (0..self.rocks.len()).rev() {
            if self.rocks[lane].size == Size::Small {
                self.break_rock(lane);
            }
        }
    }
}
