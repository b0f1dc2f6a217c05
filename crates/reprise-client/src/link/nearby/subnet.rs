//! What counts as nearby: an IPv4 address in the subnet of one of this device's interfaces.

use std::net::{IpAddr, Ipv4Addr};

use if_addrs::{IfAddr, Interface};
use mdns_sd::ScopedIp;

pub(super) fn is_local(address: IpAddr) -> bool {
    let IpAddr::V4(address) = address else { return false };
    interfaces().any(|interface| has(&interface, address))
}

/// Anyone can announce any address. One that is outside the network on which it was heard would
/// send this device to a stranger, or to a port of its own.
pub(super) fn where_it_was_heard(announced: &ScopedIp) -> Option<Ipv4Addr> {
    let ScopedIp::V4(announced) = announced else { return None };
    let heard_on = |interface: &Interface| {
        announced.interface_ids().iter().any(|id| Some(id.index) == interface.index)
    };
    let address = *announced.addr();
    interfaces().filter(heard_on).any(|interface| has(&interface, address)).then_some(address)
}

fn interfaces() -> impl Iterator<Item = Interface> {
    if_addrs::get_if_addrs().into_iter().flatten()
}

fn has(interface: &Interface, address: Ipv4Addr) -> bool {
    matches!(&interface.addr, IfAddr::V4(own) if own.ip & own.netmask == address & own.netmask)
}

#[cfg(test)]
mod tests {
    use mdns_sd::{InterfaceId, ScopedIpV4};

    use super::*;

    #[test]
    fn an_address_counts_only_on_its_own_network() {
        let loopback = InterfaceId::from(&interfaces().find(Interface::is_loopback).unwrap());
        let another = InterfaceId { index: u32::MAX, ..InterfaceId::default() };
        let heard = |address, on: &InterfaceId| {
            where_it_was_heard(&ScopedIp::V4(ScopedIpV4::new(address, on.clone())))
        };
        assert_eq!(heard(Ipv4Addr::LOCALHOST, &loopback), Some(Ipv4Addr::LOCALHOST));
        assert_eq!(heard(Ipv4Addr::LOCALHOST, &another), None);
        assert_eq!(heard(Ipv4Addr::new(192, 0, 2, 1), &loopback), None);
    }
}
