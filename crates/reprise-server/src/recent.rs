//! What another server may change, and is wanted too often to be read each time.

use crate::config::Millis;

/// So long after a change, every server has it.
const LIFETIME: Millis = 1_000;

#[derive(Clone)]
pub(crate) struct Recent<T> {
    pub value: T,
    pub read_at: Millis,
}

impl<T> Recent<T> {
    /// A clock that was set back does not make it last longer.
    pub fn at(self, now: Millis) -> Option<T> {
        ((now - self.read_at).abs() < LIFETIME).then_some(self.value)
    }
}
