use std::{collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::Mutex;

/// A bounded amount of something, of which no one holder can have more than a share.
#[derive(Clone)]
pub(crate) struct Quota<Holder>(Arc<Mutex<Ledger<Holder>>>);

struct Ledger<Holder> {
    total: u64,
    share: u64,
    used: u64,
    used_by: HashMap<Holder, u64>,
}

impl<Holder: Copy + Eq + Hash> Quota<Holder> {
    pub fn new(total: u64, share: u64) -> Self {
        Self(Arc::new(Mutex::new(Ledger { total, share, used: 0, used_by: HashMap::new() })))
    }

    /// A lease of nothing yet.
    pub fn lease(&self, holder: Holder) -> Lease<Holder> {
        Lease { quota: self.clone(), holder, amount: 0 }
    }

    pub fn used(&self) -> u64 {
        self.0.lock().used
    }
}

/// Gives its amount back when it is dropped, however that comes about.
pub(crate) struct Lease<Holder: Copy + Eq + Hash> {
    quota: Quota<Holder>,
    holder: Holder,
    amount: u64,
}

impl<Holder: Copy + Eq + Hash> Lease<Holder> {
    #[must_use]
    pub fn grow(&mut self, more: u64) -> bool {
        let mut ledger = self.quota.0.lock();
        let by_holder = ledger.used_by.get(&self.holder).unwrap_or(&0) + more;
        let fits = ledger.used + more <= ledger.total && by_holder <= ledger.share;
        if fits && more > 0 {
            ledger.used += more;
            ledger.used_by.insert(self.holder, by_holder);
            self.amount += more;
        }
        fits
    }

    pub fn amount(&self) -> u64 {
        self.amount
    }

    /// Whether more than half is used, of the total or of this holder's share.
    pub fn is_scarce(&self) -> bool {
        let ledger = self.quota.0.lock();
        let by_holder = ledger.used_by.get(&self.holder).copied().unwrap_or(0);
        ledger.used > ledger.total / 2 || by_holder > ledger.share / 2
    }
}

impl<Holder: Copy + Eq + Hash> Drop for Lease<Holder> {
    fn drop(&mut self) {
        if self.amount == 0 {
            return;
        }
        let mut ledger = self.quota.0.lock();
        ledger.used -= self.amount;
        let left = ledger.used_by.remove(&self.holder).unwrap_or(0) - self.amount;
        if left > 0 {
            ledger.used_by.insert(self.holder, left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_the_share_nor_the_total_can_be_passed_and_nothing_is_left_behind() {
        let quota = Quota::new(5, 3);
        let [mut first, mut second, mut other] = [1, 1, 2].map(|holder| quota.lease(holder));
        assert!(first.grow(2) && second.grow(1) && !second.grow(1));
        assert!(!other.grow(3) && other.grow(2));
        drop(first);
        assert!(second.grow(2));
        drop((second, other));
        assert_eq!((quota.used(), quota.0.lock().used_by.len()), (0, 0));
    }
}
