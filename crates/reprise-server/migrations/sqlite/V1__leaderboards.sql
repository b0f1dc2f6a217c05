-- Instants are milliseconds since the Unix epoch. A `public_id` is what the API shows.

CREATE TABLE players (
    id         INTEGER PRIMARY KEY,
    public_id  TEXT    NOT NULL UNIQUE,
    name       TEXT    NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    sha256    BLOB    PRIMARY KEY,
    player_id INTEGER NOT NULL REFERENCES players
) STRICT, WITHOUT ROWID;

CREATE TABLE versions (
    id           INTEGER PRIMARY KEY,
    game         TEXT    NOT NULL,
    hash         TEXT    NOT NULL,
    published_at INTEGER NOT NULL,
    retired_at   INTEGER,
    manifest     TEXT    NOT NULL,
    script       BLOB,
    module       BLOB    NOT NULL,
    UNIQUE (game, hash)
) STRICT;

CREATE TABLE games (
    name              TEXT    PRIMARY KEY,
    newest_version_id INTEGER NOT NULL REFERENCES versions
) STRICT, WITHOUT ROWID;

CREATE TABLE tickets (
    id            INTEGER PRIMARY KEY,
    public_id     TEXT    NOT NULL UNIQUE,
    player_id     INTEGER NOT NULL REFERENCES players,
    version_id    INTEGER NOT NULL REFERENCES versions,
    seed          INTEGER NOT NULL, -- the unsigned seed's bits
    issued_at     INTEGER NOT NULL,
    expires_at    INTEGER NOT NULL,
    timeouts      INTEGER NOT NULL DEFAULT 0,
    cooling_until INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A ticket is spent exactly when it has a row here.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY, -- the order of storing
    ticket_id  INTEGER NOT NULL UNIQUE REFERENCES tickets,
    arrived_at INTEGER NOT NULL,
    frames     INTEGER NOT NULL,
    sha256     BLOB    NOT NULL,
    verdict    TEXT    NOT NULL, -- JSON
    tape       BLOB              -- Zstandard; only an accepted run has one
) STRICT;

CREATE TABLE boards (
    id         INTEGER PRIMARY KEY,
    game       TEXT    NOT NULL REFERENCES games,
    name       TEXT    NOT NULL,
    definition TEXT    NOT NULL, -- JSON
    UNIQUE (game, name)
) STRICT;

-- Each player's best run on each board. All of it can be rebuilt from `runs`.
CREATE TABLE entries (
    board_id   INTEGER NOT NULL REFERENCES boards ON DELETE CASCADE,
    player_id  INTEGER NOT NULL REFERENCES players,
    sort_key   INTEGER NOT NULL, -- lower is better, whatever the board's order
    arrived_at INTEGER NOT NULL, -- the run's
    run_id     INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (board_id, player_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX entries_by_rank ON entries (board_id, sort_key, arrived_at, run_id);
