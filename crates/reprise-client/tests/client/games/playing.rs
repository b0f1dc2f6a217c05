use std::fs;

use reprise_client::{
    Capacity, Message, SendError,
    games::{BoardQuery, Check, Ending, Error, Games, Level, Progress, Start},
};
use reprise_replay::ReplayFile;
use tempfile::tempdir;

use super::world::*;
use crate::support::*;

#[test]
fn an_online_run_is_ranked_and_its_replay_can_be_read() {
    let world = World::new();
    let device = world.device();
    let player = device.games.rename("Zoë 🚀").unwrap();
    let mut run = device.record(20);
    let Check::Verified { stats, .. } = device.games.check(&run.replay()) else { panic!() };
    let id = run.submit(stats.clone()).unwrap();
    assert!(matches!(run.submit(stats.clone()), Err(Error::RunEnded)));

    let verdict = device.verdict();
    let Ending::Accepted(accepted) = verdict.ending else { panic!("{verdict:?}") };
    assert_eq!((run.start(), Some(verdict.id)), (Start::Fresh, id));
    assert_eq!((&accepted.stats, accepted.level), (&stats, Level::Online));
    let entry = device.games.entry("walker", "main", &player.id, None).unwrap().unwrap();
    assert_eq!((entry.rank, entry.value, &entry.player), (1, stats["score"], &player));
    assert_eq!(device.games.entry("walker", "main", "no/body?", None).unwrap(), None);

    let replay = device.games.replay(&entry.run).unwrap();
    assert!(replay.inputs(&device.game).unwrap().eq((0..20).map(|frame| frame % 15)));
    assert_eq!((replay.seed, replay.receipt), (run.seed(), Some(accepted.receipt)));
    assert_eq!(device.restart().games.player().unwrap(), player);
}

#[test]
fn runs_played_offline_are_ranked_once_when_the_app_is_next_opened_online() {
    let (world, folder) = (World::new(), tempdir().unwrap());
    let proxy = Proxy::to(&world.url);
    let open = |network| {
        proxy.set(network);
        open_games(&on_disk(&folder, world.time.config(alice())), &proxy.url)
    };
    let games = open(Network::Up);
    games.stock_up(&games.game("walker").unwrap()).unwrap();
    drop(games);

    let games = open(Network::Down);
    let game = games.game("walker").unwrap();
    let tickets = [10, 20, 30].map(|frames| {
        let mut run = games.start(&game).unwrap();
        (0..frames).for_each(|_| run.record(1).unwrap());
        run.submit([].into()).unwrap();
        assert_eq!(run.start(), Start::Stocked);
        run.ticket().unwrap().to_owned()
    });
    assert!(games.waiting().unwrap().iter().map(|run| &run.ticket).eq(&tickets));
    drop(games);

    let games = open(Network::Up);
    until(|| games.waiting().unwrap().is_empty());
    drop(games);
    let games = open(Network::Down);
    let verdicts = games.verdicts(10, NO_WAIT).unwrap();
    assert!(verdicts.iter().map(|verdict| &verdict.ticket).eq(&tickets));
    for verdict in verdicts {
        assert!(matches!(verdict.ending, Ending::Accepted(run) if run.level == Level::Offline));
        games.confirm_verdict(verdict.id).unwrap();
    }
    drop(games);
    assert_eq!(open(Network::Up).verdict(NO_WAIT).unwrap(), None);
    assert!(!holds(&fs::read(folder.path().join("courier.db")).unwrap(), tickets[0].as_bytes()));
}

#[test]
fn a_better_run_that_waited_offline_outranks_a_worse_one_online() {
    let world = World::new();
    let device = world.offline_device();
    let better = device.play(100);
    device.await_setback();
    device.proxy.set(Network::Up);
    let worse = device.play(1);

    let mut settled = [device.accepted(), device.accepted()].map(|run| (run.level, run.id));
    settled.sort();
    assert_eq!(settled, [(Level::Offline, better.clone()), (Level::Online, worse.clone())]);
    assert_eq!(device.board(), [better]);
    let online = usual(|it: &mut BoardQuery| it.level = Some(Level::Online));
    let entries = device.games.board("walker", "main", &online).unwrap().entries;
    assert_eq!((entries.len(), &entries[0].run, entries[0].level), (1, &worse, Level::Online));
}

