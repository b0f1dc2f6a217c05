//! Every way of reading a board, against the model.

use std::{collections::BTreeSet, ops::Range};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{PLAYERS, World, naive::Board};
use crate::boards::{each, read, tally::check_tallies};

/// One period of a board at one level, and the entries that it should have.
struct Expected {
    board: Board,
    query: String,
    entries: Vec<Value>,
}

fn instant(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap()
}

impl World {
    pub async fn check_a_ladder(&mut self) {
        self.finish_filling().await;
        check_tallies(&self.app);
        let (board, at, online) = (self.any_board(), self.any_instant(), self.rng.bool());
        let expected = self.expect(&board, at, online);
        self.check_paging(&expected).await;
        self.check_players(&expected).await;
    }

    pub async fn check_everything(&mut self) {
        self.finish_filling().await;
        for board in self.model.boards.clone() {
            let starts = self.model.runs.iter().map(|run| board.period_at(run.issued_at).start);
            let starts: BTreeSet<_> = starts.collect();
            for online in [false, true] {
                let mut archive = Vec::new();
                for &start in starts.iter().rev() {
                    let expected = self.expect(&board, start, online);
                    let total = expected.entries.len();
                    expected.check(&self.get(&expected, "?limit=1000").await, 0..total);
                    archive.extend(
                        (total > 0).then(|| json!({ "start": instant(start), "total": total })),
                    );
                }
                let now = self.expect(&board, self.now(), online);
                let listed = &self.get(&now, "/periods?limit=1000").await["periods"];
                for field in ["start", "total"] {
                    assert_eq!(each(listed, field), each(&json!(archive), field), "{board:?}");
                }
            }
        }
    }

    async fn finish_filling(&mut self) {
        while self.is_filling {
            self.is_filling = self.ladders.step().await.unwrap();
        }
    }

    /// Forwards to the end, and back from there in pages of another size.
    async fn check_paging(&mut self, expected: &Expected) {
        let (total, size) = (expected.entries.len(), self.rng.usize(2..=9));
        let (mut start, mut page) = (0, self.get(expected, &format!("?limit={size}")).await);
        loop {
            expected.check(&page, start..total.min(start + size));
            let Some(next) = page["next"].as_str() else { break };
            page = self.get(expected, &format!("?limit={size}&cursor={next}")).await;
            start += size;
        }
        while let Some(prev) = page["prev"].as_str() {
            page = self.get(expected, &format!("?limit={}&cursor={prev}", size + 1)).await;
            let end = start;
            start = end.saturating_sub(size + 1);
            expected.check(&page, start..end);
        }
    }

    async fn check_players(&mut self, expected: &Expected) {
        let ids: Vec<_> =
            (0..6).map(|_| self.players[self.rng.usize(..PLAYERS)].id.clone()).collect();
        let is_of = |entry: &Value, id: &String| entry["player"]["id"] == *id;
        let of_set = expected.entries.iter().filter(|entry| ids.iter().any(|id| is_of(entry, id)));
        let set = self.get(expected, &format!("/players?ids={}", ids.join(","))).await;
        assert_eq!(set["entries"], of_set.cloned().collect::<Value>(), "{:?}", expected.board);

        for id in &ids[..3] {
            let own = self.get(expected, &format!("/players/{id}?")).await;
            let Some(at) = expected.entries.iter().position(|entry| is_of(entry, id)) else {
                assert_eq!(own["code"], "entry_not_found");
                continue;
            };
            let (mut entry, total) = (expected.entries[at].clone(), expected.entries.len());
            (entry["total"], entry["filling"]) = (total.into(), false.into());
            assert_eq!(own, entry, "{:?}", expected.board);

            let size = self.rng.usize(1..=8);
            let start = at.saturating_sub((size - 1) / 2).min(total.saturating_sub(size));
            let around = self.get(expected, &format!("/players/{id}/around?limit={size}")).await;
            expected.check(&around, start..total.min(start + size));
        }
    }

    async fn get(&self, expected: &Expected, rest: &str) -> Value {
        read(&self.app, &format!("{}{rest}&{}", expected.board.name, expected.query)).await.json()
    }

    fn expect(&self, board: &Board, at: i64, online: bool) -> Expected {
        let level = |online| if online { "online" } else { "offline" };
        let entries = self.model.entries(board, at, online);
        let as_json = entries.iter().map(|entry| {
            let not_ahead = entries.iter().filter(|other| other.rank >= entry.rank).count();
            let run = &self.model.runs[entry.run];
            let entry = json!({
                "rank": entry.rank,
                "percentile": 100.0 * not_ahead as f64 / entries.len() as f64,
                "player": { "id": self.players[entry.player].id, "name": "Bo" },
                "value": entry.values[0],
                "values": entry.values,
                "run": run.id,
                "arrived_at": instant(run.arrived_at),
                "level": level(entry.online),
            });
            // Parsing may move a float's last digit, and the server's answer is parsed too.
            serde_json::from_str(&entry.to_string()).unwrap()
        });
        let query = format!("period={}&level={}", instant(at), level(online));
        Expected { board: board.clone(), query, entries: as_json.collect() }
    }
}

impl Expected {
    #[track_caller]
    fn check(&self, page: &Value, range: Range<usize>) {
        let (case, total) =
            (format!("{range:?} of {} on {:?}", self.query, self.board), self.entries.len());
        let has_cursors = (page["prev"].is_string(), page["next"].is_string());
        assert_eq!(page["entries"], json!(self.entries[range.clone()]), "{case}");
        assert_eq!(has_cursors, (range.start > 0, range.end < total), "{case}");
        assert_eq!(page["total"], total, "{case}");
    }
}
