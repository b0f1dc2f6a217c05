use std::time::Duration;

use reprise_server::Thresholds;
use serde_json::{Value, json};

use crate::{
    util::{Reply, Run, TestApp, TestPlayer, echo, until},
    witness,
};

const DAY: Duration = Duration::from_hours(24);

async fn with(manifest: &str, adjust: impl FnOnce(&mut Thresholds)) -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo(manifest)], |config| adjust(&mut config.signals)).await
}

/// The evidence of an accepted run's flags, by signal.
fn flags(app: &TestApp, verdict: &Reply) -> Value {
    let flags = app.database().values::<String>(&format!(
        "SELECT '\"' || f.signal || '\":' || f.evidence
         FROM flags f JOIN runs r ON r.id = f.run_id JOIN tickets t ON t.id = r.ticket_id
         WHERE t.public_id = '{}'",
        verdict.field("id")
    ));
    serde_json::from_str(&format!("{{{}}}", flags.join(","))).unwrap()
}

fn rows(app: &TestApp, table: &str) -> i64 {
    app.database().count(table)
}

/// Bit 0 is tapped for one frame in every three, and then comes the score.
fn tapping(score: i64) -> Vec<i64> {
    (0..90).map(|frame| i64::from(frame % 3 == 0)).chain([score]).collect()
}

#[tokio::test]
async fn many_players_or_tickets_at_one_address_are_flagged_until_the_counts_expire() {
    let (app, ada) = with("", |it| (it.address_players, it.address_tickets) = (3, 30)).await;
    let bo = app.player("Bo").await;
    for player in [&ada, &ada, &bo] {
        assert_eq!(flags(&app, &player.play(&app, &[1]).await), json!({}));
    }
    let third = app.player("Cy").await.play(&app, &[1]).await;
    assert_eq!(flags(&app, &third), json!({ "shared_address": { "players": 3, "tickets": 4 } }));
    assert!(!third.text().contains("shared_address"));

    app.wait(2 * DAY);
    assert_eq!(flags(&app, &ada.play(&app, &[1]).await), json!({}));
    for book in ["a", "b", "c", "c"] {
        ada.book(&app, book, 0).await;
    }
    let run = ada.play(&app, &[1]).await;
    assert_eq!(flags(&app, &run), json!({ "shared_address": { "players": 1, "tickets": 32 } }));

    let query = "SELECT count(DISTINCT hash) FROM address_days";
    assert_eq!(app.database().value::<i64>(query), 2);
    let app = app.restart(vec![]).await;
    until(async || rows(&app, "address_days") == 1).await;
    assert_eq!([rows(&app, "address_players"), rows(&app, "ticket_days")], [1, 1]);
}

#[tokio::test]
async fn tickets_left_or_quit_at_once_are_abandoned_and_renewed_stock_is_not() {
    let (app, player) = with("", |it| it.abandoned_tickets = 6).await;
    let stocked = &player.book(&app, "a", 0).await[0];
    for _ in 0..5 {
        player.ticket(&app, "echo").await;
    }
    assert_eq!(flags(&app, &player.play(&app, &[Run::FINISH]).await), json!({}));
    let quit = player.play(&app, &[1]).await;
    assert_eq!(flags(&app, &quit), json!({ "abandoned_tickets": { "drawn": 7, "abandoned": 6 } }));
    assert_eq!(flags(&app, &player.submit(&app, stocked, &Run::of(&[1])).await), json!({}));
    assert_eq!(flags(&app, &player.play(&app, &[1; 10]).await), json!({}));
}

#[tokio::test]
async fn a_slowed_clock_is_flagged_and_a_late_arrival_is_not() {
    let (app, player) = with("tick_rate = 1", |_| {}).await;
    let drift = json!({ "timing_drift": { "device_millis": 18_000, "server_millis": 24_000 } });
    for (secs, expected) in [(4, drift), (3, json!({}))] {
        let ticket = player.ticket(&app, "echo").await;
        let mut run = witness::play(&app, &ticket, 5, &[secs; 8]).await;
        run.0["timeline"]["timings"] = json!({ "lap_frames": 6, "millis": vec![6_000; 4] });
        app.wait(Duration::from_hours(1));
        assert_eq!(flags(&app, &player.submit(&app, &ticket, &run).await), expected);
    }
}

