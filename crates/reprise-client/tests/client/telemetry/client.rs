use std::{collections::BTreeMap, time::Duration};

use reprise_client::{
    Acknowledge, Address, Carry, Carrying, Client, Config, Error, Message, Notice, WhenFull,
    store::Store,
    telemetry::{self, Schema, Telemetry},
};
use reprise_telemetry::wire::{QUEUE_DEPTH, SeriesData};
use tempfile::TempDir;

use super::World;
use crate::{
    failing_store::{Faulty, broken},
    support::*,
};

struct Watched {
    world: World,
    telemetry: Telemetry,
    time: Time,
}

impl Watched {
    fn new() -> Self {
        let world = World::default();
        let mut config = world.config();
        config.schema = Client::telemetry_schema();
        let telemetry = Telemetry::in_memory(config).unwrap();
        telemetry.turn_on().unwrap();
        Self { world, telemetry, time: Time::default() }
    }

    fn config(&self, me: Address) -> Config {
        let mut config = self.time.config(me);
        config.telemetry = Some(self.telemetry.clone());
        config
    }

    fn uploaded(&self) -> Vec<SeriesData> {
        self.telemetry.flush().unwrap();
        self.world.batches.lock().iter().flat_map(|batch| batch.series.clone()).collect()
    }

    /// By `kind reason`: a count, or a queue's greatest depth.
    fn figures(&self) -> BTreeMap<String, u64> {
        let mut figures = BTreeMap::new();
        for series in self.uploaded() {
            let figure = figures.entry(format!("{} {}", series.kind, series.reason)).or_default();
            let peaks = series.rollups.iter().map(|rollup| rollup.peak.get().into());
            *figure = match series.kind.as_str() {
                QUEUE_DEPTH => peaks.fold(*figure, u64::max),
                _ => *figure + series.events(),
            };
        }
        figures
    }
}

#[test]
fn each_delivery_counts_once_with_its_latency_however_late_it_is_confirmed() {
    let (watched, folder, receiver) = (Watched::new(), TempDir::new().unwrap(), in_memory(bob()));
    let mut ids = send_numbers(&on_disk(&folder, watched.config(alice())), bob(), 1);
    let sender = on_disk(&folder, watched.config(alice()));
    watched.time.pass(Duration::from_secs(1), &sender);
    ids.extend(send_numbers(&sender, bob(), 2));
    watched.time.pass(Duration::from_secs(2), &sender);
    join(&sender, &receiver);
    super::until(|| sender.settled_many(9, NO_WAIT).unwrap().len() == 3);
    drop(sender);

    let sender = on_disk(&folder, watched.config(alice()));
    sender.cancel(sender.send(carol(), Message::new("never mind")).unwrap()).unwrap();
    sender.confirm_all_settled(ids).unwrap();
    let delivered =
        watched.uploaded().into_iter().filter(|it| it.kind.as_str() == "sends_delivered");
    let latencies: Vec<_> = delivered.flat_map(|it| it.rows).map(|row| row.value.get()).collect();
    assert_eq!(latencies, [3_000, 2_000, 2_000]);
    let figures = watched.figures();
    assert_eq!([figures["sends_failed cancelled"], figures["link_changes peer_up"]], [1, 1]);
}

#[test]
fn a_message_to_a_group_ends_once_across_restarts() {
    let (watched, folder) = (Watched::new(), TempDir::new().unwrap());
    let sender = on_disk(&folder, watched.config(alice()));
    let group = sender.create_group(&[bob(), carol()]).unwrap();
    sender.cancel(sender.send(group, Message::new("never mind")).unwrap()).unwrap();
    drop(sender);

    send_numbers(&on_disk(&folder, watched.config(alice())), bob(), 1);
    assert_eq!(watched.figures()["sends_failed cancelled"], 1);
}

#[test]
fn a_flood_of_evictions_is_counted_exactly_under_the_ceiling_that_the_app_shares() {
    let watched = Watched::new();
    let mut config = watched.config(alice());
    (config.delivery.outbox.count, config.delivery.when_full) = (50, WhenFull::Evict);
    let sender = Client::in_memory(config).unwrap();
    send_numbers(&sender, bob(), 650);
    sender.send(bob(), Message::new("").key("k".repeat(9_999))).unwrap_err();
    watched.telemetry.emit_named("sends_failed", "evicted", 0).unwrap();

    let figures = watched.figures();
    let names = ["sends_failed evicted", "sends_refused key_too_long", "queue_depth outbox"];
    assert_eq!(names.map(|name| figures[name]), [601, 1, 50]);
    assert_eq!(watched.telemetry.stats().dropped.held_back, 101);
}

