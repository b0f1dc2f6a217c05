CREATE TABLE devices (
    id        INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, so neither is (id, version)
    address   BLOB    NOT NULL UNIQUE,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    bound_at  INTEGER NOT NULL,
    signed_at INTEGER NOT NULL,                  -- the latest date that the device has signed
    used_at   INTEGER NOT NULL,
    version   INTEGER NOT NULL DEFAULT 0         -- of its rows in `courier_records`
) STRICT;

CREATE INDEX devices_by_player ON devices (player_id);

-- The node's own records: the secrets of the server's last-resort key packages.
CREATE TABLE courier_key_packages (
    name   BLOB PRIMARY KEY,
    record BLOB NOT NULL
) STRICT;

-- The node's records of each device: the conversation, the inbox and the answers.
CREATE TABLE courier_records (
    device_id INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    name      BLOB    NOT NULL,
    record    BLOB    NOT NULL,
    PRIMARY KEY (device_id, name)
) STRICT;

-- One row for each message in an inbox, until it is answered.
CREATE TABLE courier_queue (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    device_id  INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    message    BLOB    NOT NULL UNIQUE, -- its id
    arrived_at INTEGER NOT NULL,
    due_at     INTEGER NOT NULL,        -- also put off by whichever server is judging it
    tries      INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX courier_queue_by_due ON courier_queue (due_at);
CREATE INDEX courier_queue_by_device ON courier_queue (device_id, due_at);

-- How each device was lately heard from.
CREATE TABLE courier_ways (
    id        INTEGER PRIMARY KEY,
    device_id INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    via       BLOB    NOT NULL, -- a carrier's address; the device's own; or the server's, for its relay
    heard_at  INTEGER NOT NULL,
    UNIQUE (device_id, via)
) STRICT;

CREATE INDEX courier_ways_by_via ON courier_ways (via);
CREATE INDEX courier_ways_by_age ON courier_ways (heard_at);

-- Sealed packets that wait for a neighbour to take them.
CREATE TABLE courier_replies (
    id     INTEGER PRIMARY KEY AUTOINCREMENT, -- a tag, so never reused
    way_id INTEGER NOT NULL REFERENCES courier_ways ON DELETE CASCADE,
    packet BLOB    NOT NULL
) STRICT;

CREATE INDEX courier_replies_by_way ON courier_replies (way_id, id);
