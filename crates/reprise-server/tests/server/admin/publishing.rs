use base64::{Engine, prelude::BASE64_STANDARD};
use reprise_replay::Package;
use reprise_server::{Server, Webhook, replace_operator_token};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use super::Admin;
use crate::util::{Reply, Run, TestApp, TestPlayer, Ticket, echo, status, until};

const CUP: &str = "{ name = 'cup', period = 'daily', challenge = { attempts = 3 } }";

/// The first is what `Admin::new` starts with.
fn version(number: u32) -> Package {
    with_boards(number, "{ name = 'main' }")
}

fn with_boards(number: u32, boards: &str) -> Package {
    echo(&format!("tick_rate = {}\nboards = [{boards}]", 59 + number))
}

fn upload(package: &Package, boards: Option<&str>) -> Value {
    json!({
        "manifest": package.manifest,
        "module": BASE64_STANDARD.encode(&package.module),
        "view": package.view.as_ref().map(|view| BASE64_STANDARD.encode(view)),
        "boards": boards,
    })
}

impl Admin {
    async fn publish(&self, package: &Package, boards: Option<&str>) -> Reply {
        self.post("games", upload(package, boards)).await
    }

    async fn roll_back(&self, package: &Package) -> Reply {
        let path = format!("games/echo/versions/{}/rollback", package.version());
        self.post(&path, json!({ "reason": "it was broken" })).await
    }

    async fn newest(&self) -> String {
        self.app.get("/v1/games/echo").await.field("version")
    }

    async fn board_names(&self) -> Vec<Value> {
        let game = self.app.get("/v1/games/echo").await.json();
        game["boards"].as_array().unwrap().iter().map(|board| board["name"].clone()).collect()
    }

    async fn deeds(&self) -> Vec<String> {
        self.listed("log", "entries", "/action/type").await
    }

    async fn restarted(self, games: Vec<Package>) -> Self {
        Self { app: self.app.restart(games).await, token: self.token }
    }

    async fn ticket_of(&self, player: &TestPlayer, package: &Package) -> Ticket {
        let ask = json!({ "version": package.version() });
        player.ask_for_ticket(&self.app, "echo", ask).await.expect(201).parse()
    }

    /// Sends the head of an upload, and none of its body.
    async fn begin_upload(&self, token: &str, length: usize) -> TcpStream {
        let head = format!(
            "POST /v1/admin/games HTTP/1.1\r\nhost: test\r\nauthorization: Bearer {token}\r\n\
             expect: 100-continue\r\ncontent-length: {length}\r\n\r\n"
        );
        let mut stream = TcpStream::connect(self.app.address).await.unwrap();
        stream.write_all(head.as_bytes()).await.unwrap();
        stream
    }
}

#[tokio::test]
async fn a_new_version_needs_a_choice_of_boards_and_keeping_them_keeps_the_scores() {
    let (admin, ada) = Admin::new().await;
    admin.honest(&ada, 7).await;
    let (held, before) = (ada.ticket(&admin.app, "echo").await, admin.app.dump());
    admin.publish(&version(2), None).await.expect_problem(409, "boards_undecided");
    assert_eq!(admin.app.dump(), before);

    for changed in [true, false] {
        let release = admin.publish(&version(2), Some("keep")).await.expect(200).json();
        let hash = version(2).version();
        let expected = json!({ "game": "echo", "version": hash, "season": 1, "changed": changed });
        assert_eq!(release, expected);
    }
    assert_eq!(admin.deeds().await, ["publish", "new_token", "publish"]);
    assert_eq!(admin.get("log").await.json()["entries"][0]["source"], "api");

    let (bob, compiled) =
        (admin.app.player("Bob").await, admin.app.metric("compilations_total").await);
    assert_eq!(bob.ticket(&admin.app, "echo").await.version, version(2).version());
    admin.honest(&bob, 8).await;
    ada.submit(&admin.app, &held, &Run::of(&[9])).await.expect(201);
    assert_eq!(admin.app.board("main").await, ["1 Ada 9", "2 Bob 8"]);
    assert_eq!(admin.app.metric("compilations_total").await, compiled, "no run compiled it");
}

