//! Who touches whom. Each test is one circle against every lane of a group.

use crate::{Body, Ship, World};

impl World {
    /// Ends the shots that are spent or have hit a rock.
    #[inline(always)]
    pub(crate) fn resolve_shots(&mut self) {
        for shot in (0..self.shots.len()).rev() {
            if let Some(rock) = self.rocks.touching(self.shots.place(shot), 0) {
                self.shots.remove(shot);
                self.break_rock(rock);
            } else if self.frame >= self.shots[shot].gone_at {
                self.shots.remove(shot);
            }
        }
    }

    /// Each enemy takes a shot that has reached it, or else its turn if that is due.
    #[inline(always)]
    pub(crate) fn resolve_enemies(&mut self) {
        for enemy in (0..self.enemies.len()).rev() {
            let Body { place, radius, .. } = self.enemies.body(enemy);
            if let Some(shot) = self.shots.touching(place, radius) {
                self.shots.remove(shot);
                self.damage_enemy(enemy, 1);
            } else if self.frame >= self.enemies[enemy].acts_at {
                self.take_turn(enemy);
            }
        }
    }

    /// The ship collects what it touches, and takes at most one hit, which it deals back.
    #[inline(always)]
    pub(crate) fn resolve_ship(&mut self) {
        let place = self.ship.place;
        if let Some(pickup) = self.pickups.touching(place, Ship::RADIUS) {
            self.collect(pickup);
        }
        if self.frame < self.player.safe_until {
            return;
        }
        if let Some(rock) = self.rocks.touching(place, Ship::RADIUS) {
            self.break_rock(rock);
        } else if let Some(enemy) = self.enemies.touching(place, Ship::RADIUS) {
            self.damage_enemy(enemy, 1);
        } else if let Some(bolt) = self.bolts.touching(place, Ship::RADIUS) {
            self.bolts.remove(bolt);
        } else {
            return;
        }
        self.hurt_ship();
    }
}
