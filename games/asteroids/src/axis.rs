//! One coordinate of many bodies.

/// Each 16-bit number is kept as two bytes in separate arrays. The high byte of a place is its
/// cell, which is all that a collision test reads, so one vector holds sixteen bodies' worth.
#[derive(Debug, Clone, Hash)]
#[repr(C)]
pub struct Axis<const N: usize> {
    place: Split<N>,
    velocity: Split<N>,
}

impl<const N: usize> Axis<N> {
    pub const STILL: Self = Self { place: Split::ZERO, velocity: Split::ZERO };

    pub fn place(&self, lane: usize) -> i16 {
        self.place.get(lane)
    }

    pub fn velocity(&self, lane: usize) -> i16 {
        self.velocity.get(lane)
    }

    pub fn set_place(&mut self, lane: usize, place: i16) {
        self.place.set(lane, place);
    }

    pub fn set_velocity(&mut self, lane: usize, velocity: i16) {
        self.velocity.set(lane, velocity);
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        let Self { place, velocity } = self;
        for lane in 0..N {
            let (low, carry) = place.low[lane].overflowing_add(velocity.low[lane]);
            place.low[lane] = low;
            place.high[lane] =
                place.high[lane].wrapping_add(velocity.high[lane]).wrapping_add(carry.into());
        }
    }

    /// How many cells lie between a lane's place and another, the shorter way round.
    #[inline(always)]
    pub fn cells_from(&self, lane: usize, other: i16) -> u8 {
        let [_, cell] = other.to_le_bytes();
        self.place.high[lane].wrapping_sub(cell).cast_signed().unsigned_abs()
    }
}

#[derive(Debug, Clone, Hash)]
#[repr(C)]
struct Split<const N: usize> {
    low: [u8; N],
    high: [u8; N],
}

impl<const N: usize> Split<N> {
    const ZERO: Self = Self { low: [0; N], high: [0; N] };

    fn get(&self, lane: usize) -> i16 {
        i16::from_le_bytes([self.low[lane], self.high[lane]])
    }

    fn set(&mut self, lane: usize, value: i16) {
        [self.low[lane], self.high[lane]] = value.to_le_bytes();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advancing_is_a_wrapping_addition() {
        let edges = [i16::MIN, -257, -256, -1, 0, 1, 255, 256, i16::MAX];
        for (place, velocity) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
            let mut axis = Axis::<1>::STILL;
            axis.set_place(0, place);
            axis.set_velocity(0, velocity);
            axis.advance();
            assert_eq!(axis.place(0), place.wrapping_add(velocity), "{place} + {velocity}");
        }
    }
}
