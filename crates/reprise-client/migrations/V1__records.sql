-- With a rowid, so that finding a key never reads through the large values beside it.
CREATE TABLE records (
    -- 0 if the record is needed at start and 1 if not, then its peer, encrypted, then its name.
    key BLOB NOT NULL UNIQUE,
    value BLOB NOT NULL
);

-- Records that were found damaged, for a person to look at. Nothing reads them.
CREATE TABLE set_aside (
    key BLOB NOT NULL,
    value BLOB NOT NULL
);

-- Whose store it is.
CREATE TABLE owner (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    value BLOB NOT NULL
);
