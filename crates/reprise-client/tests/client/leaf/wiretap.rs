//! Reads all that a leaf has sent, as far as its phone's identity opens it: down to MLS.

use std::collections::{BTreeMap, BTreeSet};

use reprise_client::{Capacity, MessageId, Named, Timestamp};
use reprise_courier::{
    Courier, Input, LinkId, LinkInfo, Opening, Reassembly,
    store::{MemoryStore, Store},
};
use reprise_leaf::wire::{Greeting, Hello, Tunnel, Word};
use reprise_node::wire::{Body, Letter, decode};
use reprise_seal::{Address, Envelope, Heading};

use super::world::World;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Plaintext {
    /// Of the pairing that started this conversation.
    Confirmation(Vec<u8>),
    Message(MessageId),
}

/// The phone's, if they were not cut into fragments.
pub fn hellos(world: &World) -> Vec<Hello> {
    let hello = |it| if let Greeting::Hello(hello, _) = it { Some(hello) } else { None };
    world.recorded[0].iter().filter_map(|packet| hello(Greeting::decode(packet)?)).collect()
}

pub fn ciphertexts(world: &World) -> BTreeMap<Plaintext, BTreeSet<Vec<u8>>> {
    let (phone, leaf) = (&world.phone.identity, world.label.address());
    let tunnels = Vec::from_iter(hellos(world).iter().map(|it| Tunnel::new(phone, leaf, it)));
    let (envelope, mut reassembly) = (Envelope::between(phone, leaf), Reassembly::default());
    let room = Capacity { count: 64, bytes: 1 << 20 };
    let frames = world.recorded[1].iter().filter_map(|packet| reassembly.complete(packet, room));

    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    for frame in frames.filter(|frame| Greeting::decode(frame).is_none()) {
        let word = tunnels.iter().find_map(|tunnel| tunnel.open(&frame)).unwrap();
        let sealed = match Word::decode(&word).unwrap() {
            Word::Joined(mls) => {
                Some((Plaintext::Confirmation(Heading::of(mls).unwrap().group), mls.to_vec()))
            }
            Word::Packet(packet) => message_in(&envelope.open(packet).unwrap(), leaf),
            _ => None,
        };
        if let Some((plaintext, ciphertext)) = sealed {
            found.entry(plaintext).or_default().insert(ciphertext);
        }
    }
    found
}

/// With a new courier, to which no message is a duplicate.
fn message_in(letter: &[u8], leaf: Address) -> Option<(Plaintext, Vec<u8>)> {
    let Letter { body: Body::Courier(frame), .. } = decode(letter).unwrap() else { return None };
    let (mut courier, mut store) = (Courier::new(<_>::default(), 0), MemoryStore::new());
    store.restore(&mut courier).unwrap();
    store.load_into(&mut courier, leaf.peer()).unwrap();
    let (now, link, mut message) = (Timestamp(0), LinkId(0), None);
    courier.handle(now, Input::LinkUp(link, LinkInfo::to(leaf.peer())));
    courier.handle_frame(now, link, frame, &mut |id, sealed| {
        message = Some((Plaintext::Message(id), sealed.to_vec()));
        Opening::Ignore
    });
    message
}
