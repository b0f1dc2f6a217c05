use std::{fs, net::TcpListener, process::Command, thread};

use serde_json::json;
use tempfile::TempDir;

use crate::util::{Serving, assert_fails_saying, reprise, vector};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];
const DIGEST_OF_NOTHING: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/// A server that was started with the walker, and a maker who has its files.
struct Studio {
    folder: TempDir,
    server: Serving,
    token: String,
}

#[track_caller]
fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Studio {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::copy(vector("walker.toml"), folder.path().join("game.toml")).unwrap();
        fs::copy(vector("walker.wasm"), folder.path().join("walker.wasm")).unwrap();
        let server = Self::serve(&folder);
        Self { token: printed(&mut reprise(folder.path(), &["token"])), folder, server }
    }

    fn serve(folder: &TempDir) -> Serving {
        Serving::start(reprise(folder.path(), &SERVE).args(["--game", "game.toml"]))
    }

    fn game(&self, args: &[&str]) -> Command {
        let mut command = reprise(self.folder.path(), &["game"]);
        command
            .args(args)
            .env("REPRISE_SERVER", &self.server.url)
            .env("REPRISE_TOKEN", &self.token);
        command
    }

    /// Gives the version that the files then have.
    fn edit(&self, from: &str, to: &str) -> String {
        let path = self.folder.path().join("game.toml");
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(from), "{text}");
        fs::write(path, text.replacen(from, to, 1)).unwrap();
        printed(&mut self.game(&["version", "game.toml"])).trim().into()
    }

    async fn newest(&self) -> String {
        self.server.get("/v1/games/walker").await["version"].as_str().unwrap().into()
    }
}

#[tokio::test]
async fn a_game_is_published_and_rolled_back_and_a_restart_undoes_neither() {
    let mut studio = Studio::new();
    let (first, server) = (studio.newest().await, &studio.server);
    let player = server.call("POST /v1/players", "", json!({})).await;
    let token = player["token"].as_str().unwrap();
    let ticket = server.call("POST /v1/games/walker/tickets", token, json!({})).await;
    assert!(printed(&mut studio.game(&["publish"])).starts_with("unchanged: walker"));
    assert_fails_saying(&mut studio.game(&["rollback", "walker"]), "no playable version came");

    let second = studio.edit("tick_rate = 60", "tick_rate = 30");
    assert_fails_saying(&mut studio.game(&["publish"]), "--boards keep");
    let told = printed(&mut studio.game(&["publish", "--boards", "new", "--reason", "slower"]));
    let page = format!("{}/#/games/walker", server.url);
    assert_eq!(told, format!("published walker, version {second}, season 2\n{page}\n"));
    let log = server.call("GET /v1/admin/log", studio.token.trim(), json!({})).await;
    assert_eq!(log["entries"][0]["reason"], "slower");

    let path = format!("PUT /v1/tickets/{}/run", ticket["id"].as_str().unwrap());
    server
        .call(&path, token, json!({ "frames": 0, "tape": "", "sha256": DIGEST_OF_NOTHING }))
        .await;
    assert_eq!(server.get("/v1/games/walker/boards/main@1").await["total"], 1);
    let audit = ["audit", &server.url, "--game", "walker", "--board", "main@1"];
    printed(&mut reprise(studio.folder.path(), &audit));

    let told = printed(&mut studio.game(&["rollback", "walker"]));
    assert_eq!(told, format!("rolled back walker, version {first}, season 1\n"));
    studio.server.stop();
    studio.server = Studio::serve(&studio.folder);
    assert_eq!(studio.newest().await, first);
    assert_fails_saying(&mut studio.game(&["rollback", "walker", "xyz"]), &second);
    assert_fails_saying(&mut studio.game(&["rollback", "walker", ""]), "several versions");
    printed(&mut studio.game(&["rollback", "walker", &second[..12]]));
    assert_eq!(studio.newest().await, second);
}

