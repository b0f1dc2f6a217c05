-- One period of a challenge, made by its first draw. It goes by name, to outlive the board.
CREATE TABLE rounds (
    id         INTEGER PRIMARY KEY,
    game       TEXT    NOT NULL REFERENCES games,
    board      TEXT    NOT NULL,
    period     INTEGER NOT NULL, -- its start
    version_id INTEGER NOT NULL REFERENCES versions,
    seed       INTEGER NOT NULL, -- the unsigned seed's bits
    UNIQUE (game, board, period)
) STRICT;

ALTER TABLE tickets ADD COLUMN round_id INTEGER REFERENCES rounds;
ALTER TABLE tickets ADD COLUMN attempt  INTEGER; -- from 1, in its round
ALTER TABLE tickets ADD COLUMN draw     TEXT;    -- the device's id for the attempt, if it gave one

-- Unique, so that two servers cannot both give a player's last attempt.
CREATE UNIQUE INDEX attempts ON tickets (player_id, round_id, attempt) WHERE round_id IS NOT NULL;
CREATE UNIQUE INDEX named_attempts ON tickets (player_id, round_id, draw) WHERE draw IS NOT NULL;

-- How far each board with a webhook has been followed. Its address and secret are never stored.
CREATE TABLE webhooks (
    game      TEXT    NOT NULL,
    board     TEXT    NOT NULL,
    next_from INTEGER NOT NULL, -- every period that ends by this has been dealt with
    PRIMARY KEY (game, board)
) STRICT, WITHOUT ROWID;

-- One row for each final period, until the receiver has taken its standings.
CREATE TABLE deliveries (
    public_id TEXT    PRIMARY KEY,
    game      TEXT    NOT NULL,
    board     TEXT    NOT NULL,
    period    INTEGER NOT NULL, -- its start
    due_at    INTEGER NOT NULL, -- also put off by whichever server is sending it
    tries     INTEGER NOT NULL DEFAULT 0,
    body      TEXT              -- fixed by the first try
) STRICT;

CREATE INDEX deliveries_by_due ON deliveries (game, board, due_at, period);
CREATE INDEX runs_on_hold ON runs (id) WHERE status = 'held';
