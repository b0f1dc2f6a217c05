use std::{fs, io::Read, net::TcpListener, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise, vector};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];
const DIGEST_OF_NOTHING: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

#[tokio::test]
async fn with_no_settings_it_serves_the_bundled_games_and_stops_cleanly() {
    let folder = TempDir::new().unwrap();
    let mut server = Serving::start(&mut reprise(folder.path(), &SERVE));
    let listed = server.get("/v1/games").await;
    let names: Vec<_> = listed["games"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["asteroids", "cascade", "drift"]);

    let terminate = format!("kill -TERM {}", server.process.id());
    assert!(Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
    assert!(server.process.wait().unwrap().success());
    let files: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(files, ["reprise.db"]);
}

#[tokio::test]
async fn an_accepted_run_outlives_a_kill_and_its_replay_verifies() {
    let (folder, game) = (TempDir::new().unwrap(), vector("walker.toml"));
    let start = || Serving::start(reprise(folder.path(), &SERVE).args(["--game", &game]));
    let server = start();
    let player = server.call("POST /v1/players", "", json!({})).await;
    let token = player["token"].as_str().unwrap();
    let ticket = server.call("POST /v1/games/walker/tickets", token, json!({})).await;
    let path = format!("PUT /v1/tickets/{}/run", ticket["id"].as_str().unwrap());
    let run = server
        .call(&path, token, json!({ "frames": 0, "tape": "", "sha256": DIGEST_OF_NOTHING }))
        .await;
    drop(server);

    let replay = start().get(&format!("/v1/runs/{}/replay", run["id"].as_str().unwrap())).await;
    fs::write(folder.path().join("run.json"), replay.to_string()).unwrap();
    let verified =
        reprise(folder.path(), &["verify", &game, "run.json", "--json"]).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&verified.stdout).unwrap()["stats"], run["stats"]);

    let listed = reprise(folder.path(), &["game", "list"]).output().unwrap().stdout;
    let version = ticket["version"].as_str().unwrap();
    assert_eq!(String::from_utf8(listed).unwrap(), format!("walker {version} newest\n"));
    assert_fails_saying(
        &mut reprise(folder.path(), &["game", "retire", "walker", version]),
        "newest",
    );
}

/// The file is the manual's own example.
#[tokio::test]
async fn a_flag_wins_over_a_variable_which_wins_over_the_file() {
    let manual = include_str!("../../../../docs/server.md");
    let example = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let folder = TempDir::new().unwrap();
    let etc = folder.path().join("etc");
    fs::create_dir_all(etc.join("walker")).unwrap();
    fs::write(etc.join("reprise.toml"), example).unwrap();
    fs::copy(vector("walker.toml"), etc.join("walker/game.toml")).unwrap();
    fs::copy(vector("walker.wasm"), etc.join("walker/walker.wasm")).unwrap();

    let mut server = Serving::start(
        reprise(
            folder.path(),
            &["serve", "--config", "etc/reprise.toml", "--listen", "127.0.0.1:0"],
        )
        .env("REPRISE_LISTEN", "127.0.0.2:0")
        .env("REPRISE_METRICS_LISTEN", "127.0.0.1:0")
        .env("REPRISE_DATABASE", "from the variable.db"),
    );
    assert!(server.url.starts_with("http://127.0.0.1:"));
    assert!(folder.path().join("from the variable.db").exists());
    assert_eq!(server.get("/v1/games").await["games"][0]["name"], "walker");
    let player = server.call("POST /v1/players", "", json!({})).await;
    let path = "PUT /v1/games/walker/ticket-books/sixteen-or-more-letters";
    assert_eq!(server.call(path, player["token"].as_str().unwrap(), json!({})).await["size"], 20);

    let (mut stderr, mut logs) = (server.process.stderr.take().unwrap(), String::new());
    drop(server);
    stderr.read_to_string(&mut logs).unwrap();
    let last: Value = serde_json::from_str(logs.lines().last().unwrap()).unwrap();
    assert_eq!([&last["message"], &last["game"]], ["published", "walker"]);
}

/// The file is the manual's own example.
#[tokio::test]
async fn the_relay_takes_its_settings_and_can_be_turned_off() {
    let manual = include_str!("../../../../docs/relay.md");
    let example = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("reprise.toml"), example).unwrap();
    for (flag, status) in [("--relay-off=false", 400), ("--relay-off", 404)] {
        let flags = ["--config", "reprise.toml", flag];
        let server = Serving::start(reprise(folder.path(), &SERVE).args(flags));
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let reply = client.get(format!("{}/v1/relay", server.url)).send().await.unwrap();
        assert_eq!(reply.status(), status);
    }
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("typo.toml", "lisen = '127.0.0.1:0'");
    write("réglé à la main.toml", "\u{feff}[tickets]\r\n\r\nbook_size = 101\r\n");
    write("notes.txt", &"not a database ".repeat(100));
    write("game.toml", "name = 'g'\nmodule = 'g.wasm'\ninput_bits = 1\nstats = ['s']");
    write("g.wasm", "\0asm\x01\0\0\0");
    for (flag, value, words) in [
        ("--config", "typo.toml", "typo.toml:1: unknown field `lisen`; did you mean `listen`?"),
        ("--config", "réglé à la main.toml", "réglé à la main.toml:3: a book of tickets"),
        ("--database", "notes.txt", "notes.txt: file is not a database"),
        ("--database", "no/such/folder.db", "no/such/folder.db"),
        ("--database", "mysql://user:secret@localhost", "mysql databases are not supported"),
        ("--game", "game.toml", "does not export reprise_init"),
        ("--replay-slots", "0", "--replay-slots"),
        ("--replay-slots", "1025", "limited to 1024"),
        ("--stop-notice-secs", "256", "256 is not in 0..=255"),
        ("--tickets-book-size", "101", "limited to 100"),
        ("--relay-name", "wss://relay.example.org", "is not HOST:PORT"),
    ] {
        assert_fails_saying(reprise(folder.path(), &SERVE).args([flag, value]), words);
    }

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let words = format!("cannot listen on {address}");
    assert_fails_saying(&mut reprise(folder.path(), &["serve", "--listen", &address]), &words);
}
