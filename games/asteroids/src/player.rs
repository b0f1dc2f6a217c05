//! Lives, protection and score.

use reprise_game::Step;

use crate::{
    Ship, Vector, World,
    events::Happening,
    rules::{MAX_LIVES, Rules},
};

/// Long enough to watch the wreck, which is also why the last life does not end the run at once.
pub const WRECK_FRAMES: u32 = 80;
/// After a shield breaks: time to get clear of whatever broke it.
const GRACE_FRAMES: u32 = 60;
pub const KILLS_PER_MULTIPLIER: u32 = 25;
const MAX_MULTIPLIER: u32 = 5;

/// The fields that end in `_at` or `_until` are frame numbers, which need no counting down.
#[derive(Debug, Clone, Default, Hash)]
pub struct Player {
    pub lives: u32,
    pub score: i64,
    next_life_score: i64,
    /// Kills since the last lost ship.
    pub streak: u32,
    pub shielded: bool,
    pub respawn_at: Option<u32>,
    pub safe_until: u32,
    pub spread_until: u32,
    pub rapid_until: u32,
    pub loaded_at: u32,
}

impl Player {
    pub fn new(rules: &Rules) -> Self {
        Self {
            lives: rules.lives,
            next_life_score: rules.points_per_life.into(),
            safe_until: rules.safe_frames,
            ..Self::default()
        }
    }

    pub fn multiplier(&self) -> u32 {
        (1 + self.streak / KILLS_PER_MULTIPLIER).min(MAX_MULTIPLIER)
    }
}

impl World {
    pub(crate) fn score_kill(&mut self, points: u32, place: Vector) {
        self.score(points * self.player.multiplier(), place);
        self.player.streak += 1;
    }

    pub(crate) fn score(&mut self, points: u32, place: Vector) {
        self.events.note(Happening::Scored, place, points);
        self.player.score += i64::from(points);
        if self.player.score >= self.player.next_life_score {
            self.player.next_life_score += i64::from(self.rules.points_per_life);
            self.gain_life();
        }
    }

    /// A shot that lands after the last ship is lost still scores, and cannot bring it back.
    pub(crate) fn gain_life(&mut self) {
        if (1..MAX_LIVES).contains(&self.player.lives) {
            self.player.lives += 1;
            self.events.note(Happening::ExtraLife, self.ship.place, 0);
        }
    }

    #[cold]
    pub(crate) fn hurt_ship(&mut self) {
        let player = &mut self.player;
        if player.shielded {
            player.shielded = false;
            player.safe_until = self.frame + GRACE_FRAMES;
            self.events.note(Happening::ShieldBroke, self.ship.place, 0);
        } else {
            player.lives -= 1;
            player.respawn_at = Some(self.frame + WRECK_FRAMES);
            (player.streak, player.spread_until, player.rapid_until) = (0, 0, 0);
            self.events.note(Happening::ShipDied, self.ship.place, 0);
        }
    }

    #[cold]
    pub(crate) fn respawn(&mut self) -> Step {
        if self.player.lives == 0 {
            return Step::Over;
        }
        self.ship = Ship::AT_START;
        self.player.respawn_at = None;
        self.player.safe_until = self.frame + self.rules.safe_frames;
        self.bolts.clear();
        self.events.note(Happening::Respawned, self.ship.place, 0);
        Step::Running
    }
}
