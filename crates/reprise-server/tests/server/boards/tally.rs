//! The stored trees, read by their format alone.

use reprise_server::Ladders;
use rusqlite::Connection;

use super::{read, set_banned, with_boards};
use crate::util::TestApp;

const FAN_OUT: usize = 4;

/// Makes a few entries enough for a tall tree.
pub fn shrink_the_fan_out(app: &TestApp) {
    app.database().execute("UPDATE boards SET fan_out = ?1", [FAN_OUT as i64]).unwrap();
}

/// Checks that every tally is balanced and counts its entries, and returns the greatest height.
pub fn check_tallies(app: &TestApp) -> u8 {
    let mut database = app.database();
    let snapshot = database.transaction().unwrap();
    let query = "SELECT id, total, root, (SELECT count(*) FROM tally_nodes WHERE ladder_id = l.id)
                 FROM ladders l WHERE board_id IS NOT NULL";
    let mut ladders = snapshot.prepare(query).unwrap();
    let ladders = ladders.query_map([], |row| <(i64, i64, Vec<u8>, i64)>::try_from(row)).unwrap();
    let heights = ladders.map(Result::unwrap).map(|(ladder, total, root, rows)| {
        let mut walk = Walk { database: &snapshot, ladder, buckets: Vec::new(), rows: 0 };
        assert_eq!((walk.node(&root), walk.rows), (total, rows));
        walk.check_buckets(total);
        root[1]
    });
    heights.max().unwrap_or(0)
}

struct Walk<'a> {
    database: &'a Connection,
    ladder: i64,
    /// Where each begins, and its count.
    buckets: Vec<(Vec<u8>, i64)>,
    rows: i64,
}

impl Walk<'_> {
    fn node(&mut self, node: &[u8]) -> i64 {
        let [1, height, width, _, children @ ..] = node else { panic!("{node:?}") };
        let children = children.chunks(usize::from(*width) + 16);
        let is_lone_root = self.rows == 0 && *height == 0;
        assert!((if is_lone_root { 1 } else { 2 }..=FAN_OUT).contains(&children.len()));
        children.map(|child| self.child(*height, child)).sum()
    }

    fn child(&mut self, height: u8, child: &[u8]) -> i64 {
        let (from, numbers) = child.split_last_chunk::<16>().unwrap();
        let [count, row] = [0, 1].map(|at| i64::from_le_bytes(numbers.as_chunks().0[at]));
        if height == 0 {
            self.buckets.push((from.into(), count));
            return count;
        }
        let query = "SELECT node FROM tally_nodes WHERE id = ?1";
        let node: Vec<u8> = self.database.query_one(query, [row], |row| row.get(0)).unwrap();
        self.rows += 1;
        assert_eq!(
            (node[1], &node[4..][..from.len()], self.node(&node)),
            (height - 1, from, count)
        );
        count
    }

    fn check_buckets(&self, total: i64) {
        let query = "SELECT count(*) FROM entries WHERE ladder_id = ?1 AND position >= ?2";
        let mut left = total;
        for (from, count) in &self.buckets {
            assert_eq!(
                self.database.query_one(query, (self.ladder, from), |row| row.get(0)),
                Ok(left)
            );
            assert!((2..=FAN_OUT as i64).contains(count) || self.buckets.len() == 1);
            left -= count;
        }
    }
}

#[tokio::test]
async fn a_tally_stays_balanced_as_entries_come_and_go_at_the_top_at_the_bottom_or_all_tied() {
    let (app, _) = with_boards(
        "{ name = 'top' }, { name = 'bottom', order = 'asc', finished_only = false },
         { name = 'tied', stat = 'moves' }",
    )
    .await;
    shrink_the_fan_out(&app);
    let (ladders, mut players) = (Ladders::open(&app.config).unwrap(), Vec::new());
    for score in 1..=60 {
        let player = app.player("Bo").await;
        let verdict = player.play(&app, &[score]).await.expect(201).json();
        let ranks = [0, 1, 2].map(|board| verdict["boards"][board]["standing"]["rank"].clone());
        assert_eq!(ranks, [score, 1, 1]);
        players.push(player);
        check_tallies(&app);
    }
    assert!(check_tallies(&app) >= 2);

    for (gone, player) in players.iter().enumerate() {
        let top = read(&app, &format!("top/players/{}", player.id)).await.json();
        assert_eq!([&top["rank"], &top["total"]], [60 - gone; 2]);
        set_banned(&app, &ladders, player, true).await;
        check_tallies(&app);
    }
    assert_eq!(check_tallies(&app), 0);
}

#[tokio::test]
async fn a_damaged_tally_is_the_servers_failure() {
    let (app, ada) = TestApp::with_player().await;
    ada.play(&app, &[1]).await.expect(201);
    for root in ["x''", "x'01001840'", "unhex('02001840' || hex(zeroblob(40)))"] {
        app.database().execute(&format!("UPDATE ladders SET root = {root}"), []).unwrap();
        read(&app, "main").await.expect_problem(503, "unavailable");
        ada.play(&app, &[2]).await.expect_problem(503, "unavailable");
    }
}
