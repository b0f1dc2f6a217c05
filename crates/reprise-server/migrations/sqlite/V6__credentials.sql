CREATE TABLE passwords (
    player_id INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    login     TEXT    NOT NULL UNIQUE, -- in NFKC and lower case
    hash      TEXT    NOT NULL         -- a PHC string
) STRICT;

CREATE TABLE recovery_codes (
    player_id    INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    sha256       BLOB    NOT NULL UNIQUE,
    retry_sha256 BLOB    UNIQUE -- of the code before it, with the key of the request that used that
) STRICT;

CREATE TABLE studio_logins (
    issuer    TEXT    NOT NULL,
    subject   TEXT    NOT NULL,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject),
    UNIQUE (player_id, issuer)
) STRICT, WITHOUT ROWID;

-- The studio logins of banned players who deleted themselves, until they sign in again.
CREATE TABLE banned_subjects (
    sha256    BLOB    PRIMARY KEY,
    banned_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
