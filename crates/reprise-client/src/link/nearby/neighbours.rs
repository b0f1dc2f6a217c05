//! The devices that this one is connected to, or is trying.

use std::{collections::BTreeMap, net::SocketAddr};

use parking_lot::Mutex;

pub(super) struct Neighbours {
    most: usize,
    addresses: Mutex<BTreeMap<u64, Vec<SocketAddr>>>,
}

/// Held by the one thread that connects to a neighbour.
pub(super) struct Place<'a>(&'a Neighbours, u64);

impl Neighbours {
    pub fn new(most: usize) -> Self {
        Self { most, addresses: Mutex::default() }
    }

    /// Notes where a neighbour is now, and gives it a place if it has none and there is one.
    pub fn update(&self, name: u64, addresses: Vec<SocketAddr>) -> Option<Place<'_>> {
        let mut known = self.addresses.lock();
        if let Some(old) = known.get_mut(&name) {
            *old = addresses;
            return None;
        }
        (!addresses.is_empty() && known.len() < self.most).then(|| {
            known.insert(name, addresses);
            Place(self, name)
        })
    }
}

impl Place<'_> {
    /// None, once the neighbour has left.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.0.addresses.lock().get(&self.1).cloned().unwrap_or_default()
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.addresses.lock().remove(&self.1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_neighbour_has_one_place_and_the_places_are_few() {
        let at = |port| vec![SocketAddr::from(([192, 0, 2, 1], port))];
        let neighbours = Neighbours::new(1);
        let place = neighbours.update(1, at(1)).unwrap();
        assert!(neighbours.update(1, at(2)).is_none() && neighbours.update(2, at(3)).is_none());
        assert_eq!(place.addresses(), at(2));

        drop(place);
        assert!(neighbours.update(2, at(3)).is_some());
    }
}
