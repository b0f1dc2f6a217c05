-- Instants are milliseconds since the Unix epoch. A `public_id` is what the API shows.

-- Of each purpose, the highest generation is in use. An older one needs only its public key.
CREATE TABLE server_keys (
    id         INTEGER PRIMARY KEY,
    purpose    TEXT    NOT NULL, -- 'receipts' or 'courier'
    generation INTEGER NOT NULL,
    public_key BLOB    NOT NULL,
    secret     BLOB,
    created_at INTEGER NOT NULL,
    UNIQUE (purpose, generation)
) STRICT;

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
    book          TEXT,             -- the device's id for it; a fresh ticket has none
    spent         INTEGER NOT NULL DEFAULT FALSE, -- exactly when it has a row in `runs`
    timeouts      INTEGER NOT NULL DEFAULT 0,
    cooling_until INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX unspent_tickets ON tickets (player_id, expires_at, version_id, book) WHERE NOT spent;
CREATE INDEX stocked_tickets_by_book ON tickets (player_id, book) WHERE book IS NOT NULL;
CREATE INDEX stocked_tickets_by_age ON tickets (player_id, issued_at) WHERE book IS NOT NULL;

-- Only an accepted run has a signature and a tape.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY, -- the order of storing
    ticket_id  INTEGER NOT NULL UNIQUE REFERENCES tickets,
    arrived_at INTEGER NOT NULL,
    lateness   INTEGER,          -- milliseconds past its own length; null on a stocked ticket
    frames     INTEGER NOT NULL,
    sha256     BLOB    NOT NULL,
    key_id     INTEGER REFERENCES server_keys,
    signature  BLOB,             -- of its receipt
    verdict    TEXT    NOT NULL, -- JSON
    tape       BLOB              -- Zstandard
) STRICT;

-- What the boards made of each accepted run when it arrived.
CREATE TABLE placings (
    run_id INTEGER PRIMARY KEY REFERENCES runs,
    boards TEXT    NOT NULL -- JSON
) STRICT;

CREATE TABLE boards (
    id             INTEGER PRIMARY KEY,
    game           TEXT    NOT NULL REFERENCES games,
    name           TEXT    NOT NULL,
    allowance_secs INTEGER NOT NULL, -- as in the definition
    definition     TEXT    NOT NULL, -- JSON
    UNIQUE (game, name)
) STRICT;

-- A board as if only runs of at least one level had been played.
CREATE TABLE ladders (
    id        INTEGER PRIMARY KEY,
    board_id  INTEGER NOT NULL REFERENCES boards ON DELETE CASCADE,
    min_level TEXT    NOT NULL,
    UNIQUE (board_id, min_level)
) STRICT;

-- Each player's best run on each ladder. All of it can be rebuilt from `runs`.
CREATE TABLE entries (
    ladder_id  INTEGER NOT NULL REFERENCES ladders ON DELETE CASCADE,
    player_id  INTEGER NOT NULL REFERENCES players,
    sort_key   INTEGER NOT NULL, -- lower is better, whatever the board's order
    arrived_at INTEGER NOT NULL, -- the run's
    run_id     INTEGER NOT NULL REFERENCES runs,
    PRIMARY KEY (ladder_id, player_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX entries_by_rank ON entries (ladder_id, sort_key, arrived_at, run_id);
