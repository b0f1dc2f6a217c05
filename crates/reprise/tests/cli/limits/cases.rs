//! For rows of `docs/limits.md`, by how they start: what goes just past that limit.

use std::{fs, time::Instant};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{
    capped::{Answer, Capped},
    games::{board, idle, play, publish, publish_with, upload},
};
use crate::util::{assert_fails_saying, reprise, vector};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const BOARD: &str = "/v1/games/walker-64/boards/main";
const WALKER: &str = "walker-64";

type Case = fn(&Capped);

pub const ALL: &[(&str, Case)] = &[
    ("a request's headers", headers),
    ("a run's body", run_body),
    ("a batch of telemetry", telemetry_body),
    ("any other body", other_body),
    ("a player's name", name),
    ("a login; a password", credentials),
    ("requests from an address", requests),
    ("new anonymous players", new_players),
    ("logins by password or JWT", logins),
    ("tries of one account's password", guesses),
    ("calls with one player's tokens", player_calls),
    ("stamps for one player's tickets", stamps),
    ("exports of one player", exports),
    ("tickets in a book", book),
    ("stocked tickets in any 24 hours", stock),
    ("sort keys", sort_keys),
    ("entries, runs or periods in a page", page_of_a_board),
    ("runs, players or log entries in a page", page_of_players),
    ("players in one `ids`", ids),
    ("live streams on one server", streams),
    ("stamps |", timeline_stamps),
    ("pauses; laps", timeline_pauses_and_laps),
    ("its JSON", timeline_json),
    ("a reason", reason),
    ("an upload's body", upload_body),
    ("its manifest, as JSON", manifest_json),
    ("manifest; module; view script; replay file", files),
    ("a tape | 8 MiB", tape),
    ("stats; rules; boards", counts),
    ("a name or title; a description", words),
    ("`memory_mib`", memory),
    ("tables", tables),
    ("the call stack", stack),
    ("[the weight](#what-a-module-may-cost) of a function", weight),
];

fn headers(server: &Capped) {
    let status =
        |bytes| server.stranger().begin("GET /v1/games", &format!("x: {}", "a".repeat(bytes))).0;
    assert_eq!([status(31 * KIB), status(32 * KIB)], [200, 431]);
}

/// It is refused before any of it is sent.
fn declare(token: &str, server: &Capped, request: &str, bytes: usize) {
    let mut caller = server.stranger();
    caller.token = token.into();
    assert_eq!(caller.begin(request, &format!("content-length: {bytes}")).0, 413);
}

fn run_body(server: &Capped) {
    let (player, most) = (server.player(), (8 * MIB).div_ceil(3) * 4 + (4 + 205 + 1) * KIB);
    declare(&player.token, server, &format!("PUT {}/run", player.ticket(WALKER)), most);
}

fn telemetry_body(server: &Capped) {
    let mut app = server.stranger();
    app.token = server.secret_from(&["telemetry", "add", "app"]);
    app.send("POST", "/v1/telemetry", "\x01".repeat(64 * KIB)).refused(422, "invalid_batch");
    declare(&app.token, server, "POST /v1/telemetry", 64 * KIB + 1);
}

fn other_body(server: &Capped) {
    server
        .stranger()
        .send("POST", "/v1/players", "{}".to_owned() + &" ".repeat(16 * KIB - 2))
        .expect(201);
    declare("", server, "POST /v1/players", 16 * KIB + 1);
}

fn name(server: &Capped) {
    let sign_up =
        |length| server.stranger().post("/v1/players", json!({ "name": "分".repeat(length) }));
    sign_up(64).expect(201);
    [0, 65].into_iter().for_each(|length| sign_up(length).refused(400, "1 to 64"));
}

fn credentials(server: &Capped) {
    let player = server.player();
    let set = |login, password| {
        let body = json!({ "login": "a".repeat(login), "new_password": "b".repeat(password) });
        player.put("/v1/players/me/password", body)
    };
    [2, 65].into_iter().for_each(|login| set(login, 8).refused(400, "3 to 64"));
    [7, 257].into_iter().for_each(|password| set(3, password).refused(400, "8 to 256"));
    set(64, 256).expect(200);
    let label =
        |length| server.stranger().post("/v1/players", json!({ "label": "a".repeat(length) }));
    label(64).expect(201);
    label(65).refused(400, "label");
}

/// A minute that passes meanwhile allows one more.
#[track_caller]
fn allows(burst: u64, began: Instant, call: impl Fn() -> Answer) {
    let allowed = (0..2 * burst + 10).take_while(|_| call().status != 429).count() as u64;
    assert!((burst..=burst + began.elapsed().as_secs() / 60).contains(&allowed), "{allowed}");
}

fn requests(server: &Capped) {
    let stranger = server.stranger();
    allows(2_000, Instant::now(), || stranger.get("/v1/nothing"));
    stranger.get("/healthz").expect(200);
}

