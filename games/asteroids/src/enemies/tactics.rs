//! What each kind of enemy does on its turn. Between turns it only drifts, which costs nothing.

use super::Kind;
use crate::{Angle, Body, Vector, World, events::Happening};

const SEEKER_SPEED: u32 = 170;
const GUNNER_SPEED: u32 = 110;
const BOSS_SPEED: u32 = 36;
const AIMED_BOLT_SPEED: u32 = 230;
const RING_BOLT_SPEED: u32 = 130;
const PULSAR_BOLTS: i32 = 8;
/// The boss's pattern repeats after this many turns.
const BOSS_CYCLE: u32 = 20;

impl World {
    #[cold]
    pub(crate) fn take_turn(&mut self, lane: usize) {
        let wait = match self.enemies[lane].kind {
            Kind::Seeker => self.chase(lane),
            Kind::Gunner => self.snipe(lane),
            Kind::Pulsar => self.pulse(lane),
            Kind::Boss => self.besiege(lane),
        };
        let enemy = &mut self.enemies[lane];
        enemy.acts_at = self.frame + wait;
        enemy.turns += 1;
    }

    /// It corrects only part of its course each turn, so a sidestep makes it overshoot.
    fn chase(&mut self, lane: usize) -> u32 {
        let Body { place, velocity, .. } = self.enemies.body(lane);
        let wanted = self.towards_ship(place, SEEKER_SPEED);
        self.enemies.steer(lane, velocity + (wanted - velocity).divided_by(4));
        8
    }

    /// It aims at where the ship is, so a ship that keeps moving is missed.
    fn snipe(&mut self, lane: usize) -> u32 {
        let place = self.enemies.place(lane);
        self.launch_bolt(place, self.towards_ship(place, AIMED_BOLT_SPEED));
        self.events.note(Happening::EnemyFired, place, Kind::Gunner as u32);
        self.enemies.steer(lane, self.random.angle().times(self.wave.quicken(GUNNER_SPEED)));
        100
    }

    fn pulse(&mut self, lane: usize) -> u32 {
        let first = self.random.angle();
        self.launch_ring(lane, first, PULSAR_BOLTS);
        170
    }

    /// A spiral, a fan aimed at the ship, a seeker, and a lull in which to hit back. At half health
    /// the spiral gains an arm.
    fn besiege(&mut self, lane: usize) -> u32 {
        let (place, boss) = (self.enemies.place(lane), self.enemies[lane]);
        let enraged = boss.health * 2 <= self.full_health(Kind::Boss);
        match boss.turns % BOSS_CYCLE {
            0 => self.enemies.steer(lane, self.towards_ship(place, BOSS_SPEED)),
            1..=8 => self.launch_ring(lane, Angle((boss.turns * 13) as u8), 2 + i32::from(enraged)),
            12 => self.launch_fan(place),
            15 => self.add_enemy(Kind::Seeker, place),
            _ => {}
        }
        16
    }

    fn launch_ring(&mut self, lane: usize, first: Angle, bolts: i32) {
        let (place, speed) = (self.enemies.place(lane), self.wave.quicken(RING_BOLT_SPEED));
        for bolt in 0..bolts {
            self.launch_bolt(place, first.turned(bolt * 256 / bolts).times(speed));
        }
        self.events.note(Happening::EnemyFired, place, self.enemies[lane].kind as u32);
    }

    fn launch_fan(&mut self, place: Vector) {
        let ahead = self.towards_ship(place, AIMED_BOLT_SPEED);
        let aside = Vector::new(-ahead.y, ahead.x).divided_by(3);
        for velocity in [ahead - aside, ahead, ahead + aside] {
            self.launch_bolt(place, velocity);
        }
        self.events.note(Happening::EnemyFired, place, Kind::Gunner as u32);
    }

    fn towards_ship(&self, from: Vector, speed: u32) -> Vector {
        (self.ship.place - from).with_length(self.wave.quicken(speed))
    }
}
