//! A test's clock starts at 2001-09-09T01:46:40Z.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::{HOUR, each, read, with_boards};
use crate::util::{Run, TestApp};

fn wait_until(app: &TestApp, instant: &str) {
    let instant = instant.parse::<Timestamp>().unwrap().as_duration().unsigned_abs();
    app.wait(instant - app.now());
}

#[tokio::test]
async fn a_run_belongs_to_its_tickets_period_until_the_grace_is_over() {
    let board = "{ name = 'day', period = 'daily', time_zone = 'America/New_York' }";
    let (app, ada) = with_boards(board).await;
    wait_until(&app, "2026-03-09T03:59:59.999Z");
    let [in_time, slow, late] = [
        ada.ticket(&app, "echo").await,
        ada.ticket(&app, "echo").await,
        ada.ticket(&app, "echo").await,
    ];
    app.wait(HOUR);
    ada.submit(&app, &in_time, &Run::of(&[5])).await.expect(201);
    ada.play(&app, &[1]).await.expect(201);
    let held_open = ada.submit_slowly(&app, &slow, &Run::of(&[8])).await;
    let yesterday = "day?period=2026-03-08T05:00:00Z";
    assert_eq!(read(&app, yesterday).await.json()["final"], false);

    app.wait(Duration::from_millis(1));
    assert_eq!(held_open.await, 201);
    let verdict = ada.submit(&app, &late, &Run::of(&[9])).await.expect(201).json();
    assert_eq!(verdict["boards"][0]["reason"], "period_final");

    let page = read(&app, yesterday).await;
    let period = json!({
        "start": "2026-03-08T05:00:00Z",
        "end": "2026-03-09T04:00:00Z",
        "final_at": "2026-03-09T05:00:00Z",
    });
    assert_eq!((&page.json()["period"], &page.json()["final"]), (&period, &true.into()));
    assert_eq!(page.entries(), ["1 Ada 5"]);
    assert_eq!(app.board("day").await, ["1 Ada 1"]);
}

#[tokio::test]
async fn a_one_off_board_takes_only_tickets_of_its_time_and_then_stays_on_show() {
    let board = "{ name = 'cup', starts = 2001-09-09T02:00:00Z, ends = 2001-09-09T03:00:00Z }";
    let (app, ada) = with_boards(board).await;
    for (score, reason) in [(7, json!("no_period")), (5, json!(null)), (9, json!("no_period"))] {
        assert_eq!(ada.play(&app, &[score]).await.json()["boards"][0]["reason"], reason);
        app.wait(HOUR);
    }
    assert_eq!(app.board("cup").await, ["1 Ada 5"]);
    read(&app, "cup?period=2001-09-09T03:00:00Z").await.expect_problem(404, "period_not_found");
    read(&app, "cup?period=today").await.expect_problem(400, "invalid_input");
}

#[tokio::test]
async fn the_archive_lists_the_periods_that_have_entries_from_the_newest() {
    let (app, ada) = with_boards("{ name = 'hour', cron = '0 * * * *' }").await;
    app.player("Bo").await.play(&app, &[1]).await.expect(201);
    for hours in [0, 2, 1] {
        app.wait(hours * HOUR);
        ada.play(&app, &[2]).await.expect(201);
    }
    let first = read(&app, "hour/periods?limit=2").await;
    let periods = &first.json()["periods"];
    assert_eq!(each(periods, "start"), json!(["2001-09-09T04:00:00Z", "2001-09-09T03:00:00Z"]));

    let rest = read(&app, &format!("hour/periods?limit=2&cursor={}", first.field("next"))).await;
    let oldest = json!({
        "start": "2001-09-09T01:00:00Z",
        "end": "2001-09-09T02:00:00Z",
        "final_at": "2001-09-09T03:00:00Z",
        "final": true,
        "total": 2,
    });
    assert_eq!(rest.json(), json!({ "periods": [oldest], "next": null }));
}

#[tokio::test]
async fn a_period_at_either_end_of_the_calendar_is_empty_or_not_found() {
    let boards = "{ name = 'week', period = 'weekly', time_zone = 'Pacific/Kiritimati' }, \
                  { name = 'leap', cron = '0 0 29 2 *', time_zone = 'Pacific/Kiritimati' }";
    let (app, _) = with_boards(boards).await;
    for board in ["week", "leap"] {
        let at = async |instant: Timestamp| read(&app, &format!("{board}?period={instant}")).await;
        at(Timestamp::MIN).await.expect_problem(404, "period_not_found");
        assert_eq!(at(Timestamp::UNIX_EPOCH).await.expect(200).json()["total"], 0);
        at(Timestamp::MAX).await.expect_problem(404, "period_not_found");
    }
}
