//! Devices that a player has bound, whose sealed runs count as that player's.

mod queries;
mod routes;

pub(crate) use queries::{advance, find};
pub(crate) use routes::routes;

use crate::players::PlayerId;

/// Names one binding, and is never used again.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DeviceId(pub i64);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Device {
    pub id: DeviceId,
    pub player: PlayerId,
    /// Counts the changes to what the server keeps of their conversation.
    pub version: i64,
}