#[test]
fn a_run_that_loses_its_network_midway_falls_back_to_offline() {
    let world = World::new();
    let device = world.device();
    let mut run = device.record(10);
    device.proxy.set(Network::Down);
    run.submit([].into()).unwrap();
    device.await_setback();
    assert_eq!(device.games.waiting().unwrap()[0].progress, Progress::Waiting);

    device.proxy.set(Network::Up);
    world.time.pass(DAY / 24, &device.client);
    assert_eq!((run.start(), device.accepted().level), (Start::Fresh, Level::Offline));
}

#[test]
fn a_board_is_read_a_page_at_a_time() {
    let world = World::new();
    let devices = [100, 30, 1].map(|frames| {
        let device = world.device();
        device.play(frames);
        device.accepted();
        device
    });
    let mut query = usual(|it: &mut BoardQuery| it.limit = Some(2));
    let pages = [(); 2].map(|()| {
        let page = devices[0].games.board("walker", "main", &query).unwrap();
        query.cursor = page.next;
        Vec::from_iter(page.entries.iter().map(|entry| entry.rank))
    });
    assert_eq!((pages, query.cursor), ([vec![1, 2], vec![3]], None));

    let (games, all) = (&devices[2].games, BoardQuery::default());
    let whole = games.board("walker", "main", &all).unwrap();
    let ids = [0, 2].map(|at| whole.entries[at].player.id.as_str());
    let mut two = all.clone();
    (two.limit, two.period) = (Some(2), Some(whole.period.start));
    let around = games.around("walker", "main", ids[1], &two).unwrap();
    assert_eq!((&around.entries[..], around.total), (&whole.entries[1..], 3));
    two.cursor = around.prev;
    let back = games.board("walker", "main", &two).unwrap();
    assert_eq!(back.entries[0], whole.entries[0]);
    let among = games.among("walker", "main", &ids, &all).unwrap();
    assert_eq!(Vec::from_iter(among.entries.iter().map(|entry| entry.rank)), [1, 3]);
    assert_eq!(games.history("walker", "main", &all).unwrap().runs[0].frames, 1);
    assert_eq!(games.periods("walker", "main", &all).unwrap().periods[0].total, 3);

    let missing = devices[0].games.board("walker", "../main", &BoardQuery::default());
    assert_eq!(missing.unwrap_err().code(), Some("board_not_found"));
}

#[test]
fn a_recordings_checkpoints_go_into_its_replay_file() {
    let world = World::new();
    let device = world.device();
    let mut run = device.games.practice(&device.game, 1);
    for (input, score) in [(1, 10), (2, 20)] {
        run.record(input).unwrap();
        run.checkpoint([("score".into(), score)].into()).unwrap();
    }
    let error = run.checkpoint([("scroe".into(), 0)].into()).unwrap_err();
    assert!(error.to_string().contains("\"scroe\" is not a stat"), "{error}");

    let file = ReplayFile::read(run.replay().to_json().as_bytes()).unwrap();
    let noted = file.checkpoints.iter().map(|it| (it.frames, it.stats["score"]));
    assert_eq!(Vec::from_iter(noted), [(1, 10), (2, 20)]);
}

