//! The stored trees, read by their format alone.

use reprise_server::Ladders;

use super::{read, set_banned, with_boards};
use crate::util::{Database, TestApp};

const FAN_OUT: usize = 4;

/// Makes a few entries enough for a tall tree.
pub fn shrink_the_fan_out(app: &TestApp) {
    app.database().execute(&format!("UPDATE boards SET fan_out = {FAN_OUT}"));
}

/// Checks that every tally is balanced and counts its entries, and returns the greatest height.
pub fn check_tallies(app: &TestApp) -> u8 {
    let database = app.database();
    database.execute(database.pick("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ"));
    let ladders = database.values::<i64>("SELECT id FROM ladders WHERE board_id IS NOT NULL");
    let heights = ladders.into_iter().map(|ladder| {
        let column = |name| format!("SELECT {name} FROM ladders WHERE id = {ladder}");
        let (total, root): (i64, Vec<u8>) =
            (database.value(&column("total")), database.value(&column("root")));
        let rows = database.count(&format!("tally_nodes WHERE ladder_id = {ladder}"));
        let mut walk = Walk { database, ladder, buckets: Vec::new(), rows: 0 };
        assert_eq!((walk.node(&root), walk.rows), (total, rows));
        walk.check_buckets(total);
        root[1]
    });
    let greatest = heights.max().unwrap_or(0);
    database.execute("COMMIT");
    greatest
}

struct Walk<'a> {
    database: &'a Database,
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
        let node: Vec<u8> =
            self.database.value(&format!("SELECT node FROM tally_nodes WHERE id = {row}"));
        self.rows += 1;
        assert_eq!(
            (node[1], &node[4..][..from.len()], self.node(&node)),
            (height - 1, from, count)
        );
        count
    }

    fn check_buckets(&self, total: i64) {
        let mut left = total;
        for (from, count) in &self.buckets {
            let (ladder, from) = (self.ladder, self.database.blob(from));
            let behind = format!("entries WHERE ladder_id = {ladder} AND position >= {from}");
            assert_eq!(self.database.count(&behind), left);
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
    for root in [vec![], vec![1, 0, 0x18, 0x40], [&[2, 0, 0x18, 0x40][..], &[0; 40]].concat()] {
        let root = app.database().blob(&root);
        app.database().execute(&format!("UPDATE ladders SET root = {root}"));
        read(&app, "main").await.expect_problem(503, "unavailable");
        ada.play(&app, &[2]).await.expect_problem(503, "unavailable");
    }
}
