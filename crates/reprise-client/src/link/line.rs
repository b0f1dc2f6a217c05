//! A line: calls to a peer in a protocol of its own, made one at a time.

use std::{sync::mpsc, time::Duration};

use super::Stop;
use crate::{Address, Named, host::Remote};

/// How a call went. A wait is the least that the peer asked for, and may be zero.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Called {
    /// The message settles as [`Delivered`](crate::Outcome::Delivered), with these bytes.
    Accepted(Vec<u8>),
    /// It settles as [`Rejected`](crate::Outcome::Rejected).
    Rejected(Vec<u8>),
    /// This message cannot be taken yet. It backs off, and the others go on.
    NotYet(Duration),
    /// The peer is there, and has too much to do. The line waits.
    Busy(Duration),
    /// The peer was not reached, or is out of order. The line backs off.
    Unreachable(Duration),
}

pub(crate) fn keep_calling(
    host: &Remote,
    stop: &Stop,
    peer: Address,
    mut call: impl FnMut(&[u8]) -> Called,
) {
    let (sender, calls) = mpsc::channel();
    let opened = host.call(move |host, reply| reply.send(Ok(host.open_line(peer.peer(), sender))));
    let (Ok(line), host) = (opened, host.clone()) else { return };
    let _armed = stop.arm(move || host.ask(move |host| host.close_line(line)));
    for due in calls.iter().filter(|_| !stop.is_raised()) {
        due.make(&mut call);
    }
}
