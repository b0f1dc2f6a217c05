//! The client's address behind the operator's proxies.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// Each proxy appends the address that it heard from. So, from the right, the first address that
/// is no proxy's is the client's, and whatever stands to its left is the client's own word.
pub(super) fn client(connected: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let mut nearest = connected.to_canonical();
    if !is_proxy(nearest, proxies) {
        return nearest;
    }
    let lines = headers.get_all("x-forwarded-for").into_iter().rev();
    let hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    for hop in hops.map_while(parse) {
        nearest = hop.to_canonical();
        if !is_proxy(nearest, proxies) {
            break;
        }
    }
    nearest
}

pub(super) fn is_proxy(address: IpAddr, proxies: &[IpNet]) -> bool {
    proxies.iter().any(|net| net.contains(&address.to_canonical()))
}

/// Some proxies add the port, or brackets.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let with_port = hop.parse::<SocketAddr>().map(|address| address.ip());
    with_port.or_else(|_| hop.trim_matches(['[', ']']).parse()).ok()
}
