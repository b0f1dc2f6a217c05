use axum::{Json, http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};

use super::{Folder, assert_says};
use crate::{
    audit::world::{GAME, MANIFEST, World},
    util::assert_fails_saying,
};

fn build(wat: &str) -> Folder {
    let folder = Folder::new(wat);
    folder.write("game.toml", MANIFEST.replace("echo.wasm", "game.wasm"));
    folder
}

fn compare(folder: &Folder, url: &str, board: &str) -> Value {
    folder.check(&["--tapes", "0", "--against", url, "--board", board])["against"].take()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_stored_runs_that_a_new_build_would_change_are_listed_by_rank() {
    let world = World::new().await;
    let url = &world.api.in_small_pages().await;
    let same = compare(&build(GAME), url, "main");
    assert_eq!((&same["runs"], &same["changed"]), (&json!(4), &json!(0)));

    // Scores are now below 64, and an input of 20 traps.
    let changed = GAME.replace(
        "(global.set $score (local.get 0))",
        "(global.set $score (i64.and (local.get 0) (i64.const 63)))
         (if (i64.eq (local.get 0) (i64.const 20)) (then unreachable))",
    );
    let folder = build(&changed);
    let changes = compare(&folder, url, "main")["changes"].take();
    let listed =
        changes.as_array().unwrap().iter().map(|it| json!([it["rank"], it["player"], it["code"]]));
    assert_eq!(Value::from_iter(listed), json!([[1, "Ann", "changed"], [4, "Dan", "trapped"]]));
    assert_says(&changes[0]["detail"], "score was 90, and would be 26");

    assert_eq!(compare(&folder, url, "total")["runs"], 5, "a sum has all of Ann's runs");
    let mut unknown = folder.command(&["game", "check", "--against", url, "--board", "mian"]);
    assert_fails_saying(&mut unknown, "no board named \"mian\"");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_withholds_runs_or_never_ends_them_is_no_pass() {
    let (world, folder) = (World::new().await, build(GAME));
    let refusing = |part: &'static str, status: StatusCode, code: &'static str| {
        world.api.behind(move |api, path| async move {
            match path.contains(part) {
                true => (status, Json(json!({ "code": code, "detail": "no" }))).into_response(),
                false => api.forward(&path).await,
            }
        })
    };
    for (url, words) in [
        (refusing("/v1/runs/", StatusCode::NOT_FOUND, "not_found").await, "gave none"),
        (refusing("/runs?", StatusCode::FORBIDDEN, "forbidden").await, "no (forbidden)"),
        (world.api.without_end("/runs?", |_| ()).await, "a player's runs do not end"),
    ] {
        let flags = ["game", "check", "--tapes", "0", "--against", &url, "--board", "total"];
        assert_fails_saying(&mut folder.command(&flags), words);
    }
    let all_have_left = refusing("/runs?", StatusCode::NOT_FOUND, "entry_not_found").await;
    assert_eq!(compare(&folder, &all_have_left, "total")["runs"], 4);
}
