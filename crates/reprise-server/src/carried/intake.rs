//! From the packets that came in one device's name, by any way, to its inbox.

use std::sync::Arc;

use reprise_node::wire::{Body, Letter, decode};
use reprise_seal::{Address, Envelope};
use strum::{EnumIter, IntoStaticStr};

use super::{
    Packet, off_the_runtime,
    visit::{Arrival, visit},
};
use crate::{app::App, store::StoreResult};

/// What became of a packet. Its name is a label in the metrics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Fate {
    /// All that it caused is on disk, replies included.
    Taken,
    /// Its sender's inbox is full.
    NoRoom,
    NotBound,
    /// It is not that device's, or makes no sense.
    Unreadable,
}

/// Returns the fate of each packet, in order.
pub(super) async fn take_in(
    app: &Arc<App>,
    from: Address,
    arrival: Arrival,
    packets: Vec<Packet>,
) -> StoreResult<Vec<Fate>> {
    // Before anything is loaded, so that only a device itself can make the server read its records.
    let (identity, turn) = (app.courier.identity.clone(), app.courier.turn(from).await);
    let genuine: Vec<Option<Packet>> = off_the_runtime(move || {
        let envelope = Envelope::between(&identity, from);
        Ok(packets.into_iter().map(|it| is_mail(&envelope, &it).then_some(it)).collect())
    })
    .await?;
    drop(turn);
    let unread = |packet: &Option<_>| packet.as_ref().map_or(Fate::Unreadable, |_| Fate::NotBound);
    let mut fates: Vec<_> = genuine.iter().map(unread).collect();

    if fates.contains(&Fate::NotBound) {
        let visited = visit(app, from, Some(arrival), move |engine| {
            let fate = |packet: &Option<Packet>| match packet {
                Some(packet) if engine.receive(packet) => Fate::Taken,
                Some(_) => Fate::NoRoom,
                None => Fate::Unreadable,
            };
            genuine.iter().map(fate).collect()
        });
        fates = visited.await?.unwrap_or(fates);
    }
    let way = match arrival.via {
        via if via == app.courier.address => Way::Relay,
        via if via == from => Way::Direct,
        _ => Way::Carrier,
    };
    fates.iter().for_each(|&fate| app.metrics.carried.count_packet(way, fate));
    Ok(fates)
}

/// A label in the metrics.
#[derive(Debug, Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Way {
    Direct,
    Relay,
    Carrier,
}

/// A hop is for the neighbour that it was handed to, and is nothing to a node here.
fn is_mail(envelope: &Envelope, packet: &[u8]) -> bool {
    let letter = envelope.open(packet).unwrap_or_default();
    matches!(decode(&letter), Ok(Letter { body: Body::Nothing | Body::Courier(_), .. }))
}
