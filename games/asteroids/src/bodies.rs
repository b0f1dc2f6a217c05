//! Moving circles, stored so that one instruction handles sixteen of them.

use core::ops::{Index, IndexMut};

use crate::{axis::Axis, geometry::Vector};

/// A moving circle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Body {
    /// Its centre.
    pub place: Vector,
    /// In units a frame.
    pub velocity: Vector,
    /// In [cells](crate::CELL).
    pub radius: u8,
}

/// Up to `N` bodies, each with details of type `T`, which indexing gives.
///
/// The hot loops run over all `N` lanes, used or not: with a fixed length and no branch, they
/// compile to straight SIMD code. The first `len` lanes are in use; the rest have radius 0.
#[derive(Debug, Clone, Hash)]
#[repr(C, align(16))]
pub struct Bodies<T, const N: usize> {
    x: Axis<N>,
    y: Axis<N>,
    radius: [u8; N],
    details: [T; N],
    len: usize,
}

/// How far apart two circles are, and the distance within which they touch.
struct Gap {
    columns: u8,
    rows: u8,
    reach: u8,
}

impl<T: Copy + Default, const N: usize> Bodies<T, N> {
    pub fn new() -> Self {
        Self { x: Axis::STILL, y: Axis::STILL, radius: [0; N], details: [T::default(); N], len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn place(&self, lane: usize) -> Vector {
        Vector::new(self.x.place(lane), self.y.place(lane))
    }

    pub fn body(&self, lane: usize) -> Body {
        let velocity = Vector::new(self.x.velocity(lane), self.y.velocity(lane));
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
    #[inline(always)]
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
        self.x.set_velocity(lane, velocity.x);
        self.y.set_velocity(lane, velocity.y);
    }

    /// Moves every body by its velocity.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.x.advance();
        self.y.advance();
    }

    /// A body that overlaps a circle. There is seldom one, so the bounding squares of all lanes are
    /// tested at once before any circle is.
    #[inline(always)]
    pub fn touching(&self, centre: Vector, radius: u8) -> Option<usize> {
        let mut any_near = false;
        for lane in 0..N {
            let Gap { columns, rows, reach } = self.gap(lane, centre, radius);
            any_near |= columns.max(rows) < reach;
        }
        if any_near { self.search(centre, radius) } else { None }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, centre: Vector, radius: u8) -> Option<usize> {
        let squared = |cells| u16::from(cells) * u16::from(cells);
        let mut last_counted_from_one = 0;
        for lane in 0..N {
            let Gap { columns, rows, reach } = self.gap(lane, centre, radius);
            let touches = squared(columns) + squared(rows) < squared(reach);
            last_counted_from_one = last_counted_from_one.max(u8::from(touches) * (lane as u8 + 1));
        }
        usize::from(last_counted_from_one).checked_sub(1)
    }

    #[inline(always)]
    fn gap(&self, lane: usize, centre: Vector, radius: u8) -> Gap {
        Gap {
            columns: self.x.cells_from(lane, centre.x),
            rows: self.y.cells_from(lane, centre.y),
            reach: if self.radius[lane] == 0 { 0 } else { self.radius[lane] + radius },
        }
    }

    fn set(&mut self, lane: usize, body: Body, details: T) {
        self.x.set_place(lane, body.place.x);
        self.y.set_place(lane, body.place.y);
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
    use crate::CELL;

    fn at(x: i16, y: i16) -> Body {
        Body { place: Vector::new(x, y), velocity: Vector::ZERO, radius: 4 }
    }

    #[test]
    fn bodies_are_round_and_touch_across_an_edge() {
        let mut bodies = Bodies::<(), 8>::new();
        bodies.add(at(i16::MAX, 0), ());
        let near =
            |x, y| bodies.touching(Vector::new(i16::MAX.wrapping_add(x * CELL), y * CELL), 2);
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
