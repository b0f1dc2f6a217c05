use reprise_courier::{SendError, WhenFull};
use reprise_seal::GroupId;

use crate::util::*;

/// Everyone is online, and Alice has made a group with `others`.
fn group_with(others: &[usize]) -> (Net, GroupId) {
    let mut net = Net::new();
    net.all_go_online(ALICE..=ERIN);
    let others: Vec<_> = others.iter().map(|&who| net[who].address).collect();
    let group = net[ALICE].call(|node, now| node.create_group(now, &others)).unwrap();
    net.run();
    (net, group)
}

fn add(net: &mut Net, group: GroupId, by: usize, member: usize) {
    let member = net[member].address;
    net[by].call(|node, _| node.add_member(group, member)).unwrap();
}

fn remove(net: &mut Net, group: GroupId, by: usize, member: usize) {
    let member = net[member].address;
    net[by].call(|node, _| node.remove_member(group, member)).unwrap();
}

/// Exactly these are in it, agree that they are, and can each write to all the others.
#[track_caller]
fn assert_works(net: &mut Net, group: GroupId, members: &[usize]) {
    let mut roster: Vec<_> = members.iter().map(|&who| net[who].address).collect();
    roster.sort();
    for who in ALICE..=ERIN {
        let seen = net[who].node.groups().next().map(|info| info.members);
        assert_eq!(seen.as_ref(), members.contains(&who).then_some(&roster), "at {who}");
    }
    for &sender in members {
        let sealed = net[sender].node.stats().sealed;
        let id = net[sender].send(group, Message::new("to all"));
        net.run();
        assert_eq!(net[sender].outcomes(), [(id, delivered())]);
        assert_eq!(net[sender].node.stats().sealed, sealed + 1, "it is sealed once for all");
        for who in ALICE..=ERIN {
            let read: Vec<_> =
                net[who].receive().iter().map(|it| (it.group, it.id.peer())).collect();
            let expected = (who != sender && members.contains(&who))
                .then(|| (Some(group), net[sender].address.peer()));
            assert_eq!(read, Vec::from_iter(expected), "from {sender} at {who}");
        }
    }
}

#[test]
fn members_are_added_and_removed_by_anyone_and_can_leave() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    assert_works(&mut net, group, &[ALICE, BOB, CAROL]);
    add(&mut net, group, BOB, DAVE);
    net.run();
    assert_works(&mut net, group, &[ALICE, BOB, CAROL, DAVE]);
    remove(&mut net, group, DAVE, BOB);
    net.run();
    assert_works(&mut net, group, &[ALICE, CAROL, DAVE]);
    net[CAROL].call(|node, _| node.leave_group(group)).unwrap();
    net.run();
    assert_works(&mut net, group, &[ALICE, DAVE]);
    assert_eq!(net[BOB].try_send(group, Message::new("x")), Err(SendError::UnknownRecipient));
}

#[test]
fn concurrent_changes_all_take_effect() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    add(&mut net, group, BOB, DAVE);
    add(&mut net, group, CAROL, ERIN);
    remove(&mut net, group, ALICE, BOB);
    add(&mut net, group, CAROL, DAVE);
    net.run();
    assert_works(&mut net, group, &[ALICE, CAROL, DAVE, ERIN]);
}

#[test]
fn the_group_outlives_its_steward_whoever_else_leaves_at_the_same_time() {
    for other in [BOB, CAROL, DAVE] {
        let (mut net, group) = group_with(&[BOB, CAROL, DAVE]);
        for who in [ALICE, other] {
            net[who].call(|node, _| node.leave_group(group)).unwrap();
        }
        net.run();
        let mut rest: Vec<_> = [BOB, CAROL, DAVE].into_iter().filter(|&who| who != other).collect();
        add(&mut net, group, rest[0], ERIN);
        net.run();
        rest.push(ERIN);
        assert_works(&mut net, group, &rest);
        assert!(!net[ALICE].store.records.keys().any(|key| key.name[0] == 0x09));
    }
}

