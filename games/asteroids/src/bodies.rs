//! Moving circles, stored so that one instruction handles eight of them.

use core::ops::{Index, IndexMut};

use crate::geometry::{CELL, Vector};

/// A moving circle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Body {
    /// Its centre.
    pub place: Vector,
    /// In units a frame.
    pub velocity: Vector,
    /// In [cells](CELL).
    pub radius: u16,
}

/// Up to `N` bodies, each with details of type `T`, which indexing gives.
///
/// The hot loops run over all `N` lanes, used or not: with a fixed length and no branch, they
/// compile to straight SIMD code. The first `len` lanes are in use; the rest have radius 0.
#[derive(Debug, Clone, Hash)]
#[repr(C, align(16))]
pub struct Bodies<T, const N: usize> {
    x: [i16; N],
    y: [i16; N],
    velocity_x: [i16; N],
    velocity_y: [i16; N],
    radius: [u16; N],
    details: [T; N],
    len: usize,
}

impl<T: Copy + Default, const N: usize> Bodies<T, N> {
    pub fn new() -> Self {
        Self {
            x: [0; N],
            y: [0; N],
            velocity_x: [0; N],
            velocity_y: [0; N],
            radius: [0; N],
            details: [T::default(); N],
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn place(&self, lane: usize) -> Vector {
        Vector::new(self.x[lane], self.y[lane])
    }

    pub fn body(&self, lane: usize) -> Body {
        let velocity = Vector::new(self.velocity_x[lane], self.velocity_y[lane]);
        Body { place: self.place(lane), velocity, radius: self.radius[lane] }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Body, T)> {
        (0..self.len).map(|lane| (self.body(lane), self.details[lane]))
    }

    /// Adds a body, unless every lane is taken.
    pub fn add(&mut self, body: Body, details: T) {
        if self.len < N {
            self.set(self.len, body, details);
            self.len += 1;
        }
    }

    /// Takes a body out. The last one moves into its lane, so a loop that removes runs backwards.
    pub fn remove(&mut self, lane: usize) -> (Body, T) {
        let removed = (self.body(lane), self.details[lane]);
        self.len -= 1;
        self.set(lane, self.body(self.len), self.details[self.len]);
        self.radius[self.len] = 0;
        removed
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        for lane in (0..self.len).rev() {
            if !keep(&self.details[lane]) {
                self.remove(lane);
            }
        }
    }

    pub fn clear(&mut self) {
        self.radius = [0; N];
        self.len = 0;
    }

    pub fn steer(&mut self, lane: usize, velocity: Vector) {
        self.velocity_x[lane] = velocity.x;
        self.velocity_y[lane] = velocity.y;
    }

    /// Moves every body by its velocity.
    #[inline(always)]
    pub fn advance(&mut self) {
        for lane in 0..N {
            self.x[lane] = self.x[lane].wrapping_add(self.velocity_x[lane]);
            self.y[lane] = self.y[lane].wrapping_add(self.velocity_y[lane]);
        }
    }

    /// The first body that overlaps a circle. There is seldom one, so all lanes are tested at once
    /// before any is searched for.
    #[inline(always)]
    pub fn touching(&self, centre: Vector, radius: u16) -> Option<usize> {
        let mut any = 0;
        for lane in 0..N {
            any |= self.overlap(lane, centre, radius);
        }
        if any == 0 { None } else { self.search(centre, radius) }
    }

    #[cold]
    fn search(&self, centre: Vector, radius: u16) -> Option<usize> {
        (0..self.len.min(N)).find(|&lane| self.overlap(lane, centre, radius) != 0)
    }

    /// Zero unless the lane is in use and its body overlaps the circle.
    #[inline(always)]
    fn overlap(&self, lane: usize, centre: Vector, radius: u16) -> u16 {
        let squared_cells = |to: i16, from: i16| {
            let cells = to.wrapping_sub(from.wrapping_sub(CELL / 2)) >> CELL.ilog2();
            (cells * cells) as u16
        };
        let apart = squared_cells(self.x[lane], centre.x) + squared_cells(self.y[lane], centre.y);
        let reach = if self.radius[lane] == 0 { 0 } else { self.radius[lane] + radius };
        (reach * reach).saturating_sub(apart)
    }

    fn set(&mut self, lane: usize, body: Body, details: T) {
        self.x[lane] = body.place.x;
        self.y[lane] = body.place.y;
        self.steer(lane, body.velocity);
        self.radius[lane] = body.radius;
        self.details[lane] = details;
    }
}

impl<T, const N: usize> Index<usize> for Bodies<T, N> {
    type Output = T;

    fn index(&self, lane: usize) -> &T {
        &self.details[lane]
    }
}

impl<T, const N: usize> IndexMut<usize> for Bodies<T, N> {
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.details[lane]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: i16, y: i16) -> Body {
        Body { place: Vector::new(x, y), velocity: Vector::ZERO, radius: 4 }
    }

    #[test]
    fn bodies_are_round_and_touch_across_an_edge() {
        let mut bodies = Bodies::<(), 8>::new();
        bodies.add(at(i16::MAX, 0), ());
        let near = |x, y| bodies.touching(Vector::new(i16::MIN + x * CELL, y * CELL), 2);
        assert_eq!([near(5, 0), near(0, -5), near(4, 4)], [Some(0); 3]);
        assert_eq!([near(6, 0), near(0, -6), near(5, 5)], [None; 3]);
    }

    #[test]
    fn a_removed_body_touches_nothing_and_the_others_keep_their_details() {
        let mut bodies = Bodies::<u8, 8>::new();
        bodies.add(at(0, 0), 1);
        bodies.add(at(9000, 0), 2);
        assert_eq!(bodies.remove(0), (at(0, 0), 1));
        assert_eq!(bodies.touching(Vector::ZERO, 9), None);
        assert!(bodies.iter().eq([(at(9000, 0), 2)]));
    }

    #[test]
    fn a_body_past_the_last_lane_is_left_out() {
        let mut bodies = Bodies::<u8, 8>::new();
        (0..9).for_each(|details| bodies.add(at(0, 0), details));
        assert!(bodies.iter().map(|(_, details)| details).eq(0..8));
    }
}
