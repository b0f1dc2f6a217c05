use crate::util::*;

#[test]
fn a_restart_with_a_full_outbox_loses_nothing_whatever_order_frames_arrive_in() {
    let mut net = Net::acquainted();
    let ids: Vec<_> = (0..500).map(|number| net.say(ALICE, BOB, number)).collect();
    let before_the_restart = net[ALICE].intercept();
    net[BOB].hear(link(ALICE), before_the_restart.iter().skip(1).step_by(3));
    [ALICE, BOB].into_iter().for_each(|who| net[who].restart());

    let (alice, bob) = (net[ALICE].address.peer(), net[BOB].address.peer());
    net[BOB].link_up(link(ALICE), LinkInfo::to(alice));
    net[ALICE].link_up(link(BOB), LinkInfo::to(bob));
    let after = net[ALICE].intercept();
    net[BOB].hear(link(ALICE), after.iter().rev().chain(&before_the_restart));
    net.wait(MINUTE);

    assert_eq!(net[BOB].read(), numbers(0..500));
    let mut outcomes = net[ALICE].outcomes();
    outcomes.sort_by_key(|&(id, _)| id);
    assert!(outcomes.into_iter().eq(ids.into_iter().map(|id| (id, delivered()))));
    assert_eq!((net[ALICE].node.stats().sealed, net[BOB].refusals()), (0, vec![]));
}

#[test]
fn a_message_sealed_after_a_restart_has_a_fresh_key() {
    let mut net = Net::acquainted();
    (0..3).for_each(|number| _ = net.say(ALICE, BOB, number));
    net.run();
    net[ALICE].restart();
    net.say(ALICE, BOB, 3);
    net.connect(ALICE, BOB);
    assert_eq!((net[BOB].read(), net[BOB].refusals()), (numbers(0..4), vec![]));
}

#[test]
fn killed_between_decrypting_and_storing_it_reads_the_frame_once() {
    let mut net = Net::acquainted();
    let id = net.say(ALICE, BOB, "hello");
    let frame = net[ALICE].intercept();
    let bob = &mut net[BOB];
    bob.node.handle(bob.now, Input::Packet(link(ALICE), &frame[0]));
    assert!(matches!(bob.node.poll(), Some(Output::Commit(_))));
    assert_eq!(bob.node.poll(), None, "no ACK leaves before the commit");
    bob.restart();

    net.connect(ALICE, BOB);
    net[BOB].hear(link(ALICE), &frame);
    assert_eq!((net[BOB].read(), net[BOB].refusals()), (vec!["hello".into()], vec![]));
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}

#[test]
fn whichever_commit_of_a_first_contact_fails_the_message_arrives_once() {
    for (who, rounds) in [(BOB, 0), (ALICE, 1), (BOB, 2), (ALICE, 3)] {
        let mut net = Net::new();
        net.connect(ALICE, BOB);
        let id = net.say(ALICE, BOB, "hello");
        for (from, to) in [(ALICE, BOB), (BOB, ALICE)].into_iter().cycle().take(rounds) {
            let packets = net[from].intercept();
            net[to].hear(link(from), &packets);
        }
        net[who].commits_to_fail = 1;
        net.wait(5 * MINUTE);
        assert_eq!(net[who].commits_to_fail, 0);
        assert_eq!(net[BOB].read(), ["hello"], "{who} after {rounds}");
        assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
    }
}

#[test]
fn an_idle_peer_is_unloaded_and_carries_on_where_it_was() {
    let mut net = Net::new();
    net.all_go_online([ALICE, BOB]);
    net.exchange(ALICE, BOB);
    net[BOB].node.unload_idle_peers();
    assert_eq!(net[BOB].node.stats().courier.loaded_peers, 0);
    net.exchange(ALICE, BOB);
    assert_eq!(net[BOB].refusals(), []);
}

#[test]
fn records_of_a_newer_release_stop_the_load_and_are_left_alone() {
    let mut net = Net::acquainted();
    let mut store = net[ALICE].store.clone();
    let (_, record) = store.records.iter_mut().find(|(key, _)| key.name[0] == 0x08).unwrap();
    *record = [2, 0xa1, 0x8e, 0x0c, 0x3c].into();
    let rng = <chacha20::ChaCha8Rng as reprise_seal::rand_core::SeedableRng>::seed_from_u64(0);
    let mut node = Node::new(Config::default(), net[ALICE].identity.clone(), rng);
    let error = reprise_courier::store::Store::restore(&mut store, &mut node).unwrap_err();
    assert!(error.to_string().contains("format 2"), "{error}");
    net.exchange(ALICE, BOB);
}