fn new_players(server: &Capped) {
    let stranger = server.stranger();
    allows(100, Instant::now(), || stranger.post("/v1/players", json!({})));
}

fn logins(server: &Capped) {
    let stranger = server.stranger();
    allows(100, Instant::now(), || stranger.post("/v1/logins/studio", json!({ "jwt": "a.b.c" })));
}

fn guesses(server: &Capped) {
    let (stranger, guess) = (server.stranger(), json!({ "login": "ada", "password": "password" }));
    allows(10, Instant::now(), || stranger.post("/v1/logins/password", guess.clone()));
}

fn player_calls(server: &Capped) {
    let player = server.player();
    allows(120, Instant::now(), || player.get("/v1/players/me"));
}

fn stamps(server: &Capped) {
    let player = server.player();
    let path = format!("{}/stamps", player.ticket(WALKER));
    let prefix = json!({ "frames": 1, "sha256": idle(1)["sha256"] });
    allows(20, Instant::now(), || player.post(&path, prefix.clone()));
}

fn exports(server: &Capped) {
    let player = server.player();
    allows(3, Instant::now(), || player.get("/v1/players/me/export"));
}

fn books(server: &Capped, count: u32) -> Vec<usize> {
    let player = server.player();
    let order = |book| {
        player
            .put(&format!("/v1/games/{WALKER}/ticket-books/book-{book:016}"), json!({ "held": 0 }))
    };
    (0..count).map(|book| order(book).count("tickets")).collect()
}

fn book(server: &Capped) {
    assert_eq!(books(server, 1), [10]);
}

fn stock(server: &Capped) {
    assert_eq!(books(server, 5), [10, 10, 10, 10, 0]);
}

fn sort_keys(server: &Capped) {
    let with = |keys| {
        let stats: Vec<_> = (0..keys).map(|key| format!("s{key}")).collect();
        let mut game = upload("sorted", "", "");
        let main = &mut game["manifest"]["boards"][0];
        main["stat"] = "s0".into();
        main["then"] = stats[1..].iter().map(|it| json!({ "stat": it, "order": "asc" })).collect();
        game["manifest"]["stats"] = stats.into();
        publish(server, game)
    };
    with(9).refused(422, "9 sort keys");
    with(8).expect(200);
}

fn page_of_a_board(server: &Capped) {
    for _ in 0..1_001 {
        play(&server.player(), WALKER, idle(0)).expect(201);
    }
    let page = server.stranger().get(&format!("{BOARD}?limit=1001"));
    assert!(page.count("entries") == 1_000 && page.json["next"].is_string());
}

/// On the players that the board's case has made.
fn page_of_players(server: &Capped) {
    let page = server.operator().get("/v1/admin/players?limit=1001");
    assert!(page.count("players") == 1_000 && page.json["next"].is_string());
}

fn ids(server: &Capped) {
    let among = |count| {
        let ids: Vec<_> = (0..count).map(|id| format!("id{id}")).collect();
        server.stranger().get(&format!("{BOARD}/players?ids={}", ids.join(",")))
    };
    among(200).expect(200);
    among(201).refused(400, "200");
}

fn streams(server: &Capped) {
    let (stranger, request) = (server.stranger(), format!("GET {BOARD}/live"));
    let open: Vec<_> = (0..129).map(|_| stranger.begin(&request, "accept: */*")).collect();
    assert_eq!(open.iter().position(|(status, _)| *status != 200), Some(128));
    assert_eq!((open[128].0, server.stranger().begin(&request, "accept: */*").0), (503, 200));
}

/// A timeline within its limits is read, and then fails for want of true stamps.
#[track_caller]
fn is_read_up_to(server: &Capped, most: usize, timeline: impl Fn(usize) -> Value) {
    let is_read = |count| {
        let mut run = idle(0);
        run["timeline"] = timeline(count);
        play(&server.player(), WALKER, run).expect(201).text("not_witnessed") != "bad_timeline"
    };
    assert_eq!([is_read(most), is_read(most + 1)], [true, false]);
}

fn timeline_stamps(server: &Capped) {
    is_read_up_to(server, 4_096, |count| json!({ "stamps": vec![""; count] }));
}

fn timeline_pauses_and_laps(server: &Capped) {
    is_read_up_to(
        server,
        256,
        |count| json!({ "pauses": vec![json!({ "after": 0, "millis": 1 }); count] }),
    );
    is_read_up_to(
        server,
        64,
        |count| json!({ "timings": { "lap_frames": 1, "millis": vec![1; count] } }),
    );
}

fn timeline_json(server: &Capped) {
    is_read_up_to(server, 204, |kib| json!({ "stamps": ["a".repeat(kib * KIB)] }));
}