#[tokio::test]
async fn publishing_builds_first_and_a_failure_names_its_cause_and_publishes_nothing() {
    let studio = Studio::new();
    let first = studio.newest().await;
    let closed =
        format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let elsewhere = format!("{}/elsewhere", studio.server.url);
    for (flag, value, words) in [
        ("--token", "wrong", "that is not the operator's token"),
        ("--token", "two words", "must be one word"),
        ("--server", "scores", "http or https URL"),
        ("--server", &closed, "cannot reach"),
        ("--server", &elsewhere, "there is nothing at this path"),
        ("--reason", "two\nlines", "one line"),
    ] {
        assert_fails_saying(&mut studio.game(&["publish", flag, value]), words);
    }
    assert_fails_saying(&mut studio.game(&["rollback", "runner"]), "has no game \"runner\"");

    let spoil = "build = ['/bin/sh', '-c', 'echo spoilt > walker.wasm']\ntick_rate = 30";
    let second = studio.edit("tick_rate = 60", spoil);
    assert_eq!(studio.newest().await, first);
    printed(&mut studio.game(&["publish", "--boards=keep", "--no-build"]));
    assert_fails_saying(&mut studio.game(&["publish", "--boards=keep"]), "the module is refused");
    assert_eq!(studio.newest().await, second);
}

#[tokio::test]
async fn a_rollback_passes_over_a_version_that_was_rolled_back_from() {
    let studio = Studio::new();
    let good = studio.newest().await;
    for (from, to) in [("tick_rate = 60", "tick_rate = 30"), ("tick_rate = 30", "tick_rate = 20")] {
        studio.edit(from, to);
        printed(&mut studio.game(&["publish", "--boards=new"]));
        // The same version again, which replaces none.
        studio.edit("input_bits", "title = 'Renamed'\ninput_bits");
        printed(&mut studio.game(&["publish"]));
        studio.edit("title = 'Renamed'\n", "");
        printed(&mut studio.game(&["rollback", "walker"]));
        assert_eq!(studio.newest().await, good);
    }
}

#[test]
fn the_token_is_kept_from_the_build() {
    let studio = Studio::new();
    let nosy = "build = ['/bin/sh', '-c', 'echo \"[$REPRISE_TOKEN]\" > seen']\ntick_rate = 60";
    studio.edit("tick_rate = 60", nosy);
    printed(&mut studio.game(&["publish"]));
    assert_eq!(fs::read_to_string(studio.folder.path().join("seen")).unwrap(), "[]\n");
}

#[test]
fn the_token_does_not_go_through_a_proxy_in_the_clear() {
    let studio = Studio::new();
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    // It hangs up on whoever calls.
    thread::spawn(move || proxy.incoming().for_each(drop));
    printed(studio.game(&["publish"]).env("HTTPS_PROXY", &address).env("HTTP_PROXY", &address));
}

#[tokio::test]
async fn a_game_that_cannot_start_is_not_published() {
    let studio = Studio::new();
    let first = studio.newest().await;
    let module = r#"(module
      (import "env" "seed" (func $seed (result f64)))
      (func (export "reprise_rule") (param i32 i64))
      (func $init (export "reprise_init") (param i64) (drop (call $seed)))
      (func (export "reprise_step") (param i64) (result i32) (i32.const 0))
      (func (export "reprise_stat") (param i32) (result i64) (i64.const 0)))"#;
    fs::write(studio.folder.path().join("walker.wasm"), wat::parse_str(module).unwrap()).unwrap();
    for words in ["env.seed while starting, in init", "Math.random", "`reprise game check`"] {
        assert_fails_saying(&mut studio.game(&["publish", "--boards=keep"]), words);
    }
    assert_eq!(studio.newest().await, first);
}

#[test]
fn a_list_with_no_database_says_how_to_name_one() {
    let folder = TempDir::new().unwrap();
    let words = "no database at reprise.db; name the server's with --database";
    assert_fails_saying(&mut reprise(folder.path(), &["game", "list"]), words);
}
