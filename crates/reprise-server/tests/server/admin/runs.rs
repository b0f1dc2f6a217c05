use serde_json::{Value, json};

use super::Admin;
use crate::util::Run;

#[tokio::test]
async fn hiding_a_best_run_brings_back_the_next_best_and_restoring_undoes_it() {
    let (admin, ada) = Admin::new().await;
    admin.honest(&admin.app.player("Bob").await, 7).await;
    admin.honest(&ada, 5).await;
    let best = admin.honest(&ada, 9).await;
    admin.honest(&ada, 3).await;

    assert_eq!(admin.rule("hide", &best).await.json()["accepted"]["status"], "hidden");
    assert_eq!(admin.app.board("main").await, ["1 Bob 7", "2 Ada 5"]);
    assert_eq!(admin.get(&format!("runs/{best}/replay")).await.field("tape"), Run::of(&[9]).tape());
    admin.rule("approve", &best).await.expect_problem(409, "wrong_status");
    admin.rule("restore", &best).await.expect(200);
    assert_eq!(admin.app.board("main").await, ["1 Ada 9", "2 Bob 7"]);
}

#[tokio::test]
async fn the_queue_has_each_flagged_run_with_its_evidence_until_a_ruling() {
    let (admin, ada) = Admin::with_boards("{ name = 'main', hold_flagged_top = 1 }").await;
    admin.honest(&admin.app.player("Bob").await, 50).await;
    let low = admin.flagged(&ada, 40).await;
    let (high, highest) = (admin.flagged(&ada, 60).await, admin.flagged(&ada, 70).await);
    assert_eq!(admin.queue("").await, [&*highest, &high, &low]);
    assert_eq!(admin.queue("status=held&signal=inhuman_input").await, [&*highest, &high]);
    assert_eq!(admin.queue("signal=copied_tape").await, [""; 0]);
    let queue = admin.get("queue?limit=1").await.json();
    assert_eq!([&queue["total"], &queue["held"]], [3, 2]);
    assert_eq!(queue["runs"][0]["flags"][0]["evidence"]["quick_presses"], 29);

    for undecided in ["review", "restore"] {
        admin.rule(undecided, &high).await.expect_problem(409, "wrong_status");
    }
    assert_eq!(admin.app.board("main").await, ["1 Bob 50", "2 Ada 40"]);
    admin.rule("approve", &high).await.expect(200);
    admin.rule("hide", &highest).await.expect(200);
    assert_eq!(admin.app.board("main").await, ["1 Ada 60", "2 Bob 50"]);
    assert_eq!(admin.queue("").await, [&*low]);
    let reviewed = admin.rule("review", &low).await.json();
    assert_eq!(reviewed["flags"][0]["reviewed_at"], "2001-09-09T01:46:40Z");
    assert_eq!(admin.queue("").await, [""; 0]);
}

#[tokio::test]
async fn the_operator_sees_an_open_challenges_run_and_a_rejected_one() {
    let boards = "{ name = 'daily', period = 'daily', challenge = { attempts = 1 } }";
    let (admin, ada) = Admin::with_boards(boards).await;
    let app = &admin.app;
    let ticket = ada.ask_for_ticket(app, "echo", json!({ "challenge": "daily" })).await.parse();
    let run = ada.submit(app, &ticket, &Run::of(&[4])).await.field("id");
    app.get(&format!("/v1/runs/{run}/replay")).await.expect_problem(403, "replay_hidden");
    assert_eq!(admin.get(&format!("runs/{run}/replay")).await.field("seed"), ticket.seed);
    assert_eq!(admin.get(&format!("runs/{run}")).await.field("challenge"), "daily");

    let ticket = ada.ticket(app, "echo").await;
    ada.submit(app, &ticket, &Run::of(&[Run::TRAP])).await.expect(422);
    let report = admin.get(&format!("runs/{}", ticket.id)).await.json();
    assert_eq!(
        [&report["rejected"]["code"], &report["accepted"]],
        [&json!("trapped"), &Value::Null]
    );
    admin.rule("hide", &ticket.id).await.expect_problem(409, "wrong_status");
}

#[tokio::test]
async fn a_mistyped_filter_is_refused_and_an_empty_one_is_none() {
    let (admin, ada) = Admin::new().await;
    let run = admin.flagged(&ada, 1).await;
    assert_eq!(admin.queue("status=&signal=").await, [run]);
    for (filter, choice) in [("signal=copied", "copied_tape"), ("status=hold", "held")] {
        let refusal = admin.get(&format!("queue?{filter}")).await.expect(400);
        assert!(refusal.field("detail").contains(choice), "{filter}");
    }
}
