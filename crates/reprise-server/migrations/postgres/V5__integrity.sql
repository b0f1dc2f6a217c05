-- Its twin in ../sqlite says what each table and column means.

CREATE TABLE flags (
    run_id      BIGINT  NOT NULL REFERENCES runs ON DELETE CASCADE,
    signal      TEXT    COLLATE "C" NOT NULL,
    evidence    TEXT    COLLATE "C" NOT NULL,
    flagged_at  BIGINT  NOT NULL,
    reviewed_at BIGINT,
    shelved     BOOLEAN NOT NULL,
    PRIMARY KEY (run_id, signal)
);

CREATE INDEX flags_to_review ON flags (run_id) WHERE reviewed_at IS NULL AND NOT shelved;

CREATE TABLE address_days (
    day     BIGINT  NOT NULL,
    hash    BYTEA   NOT NULL,
    players BIGINT  NOT NULL,
    tickets BIGINT  NOT NULL,
    PRIMARY KEY (day, hash)
);

CREATE TABLE address_players (
    player_id BIGINT  NOT NULL REFERENCES players ON DELETE CASCADE,
    day       BIGINT  NOT NULL,
    hash      BYTEA   NOT NULL,
    PRIMARY KEY (player_id, day, hash)
);

CREATE INDEX address_players_by_day ON address_players (day);

CREATE TABLE ticket_days (
    player_id BIGINT  NOT NULL REFERENCES players ON DELETE CASCADE,
    day       BIGINT  NOT NULL,
    game      TEXT    COLLATE "C" NOT NULL,
    drawn     BIGINT  NOT NULL,
    played    BIGINT  NOT NULL,
    PRIMARY KEY (player_id, day, game)
);

CREATE INDEX ticket_days_by_day ON ticket_days (day);

CREATE TABLE sketches (
    run_id   BIGINT  PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    shingles BYTEA   NOT NULL
);

CREATE TABLE sketch_marks (
    mark   BIGINT  PRIMARY KEY,
    run_id BIGINT  NOT NULL REFERENCES sketches ON DELETE CASCADE
);

CREATE INDEX sketch_marks_by_run ON sketch_marks (run_id);
