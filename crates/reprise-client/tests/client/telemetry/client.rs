use std::{collections::BTreeMap, time::Duration};

use reprise_client::{
    Address, Carry, Carrying, Client, Config, Error, Message, Notice, WhenFull,
    telemetry::{self, Schema, Telemetry},
};
use reprise_telemetry::wire::{QUEUE_DEPTH, SeriesData};
use tempfile::TempDir;

use super::World;
use crate::support::*;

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