#[tokio::test]
async fn a_flagged_run_is_held_only_if_it_would_rank_high() {
    let (app, ada) =
        with("tick_rate = 60\nboards = [{ name = 'main', hold_flagged_top = 1 }]", |_| {}).await;
    app.player("Bo").await.play(&app, &[50]).await.expect(201);

    let low = ada.play(&app, &tapping(40)).await.expect(201);
    let evidence = json!({ "bit": 0, "from_frame": 0, "presses": 29, "quick_presses": 29 });
    assert_eq!(flags(&app, &low), json!({ "inhuman_input": evidence }));
    let high = ada.play(&app, &tapping(60)).await.expect(201);
    let held = json!([{ "board": "main", "standing": null, "reason": "held_for_review" }]);
    assert_eq!(high.json()["boards"], held);
    assert_eq!(app.board("main").await, ["1 Bo 50", "2 Ada 40"]);
    assert_eq!(rows(&app, "runs WHERE status = 'held'"), 1);

    ada.play(&app, &[70]).await.expect(201);
    assert_eq!(app.board("main").await, ["1 Ada 70", "2 Bo 50"]);
}

#[tokio::test]
async fn analog_bits_are_not_judged_as_presses() {
    let (app, player) = with("tick_rate = 60\nanalog_bits = [0]", |_| {}).await;
    assert_eq!(flags(&app, &player.play(&app, &tapping(2)).await), json!({}));
}

#[tokio::test]
async fn a_bot_cannot_pass_its_buttons_off_as_an_axis_where_the_axes_are_declared() {
    let (app, player) = with("tick_rate = 100\nanalog_bits = [63]", |_| {}).await;
    let inputs: Vec<_> = (0..40).map(|buttons| buttons << 1).chain(tapping(2)).collect();
    assert_eq!(flags(&app, &player.play(&app, &inputs).await)["inhuman_input"]["bit"], 0);
}

#[tokio::test]
async fn of_two_like_tapes_on_a_challenge_the_later_is_flagged_and_held() {
    let board =
        "{ name = 'main', period = 'daily', challenge = { attempts = 2 }, hold_flagged_top = 3 }";
    let (app, ada) = with(&format!("tick_rate = 60\nboards = [{board}]"), |_| {}).await;
    let attempt = async |player: &TestPlayer, inputs: &[i64]| {
        let drawn = player.ask_for_ticket(&app, "echo", json!({ "challenge": "main" })).await;
        app.wait(Duration::from_mins(1));
        player.submit(&app, &drawn.expect(201).parse(), &Run::of(inputs)).await.expect(201)
    };
    let played = |style: usize| -> Vec<i64> {
        (0..200)
            .flat_map(|hold| vec![hold as i64 % 2; 3 + (hold * hold * style + hold) % 211 % 9])
            .collect()
    };
    let original = attempt(&ada, &played(3)).await;
    let other = attempt(&app.player("Bo").await, &played(5)).await;
    let mut stolen = [&[0], &played(3)[..], &[9]].concat();
    stolen[400] = 2;
    let copy = attempt(&app.player("Eve").await, &stolen).await;

    let evidence = &flags(&app, &copy)["copied_tape"];
    assert_eq!(evidence["earlier_run"], original.json()["id"]);
    assert!(evidence["same_player"] == false && evidence["shared_percent"].as_u64() > Some(90));
    assert_eq!([flags(&app, &original), flags(&app, &other)], [json!({}), json!({})]);
    assert_eq!(copy.field("not_witnessed"), "seed_known");
    assert_eq!(app.board("main").await, ["1 Ada 1", "1 Bo 1"]);

    let unshared = ada.ticket(&app, "echo").await;
    app.wait(Duration::from_mins(1));
    assert_eq!(flags(&app, &ada.submit(&app, &unshared, &Run::of(&played(3))).await), json!({}));
    assert_eq!(rows(&app, "sketches"), 3);
}
