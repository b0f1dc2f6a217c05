//! How the ship answers its controls.

use crate::geometry::{Angle, Vector};

/// One frame's input: any of the flags, or-ed together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Controls(pub u8);

impl Controls {
    /// Turns anticlockwise.
    pub const LEFT: u8 = 1;
    /// Turns clockwise.
    pub const RIGHT: u8 = 2;
    /// Accelerates along the heading.
    pub const THRUST: u8 = 4;
    /// Shoots whenever the gun is ready.
    pub const FIRE: u8 = 8;

    pub(crate) fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

/// Velocity is kept this many times finer than a unit, so that drag brings the ship to rest.
const FINE: i16 = 32;
const THRUST: i16 = 14 * FINE;
/// Each frame takes away one part in this many of the velocity, which also caps it.
const DRAG: i16 = 32;
/// A turn starts slowly, so that a tap aims finely, and gains a step every so many frames.
const FRAMES_PER_TURN_STEP: i32 = 3;
const FASTEST_TURN: i32 = 4;

/// The player's ship.
#[derive(Debug, Clone, Copy, Hash)]
pub struct Ship {
    /// Its centre.
    pub place: Vector,
    /// Where its nose points.
    pub heading: Angle,
    fine_velocity: Vector,
    /// For how many frames it has been turning one way; negative for left.
    turning: i32,
}

impl Ship {
    /// In cells. It is smaller than the ship looks, so a near miss goes the player's way.
    pub const RADIUS: u8 = 3;

    pub(crate) const AT_START: Self =
        Self { place: Vector::ZERO, heading: Angle::UP, fine_velocity: Vector::ZERO, turning: 0 };

    /// In units a frame.
    pub fn velocity(&self) -> Vector {
        self.fine_velocity.divided_by(FINE)
    }

    /// Turns, accelerates and moves for one frame.
    #[inline]
    pub fn fly(&mut self, controls: Controls) {
        let held = |flag| i32::from(controls.has(flag));
        let way = held(Controls::RIGHT) - held(Controls::LEFT);
        let frames = (self.turning * way).clamp(0, (FASTEST_TURN - 1) * FRAMES_PER_TURN_STEP);
        self.heading = self.heading.turned(way * (1 + frames / FRAMES_PER_TURN_STEP));
        self.turning = way * (frames + 1);

        if controls.has(Controls::THRUST) {
            self.fine_velocity = self.fine_velocity + self.heading.times(THRUST);
        }
        self.fine_velocity = self.fine_velocity - self.fine_velocity.divided_by(DRAG);
        self.place = self.place + self.velocity();
    }
}
