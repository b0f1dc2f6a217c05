use proptest::prelude::*;
use reprise_telemetry::{Answer, Dropped, Timestamp};

use crate::device::*;

#[derive(Debug, Clone)]
enum Step {
    Fail { reasons: usize, times: u64 },
    Tick(u64),
    SetBack(u64),
    Flush,
    Save,
    FailToSave,
    Upload(Answer),
    UploadAndLoseTheAnswer,
    Crash,
    DamageLastBatch,
    TurnOffAndOn,
}

fn step() -> impl Strategy<Value = Step> {
    let answers = [204, 204, 422, 429, 500].map(Answer::status).into_iter().chain([Answer::Lost]);
    prop_oneof![
        8 => (1..30_usize, 1..600_u64).prop_map(|(reasons, times)| Step::Fail { reasons, times }),
        8 => prop_oneof![0..HOUR, 0..5 * DAY].prop_map(Step::Tick),
        1 => (0..3 * DAY).prop_map(Step::SetBack),
        4 => Just(Step::Flush),
        8 => Just(Step::Save),
        2 => Just(Step::FailToSave),
        6 => proptest::sample::select(Vec::from_iter(answers)).prop_map(Step::Upload),
        3 => Just(Step::UploadAndLoseTheAnswer),
        3 => Just(Step::Crash),
        1 => Just(Step::DamageLastBatch),
        1 => Just(Step::TurnOffAndOn),
    ]
}

fn take(device: &mut Device, step: Step) {
    match step {
        Step::Fail { reasons, times } => (0..reasons).for_each(|n| _ = device.fail(n, times)),
        Step::Tick(time) => {
            device.now += time;
            device.pipe.tick(Timestamp(device.now));
        }
        Step::SetBack(time) => device.now -= time,
        Step::Flush => device.pipe.flush(Timestamp(device.now)),
        Step::Save => device.save(),
        Step::FailToSave => device.pipe.take_changes().map_or((), |_| device.pipe.save_failed()),
        Step::Upload(answer) => {
            device.answer = answer;
            device.upload();
        }
        Step::UploadAndLoseTheAnswer => {
            (device.answer, device.lost_ones_arrive) = (Answer::Lost, true);
            device.upload();
            device.lost_ones_arrive = false;
        }
        Step::Crash => device.crash(),
        Step::DamageLastBatch => {
            device.disk.values_mut().skip(1).next_back().map(Vec::clear);
            device.crash();
        }
        Step::TurnOffAndOn => {
            device.pipe.turn_off();
            device.pipe.turn_on();
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..Default::default() })]

    /// What the ingest got is the witness. A batch that it got may be written off as well, when the
    /// device lost it without learning that it had arrived.
    #[test]
    fn the_books_balance_at_every_moment(steps in proptest::collection::vec(step(), 1..60)) {
        let mut device = Device::with(|limits| limits.store_bytes = SMALL_STORE);
        let (mut handed, mut handed_when_saved, mut in_doubt) = (0, 0, false);
        for step in steps {
            match step {
                Step::Fail { reasons, times } => handed += reasons as u64 * times,
                Step::Save => handed_when_saved = handed,
                Step::Crash | Step::DamageLastBatch => {
                    handed = handed_when_saved;
                    in_doubt |= !device.ingested.is_empty();
                }
                _ => {}
            }
            let (unanswered, arrived) =
                (matches!(step, Step::UploadAndLoseTheAnswer), device.ingested.len());
            take(&mut device, step);
            in_doubt |= unanswered && device.ingested.len() > arrived;
            prop_assert_eq!(device.stats().handed, handed);
        }
        device.now += 100 * DAY;
        device.drain();

        let stats = device.stats();
        prop_assert_eq!(stats.queued, 0);
        let (rows, events) = (device.ingested_rows(), device.ingested_failures());
        let Dropped { refused, corrupt, erased, .. } = stats.dropped;
        if in_doubt && stats.uncounted + refused + corrupt + erased > 0 {
            prop_assert!(rows >= stats.sent && events <= handed);
            prop_assert!(events + stats.uncounted >= handed);
        } else {
            prop_assert_eq!((rows, events + stats.uncounted), (stats.sent, handed));
        }
    }
}
