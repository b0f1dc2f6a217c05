-- An address is the 32 bytes of a device's public key.

CREATE TABLE relay_mail (
    id         INTEGER PRIMARY KEY AUTOINCREMENT, -- the order of depositing; a tag, so never reused
    recipient  BLOB    NOT NULL,
    sender     BLOB    NOT NULL,
    sha256     BLOB    NOT NULL,
    arrived_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    packet     BLOB    NOT NULL,
    UNIQUE (recipient, sender, sha256)
) STRICT;

CREATE INDEX relay_mail_in_order ON relay_mail (recipient, id, expires_at);
CREATE INDEX relay_mail_by_expiry ON relay_mail (expires_at);

CREATE TABLE relay_key_packages (
    id          INTEGER PRIMARY KEY, -- the order of publishing
    owner       BLOB    NOT NULL,
    last_resort INTEGER NOT NULL,    -- 0 or 1
    expires_at  INTEGER NOT NULL,
    package     BLOB    NOT NULL
) STRICT;

CREATE INDEX relay_key_packages_by_owner ON relay_key_packages (owner, last_resort, expires_at);
CREATE INDEX relay_key_packages_by_expiry ON relay_key_packages (expires_at);

-- What the quotas count. An empty address stands for everyone. All of it can be rebuilt from the
-- two tables above.
CREATE TABLE relay_usage (
    recipient BLOB    NOT NULL,
    sender    BLOB    NOT NULL,
    bytes     INTEGER NOT NULL,
    PRIMARY KEY (recipient, sender)
) STRICT, WITHOUT ROWID;
