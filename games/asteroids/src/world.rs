//! The whole state of a run, and the order of a frame.

use reprise_game::{Game, Scene, Step};

use crate::{
    Body, Controls, Ship, bodies::Bodies, checksum, enemies::Enemy, events::Events, player::Player,
    powers::Pickup, random::Random, rocks::Rock, rules::Rules, waves::Wave, weapons::Projectile,
};

/// The names of the stats, in index order.
pub const STATS: [&str; 6] = ["score", "wave", "rocks", "enemies", "bosses", "checksum"];

/// What nobody can time to the frame is done only this often.
pub const CHORE_FRAMES: u32 = 16;

/// A run of the game.
#[derive(Debug, Clone, Hash)]
pub struct World {
    pub(crate) rules: Rules,
    pub(crate) random: Random,
    pub(crate) frame: u32,
    pub(crate) wave: Wave,
    pub(crate) player: Player,
    pub(crate) tally: Tally,
    pub(crate) ship: Ship,
    pub(crate) rocks: Bodies<Rock, 64>,
    pub(crate) enemies: Bodies<Enemy, 16>,
    pub(crate) shots: Bodies<Projectile, 32>,
    pub(crate) bolts: Bodies<Projectile, 48>,
    pub(crate) pickups: Bodies<Pickup, 16>,
    pub(crate) events: Events,
}

/// What has been destroyed.
#[derive(Debug, Clone, Default, Hash)]
pub struct Tally {
    pub rocks: u32,
    pub raiders: u32,
    pub bosses: u32,
}

/// What a body is, as a player sees at a glance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// Deadly, and can be shot.
    Rock,
    /// Deadly, can be shot, and fights back.
    Enemy,
    /// Deadly, and can only be dodged.
    Bolt,
    /// A power-up.
    Pickup,
}

impl Game for World {
    fn new(seed: u64, rules: &[i64]) -> Self {
        let rules = Rules::new(rules);
        let mut world = Self {
            random: Random::new(seed),
            frame: 0,
            wave: Wave::BEFORE_THE_FIRST,
            player: Player::new(&rules),
            tally: Tally::default(),
            ship: Ship::AT_START,
            rocks: Bodies::new(),
            enemies: Bodies::new(),
            shots: Bodies::new(),
            bolts: Bodies::new(),
            pickups: Bodies::new(),
            events: Events::default(),
            rules,
        };
        world.begin_wave();
        // The field is on show before the first frame, and should not be empty.
        (0..world.wave.rocks_to_come).for_each(|_| world.send_rock());
        world
    }

    #[inline]
    fn step(&mut self, input: u64) -> Step {
        self.frame += 1;
        self.events.clear();

        self.rocks.advance();
        self.enemies.advance();
        self.shots.advance();
        self.bolts.advance();
        self.pickups.advance();

        self.resolve_shots();
        self.resolve_enemies();
        if self.frame.is_multiple_of(CHORE_FRAMES) {
            self.do_chores();
        }
        match self.player.respawn_at {
            None => self.pilot(Controls(input as u8)),
            Some(due) if self.frame >= due => return self.respawn(),
            Some(_) => {}
        }
        Step::Running
    }

    fn stat(&self, index: u32) -> i64 {
        match index {
            0 => self.player.score,
            1 => self.wave.number.into(),
            2 => self.tally.rocks.into(),
            3 => self.tally.raiders.into(),
            4 => self.tally.bosses.into(),
            5 => checksum::of(self),
            _ => 0,
        }
    }

    fn draw(&self, scene: &mut Scene) {
        self.describe(scene);
    }
}

impl World {
    /// The ship, unless it is a wreck.
    pub fn ship(&self) -> Option<Ship> {
        self.player.respawn_at.is_none().then_some(self.ship)
    }

    /// Everything on the field but the ship and its shots.
    pub fn surroundings(&self) -> impl Iterator<Item = (Sort, Body)> {
        (self.rocks.iter().map(|(body, _)| (Sort::Rock, body)))
            .chain(self.enemies.iter().map(|(body, _)| (Sort::Enemy, body)))
            .chain(self.bolts.iter().map(|(body, _)| (Sort::Bolt, body)))
            .chain(self.pickups.iter().map(|(body, _)| (Sort::Pickup, body)))
    }

    /// How many things are being moved and tested for collisions.
    pub fn live_objects(&self) -> usize {
        let hazards = self.rocks.len() + self.enemies.len() + self.bolts.len();
        hazards + self.shots.len() + self.pickups.len() + usize::from(self.ship().is_some())
    }

    #[inline(always)]
    fn pilot(&mut self, controls: Controls) {
        self.ship.fly(controls);
        if controls.has(Controls::FIRE) && self.frame >= self.player.loaded_at {
            self.fire();
        }
        self.resolve_ship();
    }

    #[cold]
    fn do_chores(&mut self) {
        let frame = self.frame;
        self.bolts.retain(|bolt| frame < bolt.gone_at);
        self.pickups.retain(|pickup| frame < pickup.gone_at);
        self.direct_wave();
    }
}
