//! A courier with one peer, the server, and no links. A message's payload is also its key.

use alloc::{boxed::Box, vec::Vec};

use reprise_courier::{
    CallResult, Config, Courier, Failure, Input, Message, MessageId, Outcome, Output, PeerId,
    Timestamp, store::Key,
};

use crate::host::{self, give, give_number};

const NAME_BYTES: usize = 14;

fn server() -> PeerId {
    PeerId::from_bytes([1; 32])
}

fn at(now: f64) -> Timestamp {
    Timestamp(now as u64)
}

fn take_id() -> Option<MessageId> {
    MessageId::from_bytes(&host::take()?)
}

/// Takes a seed, then every stored record. Null if a newer release wrote them.
#[unsafe(no_mangle)]
extern "C" fn courier_open() -> Option<Box<Courier>> {
    let seed = u64::from_le_bytes(host::take_array()?);
    let mut courier = Box::new(Courier::new(Config::default(), seed));
    let mut peers = [PeerId::NOBODY, server()].map(|peer| (peer, Vec::new()));
    for ([is_servers, name @ ..], bytes) in host::take_records::<{ 1 + NAME_BYTES }>() {
        let (peer, records) = peers.get_mut(usize::from(is_servers))?;
        records.push((Key { peer: *peer, name }, bytes));
    }
    peers.into_iter().try_for_each(|(peer, records)| courier.load(peer, records)).ok()?;
    Some(courier)
}

/// Takes a key. False if the outbox is full.
#[unsafe(no_mangle)]
extern "C" fn courier_send(courier: &mut Courier, now: f64, lifetime: f64) -> bool {
    let Some(key) = host::take_text() else { return false };
    let message = Message::new(key.as_bytes()).key(key).lifetime(host::duration(lifetime));
    courier.send(at(now), server(), message.pinned().unordered().only_by_call()).is_ok()
}

/// Gives the id and the key of each message that is not settled.
#[unsafe(no_mangle)]
extern "C" fn courier_outbox(courier: &Courier) {
    courier.outbox().for_each(|pending| give_message(courier, pending.id));
}

/// Takes an id.
#[unsafe(no_mangle)]
extern "C" fn courier_cancel(courier: &mut Courier) -> bool {
    take_id().is_some_and(|id| courier.cancel(id))
}

#[unsafe(no_mangle)]
extern "C" fn courier_line_up(courier: &mut Courier, now: f64) {
    courier.handle(at(now), Input::LineUp(server()));
}

#[unsafe(no_mangle)]
extern "C" fn courier_committed(courier: &mut Courier, now: f64) {
    courier.handle(at(now), Input::Committed);
}

/// Takes an id and an answer. `result` counts the variants of [`CallResult`].
#[unsafe(no_mangle)]
extern "C" fn courier_called(courier: &mut Courier, now: f64, result: u32, wait: f64) {
    let Some((id, answer)) = take_id().zip(host::take()) else { return };
    let result = match result {
        0 => CallResult::Accepted(&answer),
        1 => CallResult::Rejected(&answer),
        2 => CallResult::NotYet(host::duration(wait)),
        3 => CallResult::Busy(host::duration(wait)),
        _ => CallResult::Unreachable(host::duration(wait)),
    };
    courier.handle(at(now), Input::Called(id, result));
}

#[repr(u32)]
enum Task {
    /// Gives the next deadline, if there is one.
    Sleep,
    /// Gives keys and their records. An empty record is to be deleted.
    Commit,
    /// Gives an id and a key.
    Call,
}

#[unsafe(no_mangle)]
extern "C" fn courier_poll(courier: &mut Courier, now: f64) -> Task {
    courier.handle(at(now), Input::Tick);
    while let Some(output) = courier.poll() {
        match output {
            Output::Commit(batch) => {
                batch.set_aside.iter().for_each(|key| give_record(key, None));
                batch.records.iter().for_each(|(key, bytes)| give_record(key, bytes.as_deref()));
                return Task::Commit;
            }
            Output::Call(id) => {
                give_message(courier, id);
                return Task::Call;
            }
            _ => {}
        }
    }
    if let Some(Timestamp(deadline)) = courier.next_deadline() {
        give_number(deadline as f64);
    }
    Task::Sleep
}

/// Confirms the oldest terminal event, if there is one, and gives its key, ending and answer. The
/// host stores what follows from it in the same transaction as the next commit.
#[unsafe(no_mangle)]
extern "C" fn courier_take_settled(courier: &mut Courier) -> bool {
    let Some(event) = courier.settled().next() else { return false };
    let (ending, answer): (_, &[u8]) = match &event.outcome {
        Outcome::Delivered { answer } => ("delivered", answer),
        Outcome::Rejected { answer } => ("rejected", answer),
        Outcome::Failed { reason: Failure::Cancelled, .. } => ("cancelled", &[]),
        Outcome::Failed { reason: Failure::Expired, .. } => ("expired", &[]),
        // Nothing else can end a pinned message that takes no link.
        Outcome::Failed { .. } | Outcome::Sent => ("corrupt", &[]),
    };
    give(event.key.as_deref().unwrap_or_default().as_bytes());
    give(ending.as_bytes());
    give(answer);
    let id = event.id;
    courier.confirm_settled(id)
}

fn give_message(courier: &Courier, id: MessageId) {
    give(&id.to_bytes());
    give(courier.payload(id).unwrap_or_default());
}

fn give_record(key: &Key, record: Option<&[u8]>) {
    let mut stored_as = [u8::from(key.peer == server()); 1 + NAME_BYTES];
    stored_as[1..].copy_from_slice(&key.name);
    give(&stored_as);
    give(record.unwrap_or_default());
}
