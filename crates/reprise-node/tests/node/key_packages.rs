use reprise_seal::{KeyPackage, Time};

use crate::util::*;

fn stock(net: &Net, who: usize) -> usize {
    net.relay.one_time[&net[who].address].len()
}

#[test]
fn everything_works_at_any_date() {
    for year in [1970, 2001, 2038, 2106, 2500] {
        let mut net = Net::at(Timestamp((year - 1970) * 365 * 86_400_000), |_, _| {});
        net.all_go_online([ALICE, BOB]);
        net.exchange(ALICE, BOB);
        net.skip(DAY);
        net.exchange(BOB, ALICE);
    }
}

#[test]
fn a_package_is_backdated_an_hour_and_lives_28_days() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    let package = KeyPackage::read(&net.relay.last_resort[&net[BOB].address]).unwrap();
    let now = Time(net[BOB].now.0 / 1_000);
    let (first, last) = (now.before(HOUR), now.after(28 * DAY));
    assert_eq!([first, last].map(|at| package.check(at)), [Ok(()); 2]);
    assert_eq!(package.check(Time(first.0 - 1)), Err(Refusal::KeyPackageNotYetValid));
    assert_eq!(package.check(Time(last.0 + 1)), Err(Refusal::KeyPackageExpired));
}

#[test]
fn past_28_days_the_inviter_refuses_the_package_and_recovers_when_its_owner_returns() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    net.skip(28 * DAY + MINUTE);
    assert_eq!(net[BOB].node.stats().key_packages, 0, "their secrets are deleted");
    net.go_online(ALICE);
    let id = net.say(ALICE, BOB, "hello");
    net.run();
    assert_eq!(net[ALICE].refusals(), [Refusal::KeyPackageExpired]);
    assert_eq!(net[ALICE].stage(id), Stage::Unsealed);

    net.go_online(BOB);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}

#[test]
fn past_28_days_the_invited_refuses_the_welcome_and_the_message_is_sealed_anew() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    net.skip(28 * DAY - MINUTE);
    let id = net.say(ALICE, BOB, "hello");
    net.go_online(ALICE);
    net.skip(2 * MINUTE);
    net.go_online(BOB);
    assert_eq!(net[BOB].refusals(), [Refusal::KeyPackageExpired]);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
    assert_eq!(net[ALICE].node.stats().sealed, 2);
}

#[test]
fn two_inviters_use_the_same_one_time_package_and_both_end_up_talking() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    let bobs = net.relay.one_time.get_mut(&net[BOB].address.clone()).unwrap();
    *bobs = vec![bobs[0].clone(); 2];
    for inviter in [ALICE, CAROL] {
        net.say(inviter, BOB, inviter);
        net.go_online(inviter);
    }
    net.go_online(BOB);
    assert_eq!(net[BOB].refusals(), [Refusal::KeyPackageUnknown]);
    assert_eq!(net[BOB].read(), ["0", "2"]);
}

#[test]
fn the_last_resort_serves_everyone_once_the_stock_is_gone_and_the_stock_is_replenished() {
    let mut net = Net::with(|_, config| config.relay_stock = 2);
    net.visit_relay(ERIN);
    for inviter in ALICE..ERIN {
        net.say(inviter, ERIN, inviter);
        net.visit_relay(inviter);
    }
    assert_eq!(stock(&net, ERIN), 0);
    net.go_online(ERIN);
    assert_eq!((net[ERIN].read(), net[ERIN].refusals()), (numbers(0..4), vec![]));
    assert_eq!((stock(&net, ERIN), net[ERIN].node.stats().key_packages), (2, 2 + 1));
}

#[test]
fn a_device_that_stays_online_replaces_its_last_resort_before_it_expires() {
    let mut net = Net::new();
    net.go_online(BOB);
    (0..30).for_each(|_| net.wait(DAY));
    let package = KeyPackage::read(&net.relay.last_resort[&net[BOB].address]).unwrap();
    assert!(package.expires().since(Time(net[BOB].now.0 / 1_000)) > 13 * DAY);
}

#[test]
fn a_device_that_lost_its_store_replaces_its_useless_stock() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    net[BOB].lose_store();
    net.all_go_online([BOB, ALICE]);
    assert_eq!(stock(&net, BOB), 16);
    net.exchange(ALICE, BOB);
    assert_eq!(net[BOB].refusals(), []);
}
