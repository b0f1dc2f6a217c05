use reprise_client::{Address, Client, Error, Failure, GroupError, Message, Notice, Outcome};

use crate::support::*;

fn await_members(client: &Client, count: usize) {
    let members = || client.groups().unwrap().first().map_or(0, |group| group.members.len());
    await_notice(client, |it| {
        (matches!(it, Notice::GroupChanged(_)) && members() == count).then_some(())
    });
}

#[test]
fn a_group_grows_and_shrinks_and_its_event_tells_who_has_a_message() {
    let [at_alice, at_bob, at_carol] = [alice(), bob(), carol()].map(in_memory);
    join(&at_alice, &at_bob);
    let to_carol = join(&at_alice, &at_carol);
    let group = at_alice.create_group(&[bob()]).unwrap();
    at_alice.add_member(group, carol()).unwrap();
    await_members(&at_carol, 3);

    to_carol[0].close();
    let id = at_alice.send(group, Message::new("hello")).unwrap();
    let message = at_bob.receive(PATIENCE).unwrap().unwrap();
    assert_eq!(
        (message.from, message.group, &message.payload[..]),
        (alice(), Some(group), &b"hello"[..])
    );
    // An ACK is sent before anything later, so by the end of this Bob's has arrived.
    assert_delivered(&at_bob, &send_numbers(&at_bob, alice(), 1));
    assert!(at_alice.cancel(id).unwrap());
    let event = at_alice.settled(PATIENCE).unwrap().unwrap();
    let of = |member: Address| &event.members.iter().find(|(it, _)| *it == member).unwrap().1;
    assert!(event.id == id && of(bob()).is_delivered());
    assert!(matches!(of(carol()), Outcome::Failed { reason: Failure::Cancelled, .. }));

    at_alice.remove_member(group, carol()).unwrap();
    await_members(&at_alice, 2);
    at_bob.leave_group(group).unwrap();
    await_members(&at_alice, 1);
    assert!(matches!(at_bob.add_member(group, carol()), Err(Error::Group(GroupError::Unknown))));
}
