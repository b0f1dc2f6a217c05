use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use crate::players::PlayerId;

/// A bounded amount of something, of which no one player can have more than a share.
#[derive(Clone)]
pub(crate) struct Quota(Arc<Mutex<Ledger>>);

struct Ledger {
    total: u64,
    share: u64,
    used: u64,
    used_by: HashMap<PlayerId, u64>,
}

impl Quota {
    pub fn new(total: u64, share: u64) -> Self {
        Self(Arc::new(Mutex::new(Ledger { total, share, used: 0, used_by: HashMap::new() })))
    }

    /// A lease of nothing yet.
    pub fn lease(&self, player: PlayerId) -> Lease {
        Lease { quota: self.clone(), player, amount: 0 }
    }

    pub fn used(&self) -> u64 {
        self.0.lock().used
    }
}

/// Gives its amount back when it is dropped, however that comes about.
pub(crate) struct Lease {
    quota: Quota,
    player: PlayerId,
    amount: u64,
}

impl Lease {
    #[must_use]
    pub fn grow(&mut self, more: u64) -> bool {
        let mut ledger = self.quota.0.lock();
        let by_player = ledger.used_by.get(&self.player).unwrap_or(&0) + more;
        let fits = ledger.used + more <= ledger.total && by_player <= ledger.share;
        if fits && more > 0 {
            ledger.used += more;
            ledger.used_by.insert(self.player, by_player);
            self.amount += more;
        }
        fits
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.amount == 0 {
            return;
        }
        let mut ledger = self.quota.0.lock();
        ledger.used -= self.amount;
        let left = ledger.used_by.remove(&self.player).unwrap_or(0) - self.amount;
        if left > 0 {
            ledger.used_by.insert(self.player, left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_the_share_nor_the_total_can_be_passed_and_nothing_is_left_behind() {
        let quota = Quota::new(5, 3);
        let [mut first, mut second, mut other] = [1, 1, 2].map(|id| quota.lease(PlayerId(id)));
        assert!(first.grow(2) && second.grow(1) && !second.grow(1));
        assert!(!other.grow(3) && other.grow(2));
        drop(first);
        assert!(second.grow(2));
        drop((second, other));
        assert_eq!((quota.used(), quota.0.lock().used_by.len()), (0, 0));
    }
}
