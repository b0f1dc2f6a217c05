//! The devices that this one is connected to, or is trying.

use std::{
    collections::BTreeMap,
    net::{IpAddr, SocketAddr},
};

use parking_lot::Mutex;

pub(super) struct Neighbours {
    most: usize,
    most_per_ip: usize,
    known: Mutex<BTreeMap<u64, Whereabouts>>,
}

#[derive(Default)]
struct Whereabouts {
    announced: Vec<SocketAddr>,
    /// A connection outlasts the announcement that led to it.
    dialled: Vec<SocketAddr>,
}

/// Held by the one thread that connects to a neighbour.
pub(super) struct Place<'a>(&'a Neighbours, u64);

impl Neighbours {
    pub fn new(most: usize, most_per_ip: usize) -> Self {
        Self { most, most_per_ip, known: Mutex::default() }
    }

    /// Notes where a neighbour is now, and gives it a place if it has none and there is one. An IP
    /// address that has its share already is left out.
    pub fn update(&self, name: u64, mut announced: Vec<SocketAddr>) -> Option<Place<'_>> {
        let mut known = self.known.lock();
        announced.retain(|address| {
            let others = known.iter().filter(|&(&other, at)| other != name && at.has(address.ip()));
            others.count() < self.most_per_ip
        });
        if let Some(old) = known.get_mut(&name) {
            old.announced = announced;
            return None;
        }
        (!announced.is_empty() && known.len() < self.most).then(|| {
            known.insert(name, Whereabouts { announced, dialled: Vec::new() });
            Place(self, name)
        })
    }
}

impl Whereabouts {
    fn has(&self, ip: IpAddr) -> bool {
        self.announced.iter().chain(&self.dialled).any(|address| address.ip() == ip)
    }
}

impl Place<'_> {
    /// Where to dial next: nowhere, once the neighbour has left.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let mut known = self.0.known.lock();
        let at = known.entry(self.1).or_default();
        at.dialled.clone_from(&at.announced);
        at.dialled.clone()
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.known.lock().remove(&self.1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_neighbour_has_one_place_and_the_places_are_few() {
        let at = |port| vec![SocketAddr::from(([192, 0, 2, 1], port))];
        let neighbours = Neighbours::new(1, 8);
        let place = neighbours.update(1, at(1)).unwrap();
        assert!(neighbours.update(1, at(2)).is_none() && neighbours.update(2, at(3)).is_none());
        assert_eq!(place.addresses(), at(2));

        drop(place);
        assert!(neighbours.update(2, at(3)).is_some());
    }

    #[test]
    fn one_ip_address_gets_its_share_however_its_announcements_change() {
        let at = |host| vec![SocketAddr::from(([192, 0, 2, host], 1))];
        let neighbours = Neighbours::new(32, 2);
        let places = [1, 2].map(|name| neighbours.update(name, at(1)).unwrap());
        assert_eq!(places[0].addresses(), at(1));
        neighbours.update(1, Vec::new());
        assert!(neighbours.update(3, at(1)).is_none());

        let moving = neighbours.update(3, at(2)).unwrap();
        neighbours.update(3, at(1));
        assert_eq!(moving.addresses(), []);
    }
}
