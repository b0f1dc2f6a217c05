//! The field as seen from the ship, where nothing wraps and floats are welcome.

use std::ops::{Add, Mul, Sub};

use asteroids::{Body, CELL, Ship, Sort, Vector};

#[derive(Debug, Clone, Copy, Default)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// Positive if `other` lies clockwise of this.
    pub fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

impl From<Vector> for Point {
    fn from(Vector { x, y }: Vector) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// A body, placed relative to the ship.
#[derive(Debug, Clone, Copy)]
pub struct Blip {
    pub sort: Sort,
    pub offset: Point,
    pub velocity: Point,
    /// The distance at which it touches the ship.
    pub reach: f32,
}

impl Blip {
    pub fn new(ship: &Ship, sort: Sort, body: Body) -> Self {
        Self {
            sort,
            offset: (body.place - ship.place).into(),
            velocity: body.velocity.into(),
            reach: f32::from(body.radius + Ship::RADIUS) * f32::from(CELL),
        }
    }

    /// The least room between it and a ship that holds this velocity for so many frames.
    pub fn clearance(&self, ship_velocity: Point, frames: f32) -> f32 {
        let closing = self.velocity - ship_velocity;
        let nearest = -self.offset.dot(closing) / (closing.dot(closing) + 1.0);
        (self.offset + closing * nearest.clamp(0.0, frames)).length() - self.reach
    }
}

/// The direction of the ship's nose, with length 1.
pub fn nose(ship: &Ship) -> Point {
    Point::from(ship.heading.times(i16::MAX)) * f32::from(i16::MAX).recip()
}
