-- Instants are milliseconds since the Unix epoch. A `public_id` is what the API shows.

-- One row: the release that last opened it. An older one reads this, so it never changes shape.
CREATE TABLE last_release (name TEXT NOT NULL) STRICT;

INSERT INTO last_release VALUES ('');

-- Of each purpose, the highest generation is in use. An older one needs only its public key.
CREATE TABLE server_keys (
    id         INTEGER PRIMARY KEY,
    purpose    TEXT    NOT NULL, -- 'receipts', 'courier' or 'integrity'
    generation INTEGER NOT NULL,
    public_key BLOB    NOT NULL,
    secret     BLOB,
    created_at INTEGER NOT NULL,
    UNIQUE (purpose, generation)
) STRICT;

-- The ids of players and tickets are never used again: a request may outlast a deleted player.
CREATE TABLE players (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id  TEXT    NOT NULL UNIQUE,
    name       TEXT    NOT NULL,
    skeleton   TEXT,    -- what the name looks like
    banned_at  INTEGER,
    created_at INTEGER NOT NULL
) STRICT;

CREATE INDEX players_by_look ON players (skeleton, name) WHERE skeleton IS NOT NULL;

CREATE TABLE tokens (
    sha256     BLOB    PRIMARY KEY,
    player_id  INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    public_id  TEXT    NOT NULL,
    label      TEXT,
    created_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX tokens_by_player ON tokens (player_id, created_at);

CREATE TABLE versions (
    id           INTEGER PRIMARY KEY,
    game         TEXT    NOT NULL,
    hash         TEXT    NOT NULL,
    season       INTEGER NOT NULL, -- from 1; its runs rank on that season's boards
    published_at INTEGER NOT NULL,
    retired_at   INTEGER,
    -- The newest when this one was last published, which may be a later row.
    replaced_id  INTEGER REFERENCES versions DEFERRABLE INITIALLY DEFERRED,
    manifest     TEXT    NOT NULL,
    script       BLOB,
    module       BLOB    NOT NULL,
    UNIQUE (game, hash)
) STRICT;

CREATE TABLE games (
    name              TEXT    PRIMARY KEY,
    newest_version_id INTEGER NOT NULL REFERENCES versions,
    season            INTEGER NOT NULL, -- that version's
    chosen_live       INTEGER NOT NULL  -- 1 if it was chosen over the API, which a start respects
) STRICT, WITHOUT ROWID;

-- Each time that a game left a season, for new boards or by a rollback.
CREATE TABLE season_exits (
    id      INTEGER PRIMARY KEY,
    game    TEXT    NOT NULL REFERENCES games,
    season  INTEGER NOT NULL,
    left_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tickets (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id     TEXT    NOT NULL UNIQUE,
    player_id     INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    version_id    INTEGER NOT NULL REFERENCES versions,
    seed          INTEGER NOT NULL, -- the unsigned seed's bits
    issued_at     INTEGER NOT NULL,
    expires_at    INTEGER NOT NULL,
    book          TEXT,             -- the device's id for it; a fresh ticket has none
    spent         INTEGER NOT NULL DEFAULT FALSE, -- exactly when it has a row in `runs`
    timeouts      INTEGER NOT NULL DEFAULT 0,
    cooling_until INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX tickets_by_player ON tickets (player_id, id);
CREATE INDEX unspent_tickets ON tickets (player_id, expires_at, version_id, book) WHERE NOT spent;
CREATE INDEX stocked_tickets_by_book ON tickets (player_id, book) WHERE book IS NOT NULL;
CREATE INDEX stocked_tickets_by_age ON tickets (player_id, issued_at) WHERE book IS NOT NULL;

-- Only an accepted run has a signature and a tape.
CREATE TABLE runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT, -- the order of storing; never used again
    ticket_id   INTEGER NOT NULL UNIQUE REFERENCES tickets ON DELETE CASCADE,
    player_id   INTEGER NOT NULL REFERENCES players ON DELETE CASCADE, -- the ticket's
    status      TEXT    NOT NULL DEFAULT 'ranked',   -- or 'held' or 'hidden'
    arrived_at  INTEGER NOT NULL, -- when its request began
    received_at INTEGER NOT NULL, -- when its last byte came
    lateness    INTEGER,          -- milliseconds past its own length; null on a stocked ticket
    paused      INTEGER,          -- the pause budget that it needs; null if it is not witnessed
    frames      INTEGER NOT NULL,
    sha256      BLOB    NOT NULL,
    key_id      INTEGER REFERENCES server_keys,
    signature   BLOB,             -- of its receipt
    verdict     TEXT    NOT NULL, -- JSON
    tape        BLOB              -- Zstandard
) STRICT;

CREATE INDEX runs_by_player ON runs (player_id, id);

-- Apart from `versions`, whose rows are too large to write with every run.
CREATE TABLE verdict_counts (
    version_id INTEGER PRIMARY KEY REFERENCES versions,
    accepted   INTEGER NOT NULL,
    mismatched INTEGER NOT NULL,
    failed     INTEGER NOT NULL
) STRICT;

-- What the boards made of each accepted run when it arrived.
CREATE TABLE placings (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    boards TEXT    NOT NULL -- JSON
) STRICT;

-- A board keeps its id when its definition changes.
CREATE TABLE boards (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    game              TEXT    NOT NULL REFERENCES games,
    season            INTEGER NOT NULL, -- 0 for a challenge, which spans them
    name              TEXT    NOT NULL,
    allowance_secs    INTEGER NOT NULL, -- as in the definition
    pause_budget_secs INTEGER NOT NULL, -- likewise
    is_challenge      INTEGER NOT NULL, -- likewise; 0 or 1
    unfilled_from     INTEGER NOT NULL, -- it has yet to be offered the runs with ids from this
    unfilled_until    INTEGER NOT NULL, -- and below this
    fan_out           INTEGER NOT NULL DEFAULT 64 CHECK (fan_out BETWEEN 4 AND 255), -- of its tallies
    definition        TEXT    NOT NULL, -- JSON
    UNIQUE (game, season, name)
) STRICT;

CREATE INDEX filling_boards ON boards (id) WHERE unfilled_from < unfilled_until;

-- The runs that the operator took off a board. It goes by name, to outlive the board.
CREATE TABLE wipes (
    game         TEXT    NOT NULL REFERENCES games,
    season       INTEGER NOT NULL, -- the board's
    board        TEXT    NOT NULL,
    issued_from  INTEGER NOT NULL,
    issued_until INTEGER NOT NULL,
    runs_until   INTEGER NOT NULL, -- only runs with ids below this
    wiped_at     INTEGER NOT NULL
) STRICT;

CREATE INDEX wipes_by_board ON wipes (game, board);

-- One period of a board, as if only runs of at least one level had been played.
CREATE TABLE ladders (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    board_id  INTEGER REFERENCES boards ON DELETE SET NULL, -- null while it is being deleted
    period    INTEGER NOT NULL, -- its start
    min_level INTEGER NOT NULL, -- 0 is offline
    changes   INTEGER NOT NULL DEFAULT 0,
    total     INTEGER NOT NULL DEFAULT 0,
    root      BLOB    NOT NULL, -- of its tally
    UNIQUE (board_id, min_level, period)
) STRICT;

-- The nodes of each ladder's tally, a tree that counts its entries.
CREATE TABLE tally_nodes (
    id        INTEGER PRIMARY KEY,
    ladder_id INTEGER NOT NULL REFERENCES ladders,
    node      BLOB    NOT NULL
) STRICT;

CREATE INDEX tally_nodes_by_ladder ON tally_nodes (ladder_id);

-- What each player's runs come to on each ladder. All of it can be rebuilt from `runs`.
CREATE TABLE entries (
    ladder_id INTEGER NOT NULL REFERENCES ladders,
    position  BLOB    NOT NULL, -- the sort keys, then the run's arrival and id; lower is better
    player_id INTEGER NOT NULL REFERENCES players,
    run       TEXT    NOT NULL, -- its ticket's public id
    level     INTEGER NOT NULL,
    sums      BLOB,             -- where runs are added up: each sort key's exact sum
    PRIMARY KEY (ladder_id, position)
) STRICT, WITHOUT ROWID;

CREATE UNIQUE INDEX entries_by_player ON entries (player_id, ladder_id);
