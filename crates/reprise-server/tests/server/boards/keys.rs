//! Several sort keys, and each way of keeping runs. A run's second stat is its number of frames.

use serde_json::{Value, json};

use super::{each, read, with_boards};
use crate::util::{Reply, TestApp, TestPlayer};

async fn play(app: &TestApp, player: &TestPlayer, score: i64, moves: usize) -> Reply {
    player.play(app, &vec![score; moves]).await.expect(201)
}

async fn column(app: &TestApp, board: &str, field: &str) -> Value {
    each(&read(app, board).await.expect(200).json()["entries"], field)
}

#[tokio::test]
async fn each_key_has_its_own_direction_and_only_equals_in_all_share_a_rank() {
    let (app, _) =
        with_boards("{ name = 'main', then = [{ stat = 'moves', order = 'asc' }] }").await;
    for (name, score, moves) in [("A", 5, 3), ("B", 5, 2), ("C", 9, 7), ("D", 5, 2), ("E", 1, 1)] {
        play(&app, &app.player(name).await, score, moves).await;
    }
    assert_eq!(app.board("main").await, ["1 C 9", "2 B 5", "2 D 5", "4 A 5", "5 E 1"]);
    assert_eq!(
        column(&app, "main", "values").await,
        json!([[9, 7], [5, 2], [5, 2], [5, 3], [1, 1]])
    );
    assert_eq!(column(&app, "main", "percentile").await, json!([100.0, 80.0, 80.0, 40.0, 20.0]));
}

#[tokio::test]
async fn only_a_sum_mixes_the_stats_of_two_runs() {
    let board =
        |keep| format!("{{ name = '{keep}', keep = '{keep}', then = [{{ stat = 'moves' }}] }}");
    let (app, ada) = with_boards(&["best", "latest", "sum"].map(board).join(",")).await;
    let first = play(&app, &ada, 100, 1).await.field("id");
    let verdict = play(&app, &ada, 50, 9).await;
    let improved = each(&each(&verdict.json()["boards"], "standing"), "improved");
    assert_eq!(improved, json!([false, true, true]));

    let last = verdict.field("id");
    for (board, values, run) in
        [("best", [100, 1], &first), ("latest", [50, 9], &last), ("sum", [150, 10], &last)]
    {
        assert_eq!(column(&app, board, "values").await, json!([values]));
        assert_eq!(column(&app, board, "run").await, json!([run]));
    }
}

#[tokio::test]
async fn a_sum_past_64_bits_stands_at_the_end_and_comes_back_exactly() {
    let (app, ada) = with_boards("{ name = 'main', keep = 'sum' }").await;
    for (score, sum) in [(i64::MAX, i64::MAX), (7, i64::MAX), (i64::MIN, 6)] {
        play(&app, &ada, score, 1).await;
        assert_eq!(app.board("main").await, [format!("1 Ada {sum}")]);
    }
}
