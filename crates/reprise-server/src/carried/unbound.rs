//! "Not yet", for a neighbour that is no player's device. Silence would use up its attempts, and
//! nothing may be stored for it, so it is answered without a conversation.

use std::iter;

use reprise_courier::{Config, Courier, Input, LinkId, LinkInfo, Opening, Output, Timestamp};
use reprise_node::{
    Named,
    wire::{Body, Control, Letter, decode, encode},
};
use reprise_seal::{Address, Envelope, Identity, KeyPackage, Signed};

use super::{Packet, seconds};
use crate::config::Millis;

const LINK: LinkId = LinkId(0);

/// The replies: a key package if one is asked for, and for each message the word to wait.
pub(super) fn put_off(
    server: &Identity,
    package: &KeyPackage,
    device: Address,
    packets: &[Packet],
    now: Millis,
) -> Vec<Packet> {
    let (envelope, time) = (Envelope::between(server, device), Timestamp(now.unsigned_abs()));
    let mut courier = Courier::new(Config::default(), 0);
    let _ = courier.load(device.peer(), Vec::new());
    courier.handle(time, Input::LinkUp(LINK, LinkInfo::to(device.peer())));

    let mut has_asked = false;
    for letter in packets.iter().flat_map(|packet| envelope.open(packet)) {
        let Ok(Letter { controls, body }) = decode(&letter) else { continue };
        has_asked |= controls.iter().any(|it| matches!(decode(&it.body), Ok(Control::Ask(_))));
        if let Body::Courier(frame) = body {
            courier.handle_frame(time, LINK, frame, &mut |_, _| Opening::Later);
        }
    }

    let wrap = |controls, body: Body| envelope.wrap(&encode(&Letter { controls, body }));
    let keys = has_asked.then(|| {
        let keys = encode(&Control::Keys(package.as_bytes()));
        wrap(vec![Signed::new(server, device, seconds(now), keys)], Body::Nothing)
    });
    let replies = iter::from_fn(|| {
        loop {
            match courier.poll()? {
                Output::Commit(_) => courier.handle(time, Input::Committed),
                Output::Transmit { packet, .. } => {
                    return Some(wrap(Vec::new(), Body::Courier(&packet)));
                }
                _ => {}
            }
        }
    });
    keys.into_iter().chain(replies).collect()
}
