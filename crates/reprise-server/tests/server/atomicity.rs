use tokio::task::JoinSet;

use crate::util::{Fault, Reply, Run, TestApp, TestPlayer, Ticket, echo, until};

const TWO_BOARDS: &str = "boards = [{ name = 'main' }, { name = 'moves', stat = 'moves' }]";

/// Each run goes to a server of its own and is replayed before any is stored, so only the
/// transaction can tell them apart.
async fn race(app: &TestApp, player: &TestPlayer, ticket: &Ticket, runs: &[Run]) -> Vec<Reply> {
    let mut servers = Vec::new();
    for _ in runs {
        let server = app.twin().await;
        // Compiling the game now keeps the lock below short.
        player.submit(&server, ticket, &runs[0].clone().with("sha256", "0".repeat(64))).await;
        servers.push(server);
    }
    let lock = app.database().lock();
    let mut submissions = JoinSet::new();
    for (server, run) in servers.iter().zip(runs) {
        submissions.spawn(player.submit(server, ticket, run));
        until(async || server.metric("verification_seconds_count").await == 2.0).await;
    }
    drop(lock);
    let mut replies = submissions.join_all().await;
    let mut accepted = 0.0;
    for server in &servers {
        accepted += server.metric("accepted_total").await;
    }
    assert_eq!(accepted, 1.0);
    replies.sort_by_key(|reply| reply.status != 201);
    replies
}

#[tokio::test]
async fn of_many_different_runs_racing_for_a_ticket_one_wins() {
    let (app, player) = TestApp::with_player().await;
    let ticket = player.ticket(&app, "echo").await;
    let runs: Vec<_> = (1..=8).map(|score| Run::of(&[score])).collect();
    let mut replies = race(&app, &player, &ticket, &runs).await.into_iter();

    let winner = replies.next().unwrap().expect(201);
    replies.for_each(|loser| drop(loser.expect_problem(409, "ticket_spent")));
    assert_eq!(app.board("main").await, [format!("1 Ada {}", winner.json()["stats"]["score"])]);
}

#[tokio::test]
async fn the_same_run_racing_itself_gets_one_verdict() {
    let (app, player) = TestApp::with_player().await;
    let ticket = player.ticket(&app, "echo").await;
    let mut replies = race(&app, &player, &ticket, &vec![Run::of(&[5]); 4]).await.into_iter();

    let winner = replies.next().unwrap().expect(201);
    replies.for_each(|other| assert_eq!(other.expect(200).body, winner.body));
}

#[tokio::test]
async fn a_failure_at_any_write_leaves_none_of_them() {
    let (app, player) = TestApp::with(vec![echo(TWO_BOARDS)], |_| {}).await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[5]));
    let (before, database) = (app.dump(), app.database());
    let writes = [
        ("runs", "TRUE"),
        ("entries", "TRUE"),
        ("entries", "NEW.ladder_id > 3"),
        ("placings", "TRUE"),
    ];
    for ((table, row), fault) in writes
        .into_iter()
        .flat_map(|write| [(write, Fault::Statement), (write, Fault::Transaction)])
    {
        database.fail_inserts_where(table, row, fault);
        let failed = player.submit(&app, &ticket, &run).await.expect_problem(503, "unavailable");
        assert_eq!(
            (failed.header("retry-after"), app.dump()),
            ("1", before.clone()),
            "{table} {fault:?}"
        );
        database.heal();
    }
    player.submit(&app, &ticket, &run).await.expect(201);
    assert_eq!([app.board("main").await, app.board("moves").await], [["1 Ada 5"], ["1 Ada 1"]]);
}

#[tokio::test]
async fn a_commit_that_fails_is_no_verdict() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, database) = (player.ticket(&app, "echo").await, app.database());
    database.fail_inserts("runs", Fault::Commit);
    let before = app.dump();
    for run in [Run::of(&[5]), Run::of(&[Run::TRAP])] {
        player.submit(&app, &ticket, &run).await.expect_problem(503, "unavailable");
    }
    assert_eq!(app.dump(), before);
}