fn reason(server: &Capped) {
    let ban = format!("/v1/admin/players/{}/ban", server.player().get("/v1/players/me").text("id"));
    let because = |length| server.operator().post(&ban, json!({ "reason": "分".repeat(length) }));
    because(501).refused(400, "500");
    because(500).expect(200);
}

fn upload_body(server: &Capped) {
    declare(&server.operator().token, server, "POST /v1/admin/games", 45 * MIB + 1);
}

fn manifest_json(server: &Capped) {
    let mut game = upload("wordy", "", "");
    let stats: Vec<_> = (0..256).map(|stat| format!("{stat:064}")).collect();
    let mut wordy = board("");
    wordy["stat"] = stats[0].clone().into();
    wordy["where"] = stats.iter().map(|stat| (stat.clone(), 1)).collect();
    let boards = (0..=2 * MIB / wordy.to_string().len()).map(|number| {
        wordy["name"] = format!("b{number}").into();
        wordy.clone()
    });
    (game["manifest"]["boards"], game["manifest"]["stats"]) = (boards.collect(), stats.into());
    publish(server, game).refused(422, "limit of 2 MiB");
}

fn files(server: &Capped) {
    let large = BASE64_STANDARD.encode(vec![0; 16 * MIB + 1]);
    for part in ["module", "view"] {
        let small = upload("large", "", "");
        let module = if part == "view" {
            format!(r#""module":{},"#, small["module"])
        } else {
            String::new()
        };
        let body = format!(r#"{{"manifest":{},{module}"{part}":"{large}"}}"#, small["manifest"]);
        let refusal = server.operator().send("POST", "/v1/admin/games", body);
        refusal.refused(422, &format!("the {part} is larger than the limit of 16 MiB"));
    }
    let (folder, walker) = (server.folder.path(), vector("walker.toml"));
    for (mib, command) in [(1, ["verify", "large", "none"]), (16, ["verify", &walker, "large"])] {
        fs::write(folder.join("large"), " ".repeat(mib * MIB + 1)).unwrap();
        assert_fails_saying(&mut reprise(folder, &command), &format!("limit of {mib} MiB"));
    }
}

fn tape(server: &Capped) {
    publish_with(server, "/limits/max_frames", MIB + 1).refused(422, "max_frames");
    publish(server, upload("long", "", "")).expect(200);
    play(&server.player(), "long", idle(MIB + 1)).refused(400, "cap is 1048576");
}

fn counts(server: &Capped) {
    let names = |count| (0..count).map(|number| format!("n{number}"));
    let rules = names(257).map(|name| json!({ "name": name, "value": 0 }));
    let mut main = board("");
    let boards = names(1_001).map(|name| {
        main["name"] = name.into();
        main.clone()
    });
    publish_with(server, "/stats", Value::from_iter(names(257))).refused(422, "256");
    publish_with(server, "/rules", Value::from_iter(rules)).refused(422, "256");
    publish_with(server, "/boards", Value::from_iter(boards)).refused(422, "1000");
}

fn words(server: &Capped) {
    for (field, most) in [("/name", 64), ("/title", 64), ("/description", 2_000)] {
        publish_with(server, field, "a".repeat(most + 1)).refused(422, &most.to_string());
        publish_with(server, field, "a".repeat(most)).expect(200);
    }
}

/// A game may ask for more than the server has. That is no verdict, and shows that the cap is real.
fn memory(server: &Capped) {
    publish_with(server, "/limits/memory_mib", 4_097).refused(422, "4096");
    let grow = "(if (i32.lt_s (memory.grow (i32.const 16384)) (i32.const 0)) (then unreachable))";
    for (mib, status, words) in [(1_023, 422, "1023 MiB of memory"), (1_024, 503, "worker_failed")]
    {
        let mut game = upload("greedy", "(memory 0)", grow);
        game["manifest"]["limits"]["memory_mib"] = mib.into();
        publish(server, game).expect(200);
        play(&server.player(), "greedy", idle(1)).refused(status, words);
    }
}

fn tables(server: &Capped) {
    let with = |tables: &str| publish(server, upload("tables", tables, ""));
    with(&"(table 1 funcref)".repeat(5)).refused(422, "tables");
    with("(table 1000001 funcref)").refused(422, "table");
    with(&"(table 1000000 funcref)".repeat(4)).expect(200);
    play(&server.player(), "tables", idle(1)).expect(201);
}

fn stack(server: &Capped) {
    let mut game = upload("deep", "(func $down (call $down))", "(call $down)");
    game["manifest"]["limits"]["fuel_per_frame"] = 1_000_000.into();
    publish(server, game).expect(200);
    play(&server.player(), "deep", idle(1)).refused(422, "stack");
}

fn weight(server: &Capped) {
    let heavy = format!(
        "(func (local {}) {})",
        "i32 ".repeat(5_000),
        "(br_if 0 (local.get 0))".repeat(1_000)
    );
    publish(server, upload("heavy", &heavy, "")).refused(422, "too much to compile");
}
