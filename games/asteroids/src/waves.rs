//! The pace of the game: when rocks, raiders and bosses come, and how fast they are.

use crate::{World, enemies::Kind, events::Happening, rocks::Size};

const FIRST_RAID_FRAME: u32 = 420;
const MORE_ROCKS_PER_WAVE: u32 = 2;
const MOST_ROCKS_PER_WAVE: u32 = 20;
/// A wave's rocks wait while this many are on the field, which leaves lanes for the pieces.
const CROWD: usize = 36;
/// From the second wave on, the last few rocks are carried over instead of hunted down.
const MOST_STRAGGLERS: u32 = 14;
/// Leaves lanes for a boss and its seekers.
const MOST_RAIDERS: u32 = 5;
const POINTS_PER_WAVE: u32 = 250;
/// Everything gains its first speed again over this many waves.
const WAVES_TO_DOUBLE: u32 = 32;
const LAST_FASTER_WAVE: u32 = 128;

#[derive(Debug, Clone, Hash)]
pub struct Wave {
    pub number: u32,
    pub began_at: u32,
    pub rocks_to_come: u32,
    pub raid_at: u32,
    raids: u32,
}

impl Wave {
    pub const BEFORE_THE_FIRST: Self =
        Self { number: 0, began_at: 0, rocks_to_come: 0, raid_at: FIRST_RAID_FRAME, raids: 0 };

    /// What a speed has grown to by this wave.
    pub fn quicken(&self, speed: u32) -> i16 {
        (speed + speed * self.number.min(LAST_FASTER_WAVE) / WAVES_TO_DOUBLE) as i16
    }

    fn stragglers(&self) -> usize {
        (self.number.saturating_sub(1) * 3).min(MOST_STRAGGLERS) as usize
    }
}

impl World {
    pub(crate) fn direct_wave(&mut self) {
        if self.frame >= self.wave.raid_at {
            self.send_raider();
        }
        if self.wave.rocks_to_come > 0 {
            self.send_rock();
        } else if self.rocks.len() <= self.wave.stragglers() && self.boss().is_none() {
            self.score(POINTS_PER_WAVE * self.wave.number, self.ship.place);
            self.begin_wave();
        }
    }

    pub(crate) fn begin_wave(&mut self) {
        let rocks = self.rules.first_wave_rocks + MORE_ROCKS_PER_WAVE * self.wave.number;
        self.wave.rocks_to_come = rocks.min(MOST_ROCKS_PER_WAVE.max(self.rules.first_wave_rocks));
        self.wave.number += 1;
        self.wave.began_at = self.frame;
        let has_boss = self.wave.number.is_multiple_of(self.rules.waves_per_boss);
        self.events.note(Happening::WaveBegan, self.ship.place, has_boss.into());
        if has_boss {
            self.wave.rocks_to_come /= 2;
            // The raiders make way, so the boss always finds a lane.
            self.enemies.clear();
            let place = self.random.far_from(self.ship.place);
            self.add_enemy(Kind::Boss, place);
        }
    }

    pub(crate) fn send_rock(&mut self) {
        if self.rocks.len() < CROWD {
            self.wave.rocks_to_come -= 1;
            let place = self.random.far_from(self.ship.place);
            self.add_rock(Size::Large, place);
        }
    }

    /// Raiders keep coming however long a wave lasts, so nobody can wait one out.
    fn send_raider(&mut self) {
        let Wave { number, raids, .. } = self.wave;
        self.wave.raid_at = self.frame + 240 + self.random.below(120);
        if self.enemies.len() as u32 >= (3 + number / 4).min(MOST_RAIDERS) {
            return;
        }
        let kind = match raids % 4 {
            0 => Kind::Seeker,
            2 if number > 1 => Kind::Pulsar,
            _ => Kind::Gunner,
        };
        self.wave.raids += 1;
        let place = self.random.far_from(self.ship.place);
        self.add_enemy(kind, place);
    }
}
