mod filling;
mod keys;
pub mod live;
mod model;
mod periods;
mod ranking;
mod reads;
pub mod tally;

use std::time::Duration;

use reprise_server::{Config, Ladders};
use serde_json::Value;

use crate::util::{Reply, TestApp, TestPlayer, echo};

const HOUR: Duration = Duration::from_hours(1);

async fn with_boards(boards: &str) -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo(&format!("boards = [{boards}]"))], |_| {}).await
}

/// Leaves all filling after publishing to [`Ladders::step`], one run at a time.
fn with_no_upkeep(config: &mut Config) {
    config.boards.step_pause = HOUR;
    config.boards.fill_step = 1.try_into().unwrap();
}

/// `rest` begins with the board's name.
async fn read(app: &TestApp, rest: &str) -> Reply {
    app.get(&format!("/v1/games/echo/boards/{rest}")).await
}

/// One field of each item in a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

async fn set_banned(app: &TestApp, ladders: &Ladders, player: &TestPlayer, banned: bool) {
    let (id, at) = (&player.id, if banned { "1" } else { "NULL" });
    let query =
        format!("UPDATE players SET banned_at = {at} WHERE public_id = '{id}' RETURNING id");
    ladders.reconsider(app.database().value(&query)).await.unwrap();
}