#[tokio::test]
async fn new_boards_start_empty_and_the_old_ones_stay_and_come_back_with_a_rollback() {
    let (admin, ada) = Admin::new().await;
    let (app, bob) = (&admin.app, admin.app.player("Bob").await);
    admin.honest(&ada, 70).await;
    for changed in [true, false] {
        let release = admin.publish(&version(2), Some("new")).await.expect(200).json();
        assert_eq!([&release["season"], &release["changed"]], [&json!(2), &json!(changed)]);
    }
    assert_eq!(admin.board_names().await, ["main", "main@1"]);
    assert!(app.board("main").await.is_empty());

    // A build that a device has cached.
    let old = admin.ticket_of(&bob, &version(1)).await;
    let placings = bob.submit(app, &old, &Run::of(&[80])).await.expect(201).json()["boards"].take();
    assert_eq!([&placings[0]["board"], &placings[0]["reason"]], ["main", "other_season"]);
    assert_eq!(placings[1]["board"], "main@1");
    assert_eq!(ada.play(app, &[5]).await.json()["boards"].as_array().unwrap().len(), 1);
    assert_eq!(app.board("main").await, ["1 Ada 5"]);
    assert_eq!(app.board("main@2").await, ["1 Ada 5"]);
    assert_eq!(app.board("main%401").await, ["1 Bob 80", "2 Ada 70"]);

    let of_second = bob.ticket(app, "echo").await;
    assert_eq!(admin.roll_back(&version(1)).await.expect(200).json()["season"], 1);
    bob.submit(app, &of_second, &Run::of(&[6])).await.expect(201);
    assert_eq!(admin.board_names().await, ["main", "main@2"]);
    assert_eq!(app.board("main").await, ["1 Bob 80", "2 Ada 70"]);
    assert_eq!(app.board("main@2").await, ["1 Bob 6", "2 Ada 5"]);

    assert_eq!(admin.publish(&version(3), Some("new")).await.json()["season"], 3);
    let deeds = "new_season publish roll_back new_season publish new_token publish";
    assert_eq!(admin.deeds().await.join(" "), deeds);
}

#[tokio::test]
async fn a_version_stays_in_its_season() {
    let (admin, _) = Admin::new().await;
    admin.publish(&version(2), Some("keep")).await.expect(200);
    admin.publish(&version(2), Some("new")).await.expect_problem(409, "boards_conflict");
    admin.publish(&version(3), Some("new")).await.expect(200);
    for choice in [None, Some("keep"), Some("new")] {
        admin.publish(&version(1), choice).await.expect_problem(409, "boards_conflict");
    }
    let other_boards = with_boards(3, "{ name = 'other' }");
    admin.publish(&other_boards, Some("new")).await.expect_problem(409, "boards_conflict");
}

#[tokio::test]
async fn bans_wipes_and_new_boards_keep_each_season_to_itself() {
    let (admin, ada) = Admin::new().await;
    let (app, wipe) = (&admin.app, json!({ "period": "2001-01-01T00:00:00Z" }));
    admin.honest(&ada, 70).await;
    admin.publish(&version(2), Some("new")).await.expect(200);
    admin.honest(&ada, 60).await;
    admin.post("games/echo/boards/main/wipe", wipe).await.expect(204);
    admin.honest(&ada, 5).await;
    admin.publish(&with_boards(2, "{ name = 'main' }, { name = 'all' }"), None).await.expect(200);
    assert_eq!(app.board("all").await, ["1 Ada 60"]);

    admin.sanction("ban", &ada).await;
    assert!(app.board("main@1").await.is_empty());
    admin.sanction("unban", &ada).await;
    assert_eq!(app.board("main@1").await, ["1 Ada 70"]);
    assert_eq!(app.board("main").await, ["1 Ada 5"]);
}

