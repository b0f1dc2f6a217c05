//! The announcement, which says nothing of who makes it, and the search for those of others.

use std::{
    io,
    net::SocketAddr,
    time::{Duration, Instant},
};

use mdns_sd::{IfKind, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};

use super::subnet;
use crate::link::Stop;

const SERVICE: &str = "_reprise._tcp.local.";
/// A search asks less and less often, down to once an hour. Begun again this often, it leaves at
/// most 15 seconds between questions, and repeats the answers that it has.
const SEARCH_FOR: Duration = Duration::from_secs(30);
/// How often to look for a network that has been joined.
const INTERFACE_CHECK_S: u32 = 2;
/// Each may cost a timeout.
const MAX_ADDRESSES: usize = 4;
const GOODBYE_WAIT: Duration = Duration::from_millis(250);

pub(super) struct Discovery {
    daemon: ServiceDaemon,
    name: u64,
}

impl Discovery {
    pub fn start(name: u64, port: u16) -> io::Result<Self> {
        let start = || {
            let discovery = Self { daemon: ServiceDaemon::new()?, name };
            discovery.daemon.disable_interface(IfKind::IPv6)?;
            discovery.daemon.set_ip_check_interval(INTERFACE_CHECK_S)?;
            let (instance, host) = (format!("{name:016x}"), format!("{name:016x}.local."));
            let service = ServiceInfo::new(SERVICE, &instance, &host, (), port, None)?;
            discovery.daemon.register(service.enable_addr_auto())?;
            mdns_sd::Result::Ok(discovery)
        };
        start().map_err(io::Error::other)
    }

    /// Until the stop, tells where each device is that this one should connect to: nowhere, once
    /// it has left.
    pub fn watch(&self, stop: &Stop, mut seen: impl FnMut(u64, Vec<SocketAddr>)) {
        let daemon = self.daemon.clone();
        let _armed = stop.arm(move || shut_down(&daemon));
        while !stop.is_raised() {
            let until = Instant::now() + SEARCH_FOR;
            let search = self.daemon.browse(SERVICE).ok();
            while let Some(event) = search.as_ref().and_then(|all| all.recv_deadline(until).ok()) {
                let (full_name, addresses) = match event {
                    ServiceEvent::ServiceResolved(it) => (it.fullname.clone(), addresses(&it)),
                    ServiceEvent::ServiceRemoved(_, full_name) => (full_name, Vec::new()),
                    ServiceEvent::SearchStopped(_) => break,
                    _ => continue,
                };
                if let Some(name) = name_in(&full_name).filter(|&name| name > self.name) {
                    seen(name, addresses);
                }
            }
            stop.sleep(until.saturating_duration_since(Instant::now()));
        }
    }
}

impl Drop for Discovery {
    fn drop(&mut self) {
        shut_down(&self.daemon);
    }
}

fn shut_down(daemon: &ServiceDaemon) {
    if let Ok(done) = daemon.shutdown() {
        done.recv_timeout(GOODBYE_WAIT).ok();
    }
}

fn name_in(full_name: &str) -> Option<u64> {
    u64::from_str_radix(full_name.split_once('.')?.0, 16).ok()
}

fn addresses(service: &ResolvedService) -> Vec<SocketAddr> {
    let local = service.addresses.iter().filter_map(subnet::where_it_was_heard);
    local.take(MAX_ADDRESSES).map(|ip| (ip, service.port).into()).collect()
}
