-- What the signals noticed about accepted runs. A flag is a reason to look, never a verdict.
CREATE TABLE flags (
    run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    signal      TEXT    NOT NULL,
    evidence    TEXT    NOT NULL, -- a JSON object, for the operator alone
    flagged_at  INTEGER NOT NULL,
    reviewed_at INTEGER,
    shelved     INTEGER NOT NULL, -- out of the queue, because its player is banned
    PRIMARY KEY (run_id, signal)
) STRICT, WITHOUT ROWID;

CREATE INDEX flags_to_review ON flags (run_id) WHERE reviewed_at IS NULL AND NOT shelved;

-- A `day` is days since the Unix epoch. These three tables hold only today and yesterday.
CREATE TABLE address_days (
    day     INTEGER NOT NULL,
    hash    BLOB    NOT NULL, -- keyed, of the day and the address
    players INTEGER NOT NULL,
    tickets INTEGER NOT NULL,
    PRIMARY KEY (day, hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE address_players (
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    day       INTEGER NOT NULL,
    hash      BLOB    NOT NULL,
    PRIMARY KEY (player_id, day, hash)
) STRICT, WITHOUT ROWID;

CREATE INDEX address_players_by_day ON address_players (day);

-- Fresh tickets, by the day of their issue.
CREATE TABLE ticket_days (
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    day       INTEGER NOT NULL,
    game      TEXT    NOT NULL,
    drawn     INTEGER NOT NULL,
    played    INTEGER NOT NULL,
    PRIMARY KEY (player_id, day, game)
) STRICT, WITHOUT ROWID;

CREATE INDEX ticket_days_by_day ON ticket_days (day);

-- Only a run on a shared seed has one.
CREATE TABLE sketches (
    run_id   INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    shingles BLOB    NOT NULL
) STRICT;

-- The first run whose sketch had a mark. Marks are salted with the seed.
CREATE TABLE sketch_marks (
    mark   INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES sketches ON DELETE CASCADE
) STRICT;

CREATE INDEX sketch_marks_by_run ON sketch_marks (run_id);