#[tokio::test]
async fn a_challenge_goes_on_through_new_boards() {
    let boards = format!("{{ name = 'main' }}, {CUP}");
    let (admin, ada) = Admin::with_boards(&boards).await;
    let attempt = async |score| {
        let drawn = ada.ask_for_ticket(&admin.app, "echo", json!({ "challenge": "cup" })).await;
        ada.submit(&admin.app, &drawn.expect(201).parse(), &Run::of(&[score])).await.expect(201);
    };
    attempt(3).await;
    admin.publish(&with_boards(2, &boards), Some("new")).await.expect(200);
    assert_eq!(admin.board_names().await, ["main", "cup", "main@1"]);
    assert_eq!(admin.app.board("cup").await, ["1 Ada 3"]);
    attempt(4).await;
    assert_eq!(admin.app.board("cup").await, ["1 Ada 4"]);
}

#[tokio::test]
async fn a_view_or_boards_alone_are_published_and_a_rollback_brings_back_a_versions_own() {
    let (admin, ada) = Admin::new().await;
    admin.honest(&ada, 7).await;
    let view = format!("/v1/games/echo/versions/{}/view", version(1).version());
    let drawn = Package { view: Some("// é".into()), ..version(1) };
    assert_eq!(admin.publish(&drawn, None).await.expect(200).json()["changed"], true);
    assert_eq!(admin.app.get(&view).await.text(), "// é");
    let ranked =
        Package { view: drawn.view, ..with_boards(1, "{ name = 'long', stat = 'moves' }") };
    assert_eq!(admin.publish(&ranked, None).await.expect(200).json()["changed"], true);
    assert_eq!(admin.app.board("long").await, ["1 Ada 1"]);

    admin.publish(&version(2), Some("keep")).await.expect(200);
    admin
        .post(&format!("games/echo/versions/{}/retire", ranked.version()), json!({}))
        .await
        .expect(204);
    for changed in [true, false] {
        assert_eq!(admin.roll_back(&ranked).await.expect(200).json()["changed"], changed);
    }
    assert_eq!(ada.ticket(&admin.app, "echo").await.version, ranked.version());
    assert_eq!(admin.app.board("long").await, ["1 Ada 1"]);
    assert_eq!(admin.get("log").await.json()["entries"][0]["reason"], "it was broken");
    admin.roll_back(&version(9)).await.expect_problem(404, "version_not_found");
}

#[tokio::test]
async fn a_rollback_compiles_its_version_so_that_no_run_has_to() {
    let (admin, ada) = Admin::new().await;
    let admin = admin.restarted(vec![version(2)]).await;
    admin.roll_back(&version(1)).await.expect(200);
    assert_eq!(admin.app.metric("compilations_total").await, 2.0);
    admin.honest(&ada, 1).await;
    assert_eq!(admin.app.metric("compilations_total").await, 2.0);
}

#[tokio::test]
async fn a_start_undoes_nothing_but_publishes_a_version_that_it_never_had() {
    let (admin, _) = Admin::new().await;
    admin.publish(&with_boards(1, "{ name = 'renamed' }"), None).await.expect(200);
    let admin = admin.restarted(vec![version(1)]).await;
    assert_eq!(admin.board_names().await, ["renamed"]);

    admin.publish(&version(2), Some("keep")).await.expect(200);
    let admin = admin.restarted(vec![version(1)]).await;
    assert_eq!(admin.newest().await, version(2).version());

    admin.roll_back(&version(1)).await.expect(200);
    let admin = admin.restarted(vec![version(1), version(2)]).await;
    assert_eq!(admin.newest().await, version(1).version());

    let admin = admin.restarted(vec![version(3)]).await;
    assert_eq!(admin.newest().await, version(3).version());
    admin.roll_back(&version(2)).await.expect(200);
    let server = Server::bind(admin.app.config.clone()).await.unwrap();
    assert_eq!(server.publish_bundled(version(4)).await.unwrap(), version(2).version());
}

