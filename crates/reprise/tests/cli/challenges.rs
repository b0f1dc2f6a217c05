use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise};

const SERVE: [&str; 4] = ["serve", "--listen=127.0.0.1:0", "--config", "reprise.toml"];

/// The manual's blocks of TOML: a challenge, a tournament, and a config file.
fn examples() -> [&'static str; 3] {
    let blocks = include_str!("../../../../docs/challenges.md").split("```toml\n").skip(1);
    let blocks: Vec<_> = blocks.map(|rest| rest.split_once("```").unwrap().0).collect();
    blocks.try_into().unwrap()
}

/// Follows the manual, with a receiver that is never called.
fn set_up(edit_config: impl FnOnce(&str) -> String) -> TempDir {
    let (folder, [daily, cup, config]) = (TempDir::new().unwrap(), examples());
    let export = reprise(folder.path(), &["game", "export", "asteroids", "asteroids"]).output();
    assert!(export.unwrap().status.success());
    let manifest = folder.path().join("asteroids/game.toml");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + daily + cup).unwrap();
    let config = config.replace("https://studio.example", "http://127.0.0.1:0");
    fs::write(folder.path().join("reprise.toml"), edit_config(&config)).unwrap();
    folder
}

#[tokio::test]
async fn the_manual_sets_up_a_daily_challenge_beside_the_bundled_games_boards() {
    let folder = set_up(str::to_owned);
    let server = Serving::start(&mut reprise(folder.path(), &SERVE));
    let player = server.call("POST /v1/players", "", json!({})).await;
    let (token, daily) = (player["token"].as_str().unwrap(), json!({ "challenge": "daily" }));
    let ticket = server.call("POST /v1/games/asteroids/tickets", token, daily).await;

    let bundled = reprise_server::bundled_games().unwrap().remove(0);
    assert_eq!(ticket["version"], bundled.version(), "boards are outside of the version");
    assert_eq!(server.get("/v1/games/asteroids/boards/main").await["total"], 0);
}

#[test]
fn an_export_overwrites_nothing_and_names_the_games_that_there_are() {
    let folder = set_up(str::to_owned);
    let export = |game| reprise(folder.path(), &["game", "export", game, "asteroids"]);
    assert_fails_saying(&mut export("asteroids"), "exists already");
    assert_fails_saying(&mut export("../site"), "there are asteroids, cascade, drift");
}

#[test]
fn a_webhook_that_could_never_work_stops_the_start() {
    for (good, bad, words) in [
        ("\"daily\"", "\"dialy\"", "no such board"),
        ("\"daily\"", "\"main\"", "never final"),
        ("http://", "file://", "its url"),
        ("whsec_", "", "its secret"),
    ] {
        let folder = set_up(|config| config.replace(good, bad));
        assert_fails_saying(&mut reprise(folder.path(), &SERVE), words);
    }
}
