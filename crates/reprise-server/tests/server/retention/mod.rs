//! What is deleted for its age, and what never is.

mod tapes;
mod tickets;

use std::time::Duration;

use reprise_server::Config;

use crate::util::{TestApp, TestPlayer, echo, until};

const DAY: Duration = Duration::from_hours(24);
const TICK: Duration = Duration::from_millis(1);

async fn with(game: &str, adjust: impl FnOnce(&mut Config)) -> (TestApp, TestPlayer) {
    let sweeping = |config: &mut Config| {
        config.retention.sweep_interval = Duration::from_millis(20);
        // A flagged run is kept, and these tests play faster than hands can.
        (config.signals.abandoned_tickets, config.signals.moves_per_second) = (u32::MAX, u32::MAX);
        adjust(config);
    };
    TestApp::with(vec![echo(game)], sweeping).await
}

/// Returns once a sweep has begun and ended at the new time.
async fn pass(app: &TestApp, time: Duration) {
    app.wait(time);
    let sweeps = async || app.sample("reprise_retention_sweeps_total").await;
    let so_far = sweeps().await;
    until(async || sweeps().await >= so_far + 2.0).await;
}

async fn deleted(app: &TestApp, what: &str) -> f64 {
    app.sample(&format!("reprise_retention_deleted_total{{what=\"{what}\"}}")).await
}

fn rows(app: &TestApp, table: &str) -> i64 {
    app.database().count(table)
}

#[tokio::test]
async fn servers_that_sweep_together_delete_each_thing_once() {
    let (app, ada) = with("", |config| config.tickets.book_size = 100).await;
    let servers = [app.twin().await, app.twin().await, app];
    let app = &servers[2];
    for book in ["a", "b", "c"] {
        ada.book(app, book, 0).await;
    }
    for score in 0..150 {
        ada.play(app, &[score]).await.expect(201);
    }
    app.wait(100 * DAY);
    // All three, so that none has a deletion that it has yet to count.
    for server in &servers {
        pass(server, Duration::ZERO).await;
    }
    for (what, count) in [("ticket", 300.0), ("tape", 147.0), ("verdict", 147.0)] {
        let mut sum = 0.0;
        for server in &servers {
            sum += deleted(server, what).await;
        }
        assert_eq!(sum, count, "{what}");
    }
    assert_eq!([rows(app, "tickets"), rows(app, "runs"), rows(app, "placings")], [3; 3]);
    assert_eq!(app.board("main").await, ["1 Ada 149"]);
}

#[tokio::test]
async fn with_no_days_set_nothing_is_deleted() {
    let (app, ada) = with("", |config| {
        let retention = &mut config.retention;
        (retention.ticket_days, retention.tape_days, retention.verdict_days) = (None, None, None);
        retention.runners_up = 0;
    })
    .await;
    ada.ticket(&app, "echo").await;
    for score in [1, 2, crate::util::Run::TRAP] {
        ada.play(&app, &[score]).await;
    }
    pass(&app, 10_000 * DAY).await;
    assert_eq!([rows(&app, "tickets"), rows(&app, "runs WHERE tape IS NOT NULL")], [4, 2]);
}

#[test]
fn the_manual_says_what_bounds_each_table() {
    let manual = include_str!("../../../../../docs/limits.md");
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/sqlite");
    let mut tables = 0;
    for file in std::fs::read_dir(folder).unwrap() {
        let migration = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for rest in migration.split("CREATE TABLE ").skip(1) {
            let table = rest.split_whitespace().next().unwrap();
            let family = table.split('_').next().unwrap();
            let is_named = |name: &str| manual.contains(&format!("`{name}`"));
            assert!(is_named(table) || is_named(&format!("{family}_*")), "{table}");
            tables += 1;
        }
    }
    assert!(tables > 40);
}
