use std::{sync::Arc, time::Duration};

use parking_lot::{Condvar, Mutex};

use crate::link::Stop;

/// Wakes one thread. A ring that nobody was waiting for is kept for the next wait.
#[derive(Clone, Default)]
pub(super) struct Bell(Arc<(Mutex<bool>, Condvar)>);

impl Bell {
    pub fn ring(&self) {
        let (rung, changed) = &*self.0;
        *rung.lock() = true;
        changed.notify_all();
    }

    /// Until a ring, the stop or the timeout.
    pub fn wait(&self, stop: &Stop, timeout: Duration) {
        let (bell, (rung, changed)) = (self.clone(), &*self.0);
        let _armed = stop.arm(move || bell.ring());
        let mut rung = rung.lock();
        changed.wait_while_for(&mut rung, |rung| !*rung, timeout);
        *rung = false;
    }
}