#[test]
fn the_terminal_event_tells_which_members_got_the_message() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    net.go_offline(CAROL);
    let id = net[ALICE].send(group, Message::new("hello").lifetime(HOUR).key("k"));
    net.run();
    assert_eq!((net[ALICE].stage(id), net[ALICE].events()), (Stage::InCustody, vec![]));
    net[ALICE].restart();
    assert_eq!(net[ALICE].send(group, Message::new("hello").key("k")), id);
    assert!(net[ALICE].node.outbox().map(|pending| pending.id).eq([id]));

    net.skip(HOUR);
    let expired = Outcome::Failed { reason: Failure::Expired, may_have_arrived: true };
    let mut members = vec![(net[BOB].address, delivered()), (net[CAROL].address, expired.clone())];
    members.sort_by_key(|&(address, _)| address);
    assert_eq!(
        net[ALICE].events(),
        [Settled { id, key: Some("k".into()), outcome: expired, payload: vec![], members }]
    );
    assert_eq!(net[ALICE].node.stats().courier.events, 0);
}

#[test]
fn a_new_group_can_be_written_to_while_the_others_are_away() {
    let mut net = Net::new();
    net.all_visit_relay([BOB, CAROL]);
    let others = [BOB, CAROL].map(|who| net[who].address);
    let group = net[ALICE].call(|node, now| node.create_group(now, &others)).unwrap();
    net[ALICE].send(group, Message::new("first"));
    net.visit_relay(ALICE);
    for who in [BOB, CAROL] {
        net.visit_relay(who);
        assert_eq!(net[who].read(), ["first"]);
    }
}

#[test]
fn a_member_that_was_away_follows_commits_and_messages_with_everyone_else_gone() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    net.go_offline(CAROL);
    add(&mut net, group, ALICE, DAVE);
    net.run();
    net[DAVE].send(group, Message::new("to all"));
    net.run();
    [ALICE, BOB, DAVE].into_iter().for_each(|who| net.go_offline(who));
    net.go_online(CAROL);
    assert_eq!(net[CAROL].read(), ["to all"]);
}

#[test]
fn a_message_that_overtakes_its_commit_waits_and_holds_up_no_private_one() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    net.go_offline(CAROL);
    add(&mut net, group, ALICE, DAVE);
    net.run();
    net.connect(DAVE, CAROL);
    net[DAVE].send(group, Message::new("to all"));
    net.exchange(DAVE, CAROL);

    net.go_online(CAROL);
    assert_eq!(net[CAROL].read(), ["to all"]);
}

#[test]
fn a_removed_member_that_does_not_know_it_yet_is_rejected() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    net.go_offline(BOB);
    remove(&mut net, group, ALICE, BOB);
    net.run();
    net[BOB].send(group, Message::new("still here"));
    net.connect(BOB, CAROL);
    assert_eq!((net[CAROL].read().len(), net[CAROL].refusals()), (0, vec![Refusal::NotAMember]));
}

#[test]
fn a_member_that_lost_its_store_or_missed_a_commit_is_added_anew() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    net.go_offline(CAROL);
    add(&mut net, group, ALICE, DAVE);
    net.run();
    net.relay.is_full = true;
    net.relay.mail.clear();
    net[BOB].lose_store();
    net.skip(8 * DAY);
    net.relay.is_full = false;
    net.all_go_online([BOB, CAROL]);
    net.wait(2 * HOUR);
    // After a week, the first message makes the older members ask for new keys.
    net[ALICE].send(group, Message::new("hello again"));
    net.run();
    assert_eq!([BOB, CAROL, DAVE].map(|who| net[who].read()), [["hello again"]; 3]);
    net[ALICE].events();
    assert_works(&mut net, group, &[ALICE, BOB, CAROL, DAVE]);
}

#[test]
fn a_steward_that_lost_its_store_is_replaced() {
    for writer in [BOB, CAROL] {
        let (mut net, group) = group_with(&[BOB, CAROL]);
        net[ALICE].lose_store();
        net.go_online(ALICE);
        net[writer].send(group, Message::new("anyone?"));
        net.wait(4 * HOUR);
        assert_eq!(net[writer].events().len(), 1);
        net[BOB + CAROL - writer].read();
        assert_works(&mut net, group, &[BOB, CAROL]);
    }
}

