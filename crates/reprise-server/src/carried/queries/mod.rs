//! What the server keeps as a courier peer. All but its key packages belongs to a bound device, and
//! goes when that is unbound.

pub(super) mod queue;
pub(super) mod records;
pub(super) mod replies;
pub(super) mod usage;
