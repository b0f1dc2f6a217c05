//! The bundled game: splitting rocks, raiders and a mothership, on a square field that wraps.
//!
//! All arithmetic is on integers, and nothing is allocated. `docs/asteroids.md` has the rules of
//! play, and says why the state is laid out as it is.

#![no_std]

mod axis;
mod bodies;
mod checksum;
mod collisions;
mod draw;
mod enemies;
mod events;
mod geometry;
mod player;
mod powers;
mod random;
mod rocks;
mod rules;
mod ship;
#[cfg(test)]
mod tests;
mod waves;
mod weapons;
mod world;

pub use bodies::Body;
pub use geometry::{Angle, CELL, Vector};
pub use ship::{Controls, Ship};
pub use weapons::{SHOT_FRAMES, SHOT_SPEED};
pub use world::{STATS, Sort, World};

reprise_game::export!(World);
reprise_game::trap_on_panic!();
