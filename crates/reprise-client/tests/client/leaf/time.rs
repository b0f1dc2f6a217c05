//! A leaf has no clock, and those that tell it the date may be wrong.

use std::time::Duration;

use reprise_client::{Message, Rebuff};
use reprise_leaf::{Error, Time};

use super::{
    phone::Phone,
    world::{DATES, DAY, DELIVERED, Plan, SECOND, World, YEAR},
};

fn today(world: &World) -> Time {
    Time(world.now.0 / 1_000)
}

fn set_ahead(world: &mut World, by: Duration) {
    world.phone.ahead = by.as_millis() as i64;
}

#[test]
fn after_a_year_in_a_drawer_it_pairs_with_a_new_phone_and_talks() {
    for (date, was_used) in DATES.into_iter().flat_map(|date| [(date, false), (date, true)]) {
        let mut world: World = World::new(Plan::at(date));
        if was_used {
            world.pair();
            world.converse(1);
        }
        world.leave_in_a_drawer(YEAR);
        assert!(today(&world).since(world.leaf.date()) >= YEAR);

        world.swap(world.another_phone());
        world.pair();
        world.converse(1);
        assert_eq!((world.leaf.date(), world.leaf.take_refusal()), (today(&world), None));
    }
}

#[test]
fn no_date_below_the_stored_floor_is_taken_from_a_phone_or_from_the_firmware() {
    for date in DATES {
        let mut world: World = World::paired(Plan::at(date));
        world.leave_in_a_drawer(YEAR);
        world.converse(1);
        let floor = today(&world).before(DAY);
        world.reboot();
        assert_eq!(world.leaf.date(), floor);

        let behind = Rebuff::ClockBehind { floor };
        assert_eq!(
            world.leaf.set_date(world.uptime, floor.before(SECOND)),
            Err(Error::Date(behind))
        );
        world.phone.ahead = -((DAY + SECOND).as_millis() as i64);
        world.talk();
        assert_eq!((world.phone.rebuffs(), world.leaf.connected()), (vec![behind], None));

        world.phone.ahead = -(DAY.as_millis() as i64);
        world.converse(1);
        world.leaf.set_date(world.uptime, floor.after(YEAR)).unwrap();
        world.reboot();
        assert_eq!(world.leaf.date(), floor.after(YEAR - DAY));
    }
}

#[test]
fn the_date_is_written_once_a_day_however_often_it_is_told() {
    let mut world: World = World::paired(Plan::at(DATES[1]));
    world.talk();
    let hours_with_a_write = (0..72).filter(|_| {
        let writes = world.flash.operations();
        world.leave_in_a_drawer(DAY / 24);
        world.talk();
        assert_eq!(world.leaf.date(), today(&world));
        world.flash.operations() > writes
    });
    assert_eq!(hours_with_a_write.count(), 3);
}

#[test]
fn a_date_far_ahead_ends_no_message_and_the_label_puts_it_right() {
    for date in DATES {
        let mut world: World = World::paired(Plan::at(date));
        let owner = world.swap(world.another_phone());
        world.pair();
        let run = Message::new("a finished run");
        let waiting = world.call(|leaf, uptime| leaf.send(uptime, owner.address(), run.clone()));

        set_ahead(&mut world, 50 * YEAR);
        world.talk();
        world.converse(2);
        assert_eq!(world.leaf.date(), today(&world).after(50 * YEAR));
        let sealed_ahead = world.send("sealed in the future");
        world.tell_leaf(vec![]);
        world.reboot();
        set_ahead(&mut world, Duration::ZERO);
        world.talk_for(60);
        assert!(matches!(world.phone.rebuffs()[..], [Rebuff::ClockBehind { .. }]));
        assert_eq!((world.leaf.outbox().count(), world.events()), (2, vec![]));

        let recording = world.recorded[0].clone();
        world.pair();
        assert_eq!(
            (world.leaf.date(), world.events()),
            (today(&world), vec![(sealed_ahead, DELIVERED)])
        );
        assert_eq!(world.phone.read(), ["sealed in the future"]);
        let writes = world.flash.operations();
        world.tell_leaf(recording);
        assert_eq!((world.flash.operations(), world.leaf.date()), (writes, today(&world)));
        assert_eq!(world.leaf.connected(), Some(world.phone.address()));
        world.converse(1);

        // The other phone does not have to pair again.
        world.swap(owner);
        world.reboot();
        world.until(|world| world.leaf.outbox().next().is_none());
        assert_eq!(
            (world.events(), world.phone.read()),
            (vec![(waiting, DELIVERED)], vec!["a finished run".into()])
        );
        world.converse(1);
    }
}

#[test]
fn a_phone_that_has_gone_uses_up_no_more_than_a_minute_of_attempts() {
    let mut world: World = World::paired(Plan::at(DATES[1]));
    let id = world.send("patient");
    while world.uptime < DAY {
        world.tell_leaf(vec![]);
        let wait = world.leaf.poll(world.uptime).unwrap();
        world.pass(wait);
    }
    assert!(world.leaf.connected().is_none() && world.leaf.outbox().all(|it| it.attempts < 6));
    world.until(|world| world.leaf.outbox().next().is_none());
    assert_eq!(world.events(), [(id, DELIVERED)]);
}
