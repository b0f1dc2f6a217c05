use reprise_client::{Carry, Carrying, Client, Neighbour, Notice, link::Link};
use tempfile::tempdir;

use crate::support::*;

#[test]
fn a_carrier_keeps_a_message_across_a_restart_and_brings_the_ack_back() {
    let (folder, mut config) = (tempdir().unwrap(), config(carol()));
    config.carry = Some(Carry::default());
    let (sender, receiver) = (in_memory(alice()), in_memory(bob()));
    let carrier = on_disk(&folder, config.clone());
    introduce(&receiver, &carrier);

    let ids = send_numbers(&sender, bob(), 1);
    join(&sender, &carrier);
    await_this(&sender, Notice::Held { id: ids[0], by: Neighbour::Device(carol()) });
    drop(carrier);

    let carrier = on_disk(&folder, config);
    let meeting = join(&receiver, &carrier);
    assert_eq!(take_texts(&receiver, 1), numbers(1));
    await_this(&carrier, Notice::Carrying(Carrying::HandedOver));
    meeting.iter().for_each(Link::close);
    assert!(sender.settled(NO_WAIT).unwrap().is_none());

    join(&sender, &carrier);
    assert_delivered(&sender, &ids);
}

#[test]
fn nothing_is_carried_unless_the_app_says_so() {
    let [sender, bystander] = [alice(), carol()].map(in_memory);
    introduce(&sender, &in_memory(bob()));
    let id = send_numbers(&sender, bob(), 1)[0];
    introduce(&sender, &bystander);

    let pending = sender.outbox().unwrap()[0];
    assert_eq!((pending.id, pending.may_have_arrived), (id, false));
    assert_eq!(bystander.stats().unwrap().carrying.count, 0);
}

fn await_this(client: &Client, wanted: Notice) {
    await_notice(client, |notice| (notice == wanted).then_some(()));
}