#[tokio::test]
async fn one_game_is_published_at_a_time_with_no_replay_slot_and_players_are_served_meanwhile() {
    let (admin, ada) = Admin::new().await;
    let body = upload(&version(2), Some("keep")).to_string();
    let mut slow = admin.begin_upload(&admin.token, body.len()).await;
    assert_eq!(status(&mut slow).await, 100);
    slow.read_exact(&mut [0; " Continue\r\n\r\n".len()]).await.unwrap();

    admin.publish(&version(3), Some("keep")).await.expect_problem(503, "busy");
    admin.roll_back(&version(1)).await.expect_problem(503, "busy");
    admin.honest(&ada, 1).await;
    let _slots = admin.app.hold_every_slot();
    slow.write_all(body.as_bytes()).await.unwrap();
    assert_eq!(status(&mut slow).await, 200);

    let mut abandoned = admin.begin_upload(&admin.token, body.len()).await;
    assert_eq!(status(&mut abandoned).await, 100);
    drop(abandoned);
    until(async || admin.publish(&version(3), Some("keep")).await.status == 200).await;
}

#[tokio::test]
async fn a_strangers_upload_and_one_too_large_are_refused_unread() {
    let (admin, ada) = Admin::new().await;
    assert_eq!(status(&mut admin.begin_upload(&ada.token, 1_000).await).await, 401);
    assert_eq!(status(&mut admin.begin_upload(&admin.token, (45 << 20) + 1).await).await, 413);
    assert_eq!(status(&mut admin.begin_upload(&admin.token, 45 << 20).await).await, 100);
}

#[tokio::test]
async fn a_faulty_game_is_refused_by_name_and_changes_nothing() {
    let (admin, _) = Admin::new().await;
    let (good, before) = (upload(&version(2), Some("keep")), admin.app.dump());
    let too_large = BASE64_STANDARD.encode(vec![0; (16 << 20) + 1]);
    for (field, value, status, words) in [
        ("/module", json!("?"), 400, "module is not base64"),
        ("/boards", json!("wipe"), 400, "`keep` or `new`"),
        ("/module", json!("AAAA"), 422, "the module is refused"),
        ("/module", json!("AGFzbQEAAAA="), 422, "does not export reprise_init"),
        ("/view", json!(too_large), 422, "the view is larger than the limit of 16 MiB"),
        ("/manifest/name", json!("../echo"), 422, "only a-z"),
        ("/manifest/stats", json!([]), 422, "not in stats"),
        ("/manifest/boards", json!([]), 422, "number of boards"),
        ("/manifest/boards/0/name", json!("main@1"), 422, "past season"),
        ("/manifest/limits/max_frames", json!(u32::MAX), 422, "max_frames"),
    ] {
        let mut faulty = good.clone();
        *faulty.pointer_mut(field).unwrap() = value;
        let detail = admin.post("games", faulty).await.expect(status).field("detail");
        assert!(detail.contains(words), "{field}: {detail}");
    }
    assert_eq!(admin.app.dump(), before);
}

async fn with_webhook(board: &str, games: Vec<Package>) -> (Admin, TcpListener) {
    let receiver = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", receiver.local_addr().unwrap());
    let secret = format!("whsec_{}", BASE64_STANDARD.encode([7; 32]));
    let hook = Webhook::new("echo", board, &url, &secret).unwrap();
    let (app, _) = TestApp::with(games, |config| config.webhooks = vec![hook]).await;
    (Admin { token: replace_operator_token(&app.config).await.unwrap(), app }, receiver)
}

#[tokio::test]
async fn a_webhook_that_names_a_season_needs_its_board_in_that_season_alone() {
    let games = vec![version(1), with_boards(2, "{ name = 'day', period = 'daily' }")];
    let (admin, _receiver) = with_webhook("day@1", games).await;
    admin.publish(&version(3), Some("keep")).await.expect_problem(409, "boards_conflict");
    admin.publish(&version(3), Some("new")).await.expect(200);
    admin.roll_back(&version(1)).await.expect_problem(409, "boards_conflict");
}

#[tokio::test]
async fn a_board_that_a_webhook_needs_is_neither_published_nor_rolled_away() {
    let (admin, _receiver) = with_webhook("cup", vec![version(1), with_boards(2, CUP)]).await;
    admin.publish(&version(3), Some("keep")).await.expect_problem(409, "boards_conflict");
    admin.roll_back(&version(1)).await.expect_problem(409, "boards_conflict");
    admin.publish(&with_boards(3, CUP), Some("keep")).await.expect(200);
}