#[test]
fn a_message_that_its_receiver_puts_off_is_counted_as_deferred() {
    let (watched, mut answering) = (Watched::new(), config(bob()));
    answering.delivery.acknowledge = Acknowledge::WhenAnswered;
    answering.delivery.inbox.count = 2;
    let sender = Client::in_memory(watched.config(alice())).unwrap();
    let receiver = Client::in_memory(answering).unwrap();
    introduce(&receiver, &sender);
    send_numbers(&sender, bob(), 3);
    join(&sender, &receiver);

    let deferrals = || {
        let figures = watched.figures();
        let count = |why| figures.get(&format!("sends_deferred {why}")).copied().unwrap_or(0);
        ["receiver_not_yet", "receiver_full"].map(count)
    };
    super::until(|| deferrals().iter().sum::<u64>() >= 3);
    assert_eq!(deferrals(), [2, 1]);
}

#[test]
fn an_ending_that_landed_although_its_commit_failed_is_counted() {
    let (watched, store) = (Watched::new(), Faulty::default());
    let sender = Client::with_store(store.clone(), watched.config(alice())).unwrap();
    let id = sender.send(bob(), Message::new("never mind")).unwrap();
    store.commit_with(|store, batch| store.commit(batch).and(Err(broken())));
    sender.cancel(id).unwrap_err();
    drop(sender);
    assert_eq!(watched.figures().get("sends_failed cancelled"), Some(&1));
}

#[test]
fn carrying_is_counted_at_both_ends() {
    let (at_sender, at_carrier) = (Watched::new(), Watched::new());
    let mut config = at_carrier.config(carol());
    config.carry = Some(Carry::default());
    let sender = Client::in_memory(at_sender.config(alice())).unwrap();
    let (carrier, receiver) = (Client::in_memory(config).unwrap(), in_memory(bob()));
    introduce(&receiver, &carrier);
    send_numbers(&sender, bob(), 1);
    join(&sender, &carrier);
    await_notice(&sender, |notice| matches!(notice, Notice::Held { .. }).then_some(()));
    await_notice(&carrier, |notice| (notice == Notice::Carrying(Carrying::Took)).then_some(()));

    assert!(at_carrier.figures()["packets_carried took"] >= 1);
    assert_eq!(at_sender.figures()["sends_held carrier"], 1);
}

#[test]
fn a_forged_packet_is_counted_by_its_reason() {
    let (watched, impostor) = (Watched::new(), in_memory(carol()));
    let client = Client::in_memory(watched.config(alice())).unwrap();
    let link = client.attach(link_to(bob())).unwrap();
    send_numbers(&impostor, alice(), 1);
    link.deliver(impostor.respond(alice(), Vec::new()).unwrap()).unwrap();
    await_notice(&client, |notice| matches!(notice, Notice::Refused { .. }).then_some(()));
    assert!(watched.figures()["seal_failures forged"] >= 1);
}

#[test]
fn a_client_refuses_telemetry_that_lacks_its_events() {
    let mut config = config(alice());
    let own = telemetry::Config::new(Schema::new(), World::default());
    config.telemetry = Some(Telemetry::in_memory(own).unwrap());
    assert!(matches!(Client::in_memory(config), Err(Error::TelemetrySchema)));
}

#[test]
fn every_answer_to_a_run_has_a_reason() {
    let manual = include_str!("../../../../../docs/score-integrity.md");
    let (_, table) = manual.split_once("| check | status | `code` |\n").unwrap();
    let cells = table.lines().map_while(|row| row.rsplit('|').nth(1));
    let codes: Vec<_> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let schema = Client::telemetry_schema();
    assert!(codes.len() > 10);
    for code in codes {
        assert!(schema.series("runs_submitted", code).is_ok(), "{code} has no reason");
    }
}

#[test]
fn what_ends_while_it_is_off_is_never_counted_and_what_ends_after_is() {
    let (watched, receiver) = (Watched::new(), in_memory(bob()));
    let sender = Client::in_memory(watched.config(alice())).unwrap();
    watched.telemetry.turn_off().unwrap();
    let ends = join(&sender, &receiver);
    send_numbers(&sender, bob(), 3);
    super::until(|| sender.settled_many(9, NO_WAIT).unwrap().len() == 3);
    ends[0].close();
    let waiting = send_numbers(&sender, bob(), 2);

    watched.telemetry.turn_on().unwrap();
    assert!(sender.cancel(waiting[0]).unwrap());
    join(&sender, &receiver);
    super::until(|| sender.settled_many(9, NO_WAIT).unwrap().len() == 5);
    let sends = watched.figures().into_iter().filter(|(name, _)| name.starts_with("sends_"));
    let expected = [("sends_delivered resumed".into(), 1), ("sends_failed cancelled".into(), 1)];
    assert_eq!(Vec::from_iter(sends), expected);
}