#[test]
fn a_refused_run_and_an_expired_one_keep_their_tapes() {
    let world = World::new();
    let device = world.device();
    device.games.stock_up(&device.game).unwrap();
    device.record(3).submit([("score".into(), -1)].into()).unwrap();
    let verdict = device.verdict();
    assert!(matches!(verdict.ending, Ending::Refused { code, .. } if code == "result_mismatch"));
    let file = ReplayFile::read(verdict.replay.to_json().as_bytes()).unwrap();
    assert_eq!((file.seed.0, &*file.into_submission().tape), (verdict.replay.seed, "EAI="));

    device.proxy.set(Network::Down);
    device.play(3);
    let expires_at = world.time.now().after(30 * DAY);
    world.time.pass(33 * DAY, &device.client);
    assert_eq!(device.games.waiting().unwrap()[0].expires_at, expires_at);
    device.await_setback();
    device.reconnect();
    let verdict = device.verdict();
    assert!(matches!(verdict.ending, Ending::Refused { code, .. } if code == "ticket_expired"));
    assert_eq!(verdict.replay.tape, [0x10, 0x02]);
}

#[test]
fn room_is_set_aside_before_play_and_no_ticket_is_spent_without_it() {
    let world = World::new();
    let mut config = world.config();
    config.delivery.outbox = Capacity { count: 2, bytes: 1 << 20 };
    config.delivery.max_message_bytes = 600;
    let device = world.device_with(config).gone_offline();
    let mut run = device.record(0);
    device.client.send(bob(), Message::new("mine").pinned()).unwrap();
    let refused = device.games.start(&device.game);
    let full = matches!(
        refused,
        Err(Error::Client(reprise_client::Error::Refused(SendError::OutboxFull)))
    );
    assert!(full && device.games.tickets_left(&device.game).unwrap() == 9);

    assert!(matches!(run.record(16), Err(Error::InvalidInput(_))));
    while run.record(1).is_ok() {}
    assert!(matches!(run.record(1), Err(Error::TapeFull(frames)) if frames == run.max_frames()));
    assert!(matches!(run.submit([("scroe".into(), 1)].into()), Err(Error::InvalidInput(_))));
    let widest = device.game.stats.iter().map(|stat| (stat.clone(), i64::MIN)).collect();
    assert!(run.submit(widest).unwrap().is_some());
}

#[test]
fn the_app_and_the_games_each_read_only_their_own() {
    let world = World::new();
    let (device, friend) = (world.device(), world.device());
    device.play(5);
    until(|| device.games.waiting().unwrap().is_empty());
    join(&device.client, &friend.client);
    let to = device.client.address();
    let challenge = friend.games.send_challenge(to, &friend.record(0).replay()).unwrap();
    until(|| friend.client.status(challenge).unwrap().is_none());
    let like_a_letter = [0xb1, 1, 0xff];
    let sent = friend.client.send(to, Message::new(like_a_letter)).unwrap();
    assert_delivered(&friend.client, &[sent]);
    let own = device.client.send(bob(), Message::new("mine").key("run 1")).unwrap();
    device.client.cancel(own).unwrap();

    device.kill();
    let client = reprise_client::Client::with_store(device.store.revived(), device.config).unwrap();
    let ready = client.wait(10, NO_WAIT).unwrap();
    assert!(ready.received.iter().map(|message| &message.payload).eq([&like_a_letter]));
    assert!(ready.settled.iter().map(|event| event.id).eq([own]));

    let games = open_games(&client, &world.url);
    assert_eq!(games.verdicts(10, NO_WAIT).unwrap().len(), 1);
    games.confirm_challenge(games.challenge(NO_WAIT).unwrap().unwrap().id).unwrap();
    assert_eq!(games.challenge(NO_WAIT).unwrap(), None);
    assert_eq!(client.wait(10, NO_WAIT).unwrap(), ready);
}

#[test]
fn opening_takes_a_plain_url_and_a_client_with_no_games_open() {
    let (world, client) = (World::new(), in_memory(alice()));
    for url in ["", "example.org", "ftp://example.org", "http://a@example.org", "http://e.org?a"] {
        assert!(matches!(Games::open(&client, url), Err(Error::InvalidInput(_))), "{url}");
    }
    let games = open_games(&client, &world.url);
    assert!(matches!(Games::open(&client, &world.url), Err(Error::AlreadyOpen)));
    assert_eq!(games.game("nothing").unwrap_err().code(), Some("game_not_found"));
    drop(games);
    open_games(&client, &format!("{}/", world.url)).game("walker").unwrap();
}
