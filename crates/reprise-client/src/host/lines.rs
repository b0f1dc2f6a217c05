//! The host's end of each line. A call is made on its line's thread, so nothing here waits.

use std::{collections::BTreeMap, sync::mpsc::Sender, time::Duration};

use reprise_courier::CallResult;
use reprise_node::Input;

use super::{Host, Remote};
use crate::{MessageId, PeerId, link::Called};

/// Tells a line from the one that took its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct LineId(PeerId, u64);

#[derive(Default)]
pub(super) struct Lines {
    up: BTreeMap<PeerId, (LineId, Sender<Call>)>,
    opened: u64,
}

/// A message to take to its peer. The engine asks for no other call until it hears of this one, so
/// dropping it is what reports it.
pub(crate) struct Call {
    id: MessageId,
    payload: Vec<u8>,
    result: Option<Called>,
    host: Remote,
}

impl Call {
    pub fn make(mut self, call: impl FnOnce(&[u8]) -> Called) {
        self.result = Some(call(&self.payload));
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let (id, result) = (self.id, self.result.take());
        let result = result.unwrap_or(Called::Unreachable(Duration::ZERO));
        self.host.ask(move |host| host.handle(Input::Called(id, for_engine(&result))));
    }
}

impl Host {
    pub fn open_line(&mut self, peer: PeerId, calls: Sender<Call>) -> LineId {
        self.lines.opened += 1;
        let line = LineId(peer, self.lines.opened);
        self.lines.up.insert(peer, (line, calls));
        self.handle(Input::LineUp(peer));
        line
    }

    pub fn close_line(&mut self, line @ LineId(peer, _): LineId) {
        if self.lines.up.get(&peer).is_some_and(|&(current, _)| current == line) {
            self.lines.up.remove(&peer);
            self.handle(Input::LineDown(peer));
        }
    }

    pub fn end_line_backoffs(&mut self) {
        let peers: Vec<_> = self.lines.up.keys().copied().collect();
        peers.into_iter().for_each(|peer| self.handle(Input::LineUp(peer)));
    }

    pub(super) fn place_call(&mut self, id: MessageId) {
        let payload = self.node.payload(id).unwrap_or_default().into();
        let call = Call { id, payload, result: None, host: self.remote.clone() };
        if let Some((_, calls)) = self.lines.up.get(&id.peer()) {
            calls.send(call).ok();
        }
    }
}

fn for_engine(result: &Called) -> CallResult<'_> {
    match *result {
        Called::Accepted(ref answer) => CallResult::Accepted(answer),
        Called::Rejected(ref answer) => CallResult::Rejected(answer),
        Called::NotYet(wait) => CallResult::NotYet(wait),
        Called::Busy(wait) => CallResult::Busy(wait),
        Called::Unreachable(wait) => CallResult::Unreachable(wait),
    }
}
