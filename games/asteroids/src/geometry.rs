//! The field is 65,536 units square, so wrapping round its edges is 16-bit overflow.

use core::ops::{Add, Sub};

/// The unit of radii and of collisions. The field is 256 cells across, so a byte names one.
pub const CELL: i16 = 256;

/// A place, an offset or a velocity. The origin is the field's centre, and `y` grows downwards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Vector {
    /// Rightwards.
    pub x: i16,
    /// Downwards.
    pub y: i16,
}

impl Vector {
    pub(crate) const ZERO: Self = Self::new(0, 0);

    pub(crate) const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    /// The same direction with about this length: an octagon stands in for the circle, which
    /// spares a square root.
    pub(crate) fn with_length(self, length: i16) -> Self {
        let (x, y) = (i32::from(self.x), i32::from(self.y));
        let own = (x.abs().max(y.abs()) + x.abs().min(y.abs()) * 3 / 8).max(1);
        let scale = |part: i32| (part * i32::from(length) / own) as i16;
        Self::new(scale(x), scale(y))
    }

    pub(crate) fn divided_by(self, divisor: i16) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x.wrapping_add(other.x), self.y.wrapping_add(other.y))
    }
}

/// Between two places, this is the shortest way, which may cross an edge.
impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x.wrapping_sub(other.x), self.y.wrapping_sub(other.y))
    }
}

/// A direction in 256ths of a turn, clockwise from the right.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Angle(pub(crate) u8);

impl Angle {
    pub(crate) const UP: Self = Self(192);

    pub(crate) fn turned(self, steps: i32) -> Self {
        Self(self.0.wrapping_add(steps as u8))
    }

    /// A vector of this length that points this way.
    pub fn times(self, length: i16) -> Vector {
        let sine = |Self(angle)| {
            (i32::from(SINES[usize::from(angle)]) * i32::from(length) / SINE_SCALE) as i16
        };
        Vector::new(sine(self.turned(64)), sine(self))
    }
}

const SINE_SCALE: i32 = 1 << 14;

/// Bhaskara's approximation, which is within 0.2 % and needs no floats.
static SINES: [i16; 256] = {
    let mut sines = [0; 256];
    let mut angle = 0;
    while angle < 128 {
        let arch = (angle * (128 - angle)) as i32;
        sines[angle] = (SINE_SCALE * 4 * arch / (5 * 64 * 64 - arch)) as i16;
        sines[angle + 128] = -sines[angle];
        angle += 1;
    }
    sines
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_angle_gives_the_length_asked_for() {
        assert_eq!(Angle::UP.times(1000), Vector::new(0, -1000));
        for angle in 0..=255 {
            let Vector { x, y } = Angle(angle).times(1000);
            let length = (i32::from(x).pow(2) + i32::from(y).pow(2)).isqrt();
            assert!((995..=1003).contains(&length), "angle {angle} gives {length}");
        }
    }

    #[test]
    fn resizing_takes_the_shortest_and_the_longest_vector() {
        assert_eq!(Vector::ZERO.with_length(100), Vector::ZERO);
        assert_eq!(Vector::new(i16::MIN, i16::MIN).with_length(100), Vector::new(-72, -72));
    }
}
