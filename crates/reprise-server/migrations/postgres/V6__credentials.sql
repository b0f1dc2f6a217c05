-- Its twin in ../sqlite says what each table and column means.

CREATE TABLE passwords (
    player_id BIGINT  PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    login     TEXT    COLLATE "C" NOT NULL UNIQUE,
    hash      TEXT    COLLATE "C" NOT NULL
);

CREATE TABLE recovery_codes (
    player_id    BIGINT  PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    sha256       BYTEA   NOT NULL UNIQUE,
    retry_sha256 BYTEA   UNIQUE
);

CREATE TABLE studio_logins (
    issuer    TEXT    COLLATE "C" NOT NULL,
    subject   TEXT    COLLATE "C" NOT NULL,
    player_id BIGINT  NOT NULL REFERENCES players ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject),
    UNIQUE (player_id, issuer)
);

CREATE TABLE banned_subjects (
    sha256    BYTEA   PRIMARY KEY,
    banned_at BIGINT  NOT NULL
);
