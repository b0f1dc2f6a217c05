//! The sandbox and the manifest, through the public interface.

#![allow(clippy::unwrap_used)]

mod hostile;
mod limits;
mod manifest;
mod mutations;
mod periods;
mod play;
mod publishing;
mod util;
mod vectors;
