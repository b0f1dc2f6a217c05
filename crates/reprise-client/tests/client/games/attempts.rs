use reprise_client::games::{Error, Level, Start};

use super::world::*;

fn world() -> World {
    let mut game = walker();
    let mut daily = game.manifest.boards[0].clone();
    daily.name = "daily".into();
    daily.period = Some(reprise_replay::manifest::Recurrence::Daily);
    daily.challenge = Some(reprise_replay::manifest::Challenge { attempts: 2 });
    game.manifest.boards.push(daily);
    World::serving(vec![game], |_| {})
}

impl Device {
    fn attempts_left(&self) -> u32 {
        self.games.challenge_status("walker", "daily").unwrap().attempts_left
    }
}

#[test]
fn an_attempt_is_ranked_on_its_challenge_and_only_its_player_sees_it() {
    let world = world();
    let (device, rival) = (world.device(), world.device());
    assert_eq!(device.attempts_left(), 2);
    let mut run = device.games.start_challenge(&device.game, "daily").unwrap();
    assert_eq!(run.seed(), rival.games.start_challenge(&rival.game, "daily").unwrap().seed());
    run.record(1).unwrap();
    run.submit([].into()).unwrap();

    let verdict = device.accepted();
    let ranked: Vec<_> = verdict.boards.iter().filter(|it| it.standing.is_some()).collect();
    assert_eq!((run.start(), verdict.level), (Start::Challenge, Level::Offline));
    assert!(matches!(&ranked[..], [only] if only.board == "daily"));
    assert_eq!(device.games.replay(&verdict.id).unwrap().frames, 1);
    assert_eq!(rival.games.replay(&verdict.id).unwrap_err().code(), Some("replay_hidden"));
}

#[test]
fn a_lost_answer_costs_no_attempt_even_across_a_kill() {
    let world = world();
    let device = world.device();
    device.games.stock_up(&device.game).unwrap();
    device.proxy.spoil("/tickets", Network::Deaf);
    let lost = device.games.start_challenge(&device.game, "daily");
    assert!(matches!(lost, Err(Error::Unreachable(_))), "{lost:?}");
    assert_eq!(device.attempts_left(), 1);

    let device = device.restart();
    device.reconnect();
    let start = || device.games.start_challenge(&device.game, "daily");
    assert_ne!(start().unwrap().ticket(), start().unwrap().ticket());
    assert_eq!(start().unwrap_err().code(), Some("no_attempts_left"));
}
