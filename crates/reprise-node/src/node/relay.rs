//! Logging in to a relay, and keeping it stocked with key packages.

use alloc::vec::Vec;
use core::{mem, time::Duration};

use reprise_courier::LinkId;
use reprise_seal::KeyPackage;

use super::Node;
use crate::{
    Notice,
    holder::{End, Lack},
    hop::Hop,
    timers::Timer,
};

/// Packages go stale unclaimed, and a relay speaks of its stock only when asked or when it falls.
const ASK_EVERY: Duration = Duration::from_hours(24);

impl Node {
    pub(super) fn log_in(&mut self, link: LinkId, challenge: &[u8; 32]) {
        let Some(End::Relay(relay)) = self.end(link) else { return };
        if mem::replace(&mut relay.has_challenged, true) {
            return self.hang_up(link);
        }
        let name = relay.name.clone();
        self.say(link, Hop::login(self.device.identity(), &name, challenge));
    }

    pub(super) fn on_stock(&mut self, link: LinkId, one_time: u32, last_resort: Option<&[u8]>) {
        if !self.links.holders.contains(&link) {
            self.notify(Notice::LoggedIn(link));
            self.on_holder(link);
        }
        let (now, wanted) = (self.time(), self.config.relay_stock);
        let is_fresh = |package| KeyPackage::read(package).is_ok_and(|it| it.is_fresh(now));
        let has_useless_stock = last_resort.is_some_and(|it| !self.state.keyring.holds(it));
        let usable = if has_useless_stock { 0 } else { one_time };
        let lack = Lack {
            one_time: if usable <= wanted / 2 { wanted - usable } else { 0 },
            last_resort: has_useless_stock || !last_resort.is_some_and(is_fresh),
            has_useless_stock,
        };
        let (steady, pause) = (self.courier.steady_time(), self.config.delivery.ack_timeout);
        let Some(End::Relay(relay)) = self.end(link) else { return };
        // With a pause, so that a relay which takes none of them does not get them without end.
        let at = relay.last_restock.map_or(steady, |last| last.after(pause));
        relay.lacks = Some(lack);
        let is_news = !lack.last_resort && !mem::replace(&mut relay.was_stocked, true);
        self.timers.set(Timer::Restock(link), Some(at));
        if is_news {
            self.notify(Notice::Stocked(link));
        }
    }

    pub(super) fn restock(&mut self, link: LinkId) {
        self.set_timer(Timer::Restock(link), ASK_EVERY);
        let (now, steady) = (self.time(), self.courier.steady_time());
        let Some(End::Relay(relay)) = self.end(link) else { return };
        relay.last_restock = Some(steady);
        let Some(lack) = relay.lacks.take() else {
            return self.publish(link, &[], None, false);
        };

        let (device, keyring) = (&self.device, &mut self.state.keyring);
        let room = self.config.max_key_packages.saturating_sub(keyring.count());
        let count = room.min(lack.one_time as usize);
        let one_time: Vec<_> = (0..count).flat_map(|_| keyring.one_time(device, now)).collect();
        let last_resort = lack.last_resort.then(|| keyring.last_resort(device, now).ok()).flatten();
        if !one_time.is_empty() || last_resort.is_some() {
            self.publish(link, &one_time, last_resort.as_ref(), lack.has_useless_stock);
        }
    }

    fn publish(
        &mut self,
        link: LinkId,
        one_time: &[KeyPackage],
        last_resort: Option<&KeyPackage>,
        replace: bool,
    ) {
        let one_time = one_time.iter().map(KeyPackage::as_bytes).collect();
        let last_resort = last_resort.map(KeyPackage::as_bytes);
        self.say(link, Hop::Publish { one_time, last_resort, replace });
    }
}