#[test]
fn keys_are_updated_and_a_member_can_join_after_the_others_packages_have_expired() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    let epoch = |net: &Net| net[BOB].node.groups().next().unwrap().epoch;
    let first = epoch(&net);
    assert_works(&mut net, group, &[ALICE, BOB, CAROL]);
    net.wait(2 * DAY);
    assert_eq!(epoch(&net), first + 1, "one update for the traffic, and none for the silence");

    (0..30).for_each(|_| net.wait(DAY));
    add(&mut net, group, ALICE, DAVE);
    net.wait(HOUR);
    assert!(net[DAVE].node.groups().next().is_some());
}

#[test]
fn a_send_that_does_not_fit_goes_to_nobody() {
    let mut net = Net::with(|_, config| {
        (config.delivery.outbox.count, config.delivery.when_full) = (3, WhenFull::Refuse);
    });
    let others = [BOB, CAROL].map(|who| net[who].address);
    let group = net[ALICE].call(|node, now| node.create_group(now, &others)).unwrap();
    net[ALICE].send(group, Message::new("fits"));
    assert_eq!(net[ALICE].try_send(group, Message::new("does not")), Err(SendError::OutboxFull));
    let file = net[ALICE].file(b"x");
    assert_eq!(net[ALICE].try_send(group, file), Err(SendError::FileToGroup));
    let stats = net[ALICE].node.stats().courier;
    assert_eq!((stats.outbox.count, stats.events), (2, 0));
}

#[test]
fn adding_a_member_takes_back_its_removal() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    net.go_offline(BOB);
    remove(&mut net, group, BOB, CAROL);
    add(&mut net, group, BOB, CAROL);
    net.go_online(BOB);
    assert_works(&mut net, group, &[ALICE, BOB, CAROL]);
}

#[test]
fn a_member_that_was_added_anew_still_opens_what_was_on_its_way() {
    let (mut net, group) = group_with(&[BOB, CAROL]);
    net.go_offline(BOB);
    net.skip(7 * DAY);
    net[CAROL].send(group, Message::new("a week on"));
    net.run();

    net[BOB].send(group, Message::new("from before"));
    net.go_offline(ALICE);
    net.relay.mail.clear();
    net.visit_relay(BOB);
    assert_eq!((net[CAROL].read(), net[CAROL].refusals()), (vec!["from before".into()], vec![]));
}

#[test]
fn groups_that_were_left_take_no_room_though_their_steward_never_answers() {
    let mut net = Net::new();
    net.connect(ALICE, BOB);
    let bob = net[BOB].address;
    for _ in 0..GroupInfo::MAX_GROUPS {
        net[ALICE].call(|node, now| node.create_group(now, &[bob])).unwrap();
        net.skip(MINUTE);
    }
    net.part(ALICE, BOB);
    let create = |net: &mut Net| net[BOB].call(|node, now| node.create_group(now, &[]));
    assert_eq!(create(&mut net), Err(GroupError::TooManyGroups));

    let unwanted = net[BOB].node.groups().next().unwrap().id;
    net[BOB].call(|node, _| node.leave_group(unwanted)).unwrap();
    create(&mut net).unwrap();
    let stored = net[BOB].store.records.keys().filter(|key| key.name[0] == 0x09);
    assert_eq!(stored.count(), GroupInfo::MAX_GROUPS);
}

#[test]
fn a_device_that_joins_no_groups_keeps_nothing_of_one_and_rejects_its_messages() {
    let mut net = Net::with(|who, config| config.joins_groups = who != BOB);
    net.connect(ALICE, BOB);
    let bob = net[BOB].address;
    let group = net[ALICE].call(|node, now| node.create_group(now, &[bob])).unwrap();
    net.run();
    net[ALICE].send(group, Message::new("to all"));
    net.run();

    assert!(matches!(net[ALICE].outcomes()[..], [(_, Outcome::Rejected { .. })]));
    assert_eq!((net[BOB].node.groups().count(), net[BOB].read().len()), (0, 0));
    net.exchange(ALICE, BOB);
}

#[test]
fn a_thirty_third_member_is_refused() {
    let mut net = Net::new();
    let address = |number| reprise_seal::Identity::from_secret([number; 32]).address();
    let others: Vec<_> = (100..132).map(address).collect();
    let mut create = |others: &[_]| net[ALICE].call(|node, now| node.create_group(now, others));
    assert_eq!(create(&others), Err(GroupError::TooManyMembers));
    create(&others[1..]).unwrap();
}
