use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use reprise_client::{
    Client,
    telemetry::{Answer, Config, Telemetry, Uplink},
};
use reprise_telemetry::wire::Batch;

use super::world::*;

#[derive(Clone, Default)]
struct Counts(Arc<Mutex<BTreeMap<String, u64>>>);

impl Uplink for Counts {
    fn post(&self, batch: &[u8]) -> Answer {
        let series = Batch::decode(batch).unwrap().series.into_iter();
        for series in series.filter(|series| series.kind.as_str() == "runs_submitted") {
            *self.0.lock().entry(series.reason.to_string()).or_default() += series.events();
        }
        Answer::status(204)
    }
}

#[test]
fn each_setback_and_each_verdict_is_counted_once() {
    let (world, counts) = (World::new(), Counts::default());
    let telemetry = Telemetry::in_memory(Config::new(Client::telemetry_schema(), counts.clone()));
    let (telemetry, mut config) = (telemetry.unwrap(), world.config());
    telemetry.turn_on().unwrap();
    config.telemetry = Some(telemetry.clone());
    let device = world.device_with(config).gone_offline();
    device.play(5);
    device.await_setback();
    device.reconnect();
    let verdict = device.verdict();
    device.games.confirm_verdict(verdict.id).unwrap();
    device.record(5).submit([("score".into(), -1)].into()).unwrap();
    device.verdict();

    telemetry.flush().unwrap();
    let wanted = ["accepted", "result_mismatch", "unreachable"].map(|reason| (reason.into(), 1));
    assert_eq!(*counts.0.lock(), wanted.into());
}
