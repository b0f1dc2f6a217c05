//! What an export holds. Hashes of secrets stay behind, and so does what tells of other players.

use serde_json::{Map, Value};

use super::columns::Kind::{self, *};
use crate::store::{Sql, StoreResult};

pub(super) struct Section {
    pub name: &'static str,
    /// Whether it is a list, and not one object or `null`.
    many: bool,
    columns: &'static [(&'static str, Kind)],
    query: &'static str,
}

/// `$1` is the player. Each is read whole, so its rows must be bounded in number.
pub(super) const OF_PLAYER: &[Section] = &[
    Section {
        name: "player",
        many: false,
        columns: &[("id", Text), ("name", Text), ("created_at", Instant), ("banned_at", Instant)],
        query: "SELECT public_id, name, created_at, banned_at FROM players WHERE id = $1",
    },
    Section {
        name: "password",
        many: false,
        columns: &[("login", Text)],
        query: "SELECT login FROM passwords WHERE player_id = $1",
    },
    Section {
        name: "recovery_code",
        many: false,
        columns: &[],
        query: "SELECT 1 FROM recovery_codes WHERE player_id = $1",
    },
    Section {
        name: "studio_logins",
        many: true,
        columns: &[("issuer", Text), ("subject", Text)],
        query: "SELECT issuer, subject FROM studio_logins WHERE player_id = $1 ORDER BY issuer",
    },
    Section {
        name: "tokens",
        many: true,
        columns: &[("id", Text), ("label", Text), ("created_at", Instant)],
        query: "SELECT public_id, label, created_at FROM tokens WHERE player_id = $1 ORDER BY 3",
    },
    Section {
        name: "devices",
        many: true,
        columns: &[("address", Device), ("bound_at", Instant), ("used_at", Instant)],
        query: "SELECT address, bound_at, used_at FROM devices WHERE player_id = $1 ORDER BY id",
    },
    Section {
        name: "addresses",
        many: true,
        columns: &[("day", Instant), ("count", Number)],
        query: "SELECT day * 86400000, count(*) FROM address_players WHERE player_id = $1
                GROUP BY day ORDER BY day",
    },
    Section {
        name: "fresh_tickets",
        many: true,
        columns: &[("day", Instant), ("game", Text), ("drawn", Number), ("played", Number)],
        query: "SELECT day * 86400000, game, drawn, played FROM ticket_days WHERE player_id = $1
                ORDER BY day, game",
    },
    Section {
        name: "past_attempts",
        many: true,
        columns: &[("game", Text), ("challenge", Text), ("period", Instant), ("attempts", Number)],
        query: "SELECT c.game, c.board, c.period, a.attempt
                FROM past_attempts a JOIN rounds c ON c.id = a.round_id
                WHERE a.player_id = $1 ORDER BY a.round_id",
    },
    Section {
        name: "operator_actions",
        many: true,
        columns: &[("at", Instant), ("action", Document), ("run", Text), ("renaming", Document)],
        query: "SELECT l.acted_at, l.action, t.public_id, s.renaming
                FROM operator_log_subjects s JOIN operator_log l ON l.id = s.entry_id
                LEFT JOIN runs r ON r.id = s.run_id LEFT JOIN tickets t ON t.id = r.ticket_id
                WHERE s.player_id = $1 ORDER BY s.entry_id",
    },
];

/// `$1` is one of the player's tickets.
pub(super) const OF_TICKET: &[Section] = &[
    Section {
        name: "ticket",
        many: false,
        columns: &[
            ("id", Text),
            ("game", Text),
            ("version", Text),
            ("seed", Seed),
            ("issued_at", Instant),
            ("expires_at", Instant),
            ("book", Text),
            ("timeouts", Number),
            ("challenge", Text),
            ("attempt", Number),
            ("draw", Text),
        ],
        query: "SELECT t.public_id, v.game, v.hash, t.seed, t.issued_at, t.expires_at, t.book,
                       t.timeouts, c.board, t.attempt, t.draw
                FROM tickets t JOIN versions v ON v.id = t.version_id
                LEFT JOIN rounds c ON c.id = t.round_id WHERE t.id = $1",
    },
    Section {
        name: "run",
        many: false,
        columns: &[
            ("arrived_at", Instant),
            ("received_at", Instant),
            ("lateness_ms", Number),
            ("paused_ms", Number),
            ("frames", Number),
            ("sha256", Hex),
            ("status", Text),
            ("verdict", Document),
            ("boards", Document),
            ("signature", Hex),
            ("tape", Tape),
        ],
        query: "SELECT r.arrived_at, r.received_at, r.lateness, r.paused,
                       r.frames, r.sha256, r.status,
                       r.verdict, p.boards, r.signature, r.tape
                FROM runs r LEFT JOIN placings p ON p.run_id = r.id WHERE r.ticket_id = $1",
    },
    Section {
        name: "flags",
        many: true,
        columns: &[("signal", Text), ("flagged_at", Instant), ("reviewed_at", Instant)],
        query: "SELECT f.signal, f.flagged_at, f.reviewed_at
                FROM runs r JOIN flags f ON f.run_id = r.id WHERE r.ticket_id = $1 ORDER BY 1",
    },
];

impl Section {
    pub fn read(&self, sql: &Sql, id: i64) -> StoreResult<Value> {
        let mut rows = sql.all(self.query, &[&id], |row| {
            let fields =
                self.columns.iter().map(|&(name, kind)| Ok((name.into(), kind.take(row)?)));
            fields.collect::<StoreResult<Map<_, _>>>()
        })?;
        Ok(if self.many { rows.into() } else { rows.pop().into() })
    }
}
