//! The sandbox and the manifest, through the public interface.

#![allow(clippy::unwrap_used)]

mod limits;
mod manifest;
mod periods;
mod play;
mod publishing;
mod util;
mod vectors;
