use std::{collections::VecDeque, thread, time::Duration};

use chacha20::ChaCha20Rng;
use reprise_client::{
    Message,
    link::{Link, LinkInfo, Mtu, Packet},
};
use reprise_courier::store::MemoryStore;
use reprise_leaf::{Config, Leaf, Secrets, rand_core::SeedableRng};
use reprise_protocol::{Letter, Run, Verdict};

use super::world::*;
use crate::support::*;

const MTU: Mtu = Mtu::new(244).unwrap();

/// The leaf's end of a link that the phone has attached.
struct Radio(Link, VecDeque<Packet>);

impl reprise_leaf::Link for Radio {
    fn mtu(&self) -> Mtu {
        MTU
    }

    fn send(&mut self, packet: &[u8]) {
        self.0.deliver(vec![packet.into()]).unwrap();
    }

    fn receive(&mut self) -> Option<Packet> {
        self.1.extend(self.0.take(NO_WAIT).unwrap());
        self.1.pop_front()
    }
}

fn ask(leaf: &mut Leaf<MemoryStore, Radio>, letter: Letter) -> Letter {
    let phone = leaf.phones().next().unwrap();
    leaf.send(Duration::ZERO, phone, Message::new(letter.encode())).unwrap();
    until(|| leaf.poll(Duration::ZERO).is_ok() && leaf.inbox().next().is_some());
    let answer = leaf.inbox().next().unwrap();
    leaf.confirm(answer.id).unwrap();
    Letter::decode(&answer.payload).unwrap()
}

#[test]
fn a_paired_leaf_gets_as_many_tickets_as_it_can_take_and_then_its_rank() {
    let world = World::new();
    let phone = world.device();
    let mut rng = ChaCha20Rng::seed_from_u64(1);
    let (secrets, mut config) = (Secrets::generate(&mut rng), Config::default());
    config.delivery.max_message_bytes = 300;
    let label = secrets.label();
    let link = phone.client.attach(LinkInfo { mtu: MTU, ..link_to(label.address()) }).unwrap();
    let radio = Radio(link, VecDeque::new());
    let mut leaf = Leaf::start(&config, secrets, rng, MemoryStore::new(), radio).unwrap();
    thread::scope(|scope| {
        let pairing = scope.spawn(|| phone.games.pair_leaf(&label, PATIENCE).unwrap());
        until(|| leaf.poll(Duration::ZERO).is_ok() && pairing.is_finished());
    });
    phone.games.stock_up(&phone.game).unwrap();

    let (game, version) = (phone.game.name.clone(), phone.game.version.clone());
    let answer = ask(&mut leaf, Letter::WantTickets { game, version, count: 5 });
    let Letter::Tickets(mut tickets) = answer else { panic!("{answer:?}") };
    assert_eq!((tickets.len(), phone.games.tickets_left(&phone.game).unwrap()), (2, 8));
    let run = Run {
        ticket: tickets.remove(0),
        frames: 2,
        tape: vec![0x21],
        claimed: [].into(),
        timeline: vec![],
    };
    let answer = ask(&mut leaf, Letter::Run(run));
    let Letter::Verdict { verdict: Verdict::Accepted(run), .. } = answer else { panic!() };
    assert_eq!(run.boards[0].standing.unwrap().rank, 1);

    phone.games.unpair_leaf(label.address()).unwrap();
    assert_eq!(phone.games.served_leaves().unwrap(), []);
}
