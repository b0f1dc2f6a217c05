CREATE INDEX unspent_tickets_by_expiry ON tickets (expires_at) WHERE NOT spent;
CREATE INDEX tapeless_runs_by_age ON runs (received_at) WHERE tape IS NULL;

-- Whether another run's flag points to this one, whose tape is then evidence.
ALTER TABLE sketches ADD COLUMN was_copied INTEGER NOT NULL DEFAULT 0; -- 0 or 1

-- It has one row at most.
CREATE TABLE tape_sweep (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    passed_run INTEGER NOT NULL -- no run up to this id calls for a look at its player's tapes
) STRICT;

-- Boards that were dropped or changed. They keep their tapes for a while, in case of a mistake.
CREATE TABLE former_boards (
    id         INTEGER PRIMARY KEY,
    game       TEXT    NOT NULL REFERENCES games,
    season     INTEGER NOT NULL,
    dropped_at INTEGER NOT NULL,
    definition TEXT    NOT NULL -- JSON
) STRICT;

CREATE INDEX former_boards_by_game ON former_boards (game);
CREATE INDEX former_boards_by_age ON former_boards (dropped_at);

-- The last attempt whose ticket was deleted. A round opens again if its board's end is moved.
CREATE TABLE past_attempts (
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    round_id  INTEGER NOT NULL REFERENCES rounds,
    attempt   INTEGER NOT NULL,
    PRIMARY KEY (player_id, round_id)
) STRICT, WITHOUT ROWID;

-- What the courier's tables held for each device at its last change. Device 0 stands for all. A row
-- outlasts its device, so that the total is right without anyone being told of an unbinding.
CREATE TABLE courier_usage (
    device     INTEGER PRIMARY KEY,
    bytes      INTEGER NOT NULL,
    changed_at INTEGER NOT NULL
) STRICT;

CREATE INDEX courier_usage_by_age ON courier_usage (changed_at, device) WHERE device > 0;
