use std::collections::BTreeMap;

use reprise_node::hop::{Hop, NotHeld, check_login};

use super::*;

pub const NAME: &str = "relay.test:443";

/// The least that a relay must do. It checks no lifetime, so that the devices have to.
#[derive(Default)]
pub struct Relay {
    pub outgoing: Vec<(usize, Vec<u8>)>,
    /// By tag: from, to, packet.
    pub mail: BTreeMap<u64, (Address, Address, Vec<u8>)>,
    pub one_time: BTreeMap<Address, Vec<Vec<u8>>>,
    pub last_resort: BTreeMap<Address, Vec<u8>>,
    pub is_full: bool,
    pub refuses_chunks: bool,
    online: BTreeMap<usize, Address>,
    last_tag: u64,
}

impl Relay {
    pub fn accept(&mut self, device: usize) {
        self.say(device, &Hop::Challenge([device as u8; 32]));
    }

    pub fn close(&mut self, device: usize) {
        self.online.remove(&device);
    }

    pub fn receive(&mut self, device: usize, frame: &[u8]) {
        match (Hop::decode(frame).unwrap(), self.online.get(&device).copied()) {
            (Hop::Login { address, signature }, _) => {
                check_login(address, NAME, &[device as u8; 32], &signature).unwrap();
                self.online.insert(device, address);
                self.tell_stock(address);
                self.mail.clone().into_keys().for_each(|tag| self.push(tag, Some(device)));
            }
            (Hop::Publish { one_time, last_resort, replace }, Some(owner)) => {
                let stock = self.one_time.entry(owner).or_default();
                stock.retain(|_| !replace);
                stock.extend(one_time.into_iter().map(Vec::from));
                self.last_resort.extend(last_resort.map(|package| (owner, package.into())));
                self.tell_stock(owner);
            }
            (Hop::Claim { of }, Some(_)) => {
                let package = self.one_time.get_mut(&of).and_then(Vec::pop);
                let package = package.or_else(|| self.last_resort.get(&of).cloned());
                self.say(device, &Hop::Claimed { of, package: package.as_deref() });
                self.tell_stock(of);
            }
            (Hop::Deposit { tag, packet, .. }, Some(_))
                if self.is_full || (self.refuses_chunks && packet.len() > 16 << 10) =>
            {
                self.say(device, &Hop::Refused { tag, why: NotHeld::MailboxFull });
            }
            (Hop::Deposit { tag, to, packet, .. }, Some(from)) => {
                self.say(device, &Hop::Took { tag });
                self.keep(from, to, packet.into());
            }
            (Hop::Took { tag }, Some(_)) => drop(self.mail.remove(&tag)),
            (Hop::Refused { .. }, Some(_)) => {}
            other => panic!("a device sent {other:?}"),
        }
    }

    pub fn keep(&mut self, from: Address, to: Address, packet: Vec<u8>) {
        let mail = (from, to, packet);
        if !self.mail.values().any(|held| *held == mail) {
            self.last_tag += 1;
            self.mail.insert(self.last_tag, mail);
            self.push(self.last_tag, None);
        }
    }

    fn push(&mut self, tag: u64, only_to: Option<usize>) {
        let (from, to, packet) = &self.mail[&tag].clone();
        if let Some(device) =
            self.device_of(*to).filter(|&it| only_to.is_none_or(|only| only == it))
        {
            self.say(device, &Hop::Mail { tag, from: *from, packet });
        }
    }

    fn tell_stock(&mut self, owner: Address) {
        let one_time = self.one_time.get(&owner).map_or(0, Vec::len) as u32;
        let last_resort = self.last_resort.get(&owner).cloned();
        if let Some(device) = self.device_of(owner) {
            self.say(device, &Hop::Stock { one_time, last_resort: last_resort.as_deref() });
        }
    }

    fn device_of(&self, address: Address) -> Option<usize> {
        self.online.iter().find(|&(_, &online)| online == address).map(|(&device, _)| device)
    }

    fn say(&mut self, device: usize, hop: &Hop) {
        self.outgoing.push((device, hop.encode()));
    }
}
