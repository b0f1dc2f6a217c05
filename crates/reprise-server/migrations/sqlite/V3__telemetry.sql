-- It has one row at most.
CREATE TABLE operator (
    id           INTEGER PRIMARY KEY CHECK (id = 1),
    token_sha256 BLOB    NOT NULL
) STRICT;

CREATE TABLE telemetry_apps (
    id            INTEGER PRIMARY KEY,
    name          TEXT    NOT NULL UNIQUE,
    key_sha256    BLOB    NOT NULL UNIQUE,
    daily_rows    INTEGER NOT NULL,
    daily_batches INTEGER NOT NULL
) STRICT;

-- A `day` or an `hour` is the instant that it begins, in UTC.
CREATE TABLE telemetry_batches (
    app_id INTEGER NOT NULL REFERENCES telemetry_apps ON DELETE CASCADE,
    id     BLOB    NOT NULL,
    day    INTEGER NOT NULL,
    PRIMARY KEY (app_id, id)
) STRICT, WITHOUT ROWID;

CREATE INDEX telemetry_batches_by_day ON telemetry_batches (app_id, day);

CREATE TABLE telemetry_meter (
    app_id          INTEGER NOT NULL REFERENCES telemetry_apps ON DELETE CASCADE,
    day             INTEGER NOT NULL,
    batches         INTEGER NOT NULL,
    bytes           INTEGER NOT NULL,
    rows_kept       INTEGER NOT NULL,
    rows_over_quota INTEGER NOT NULL,
    PRIMARY KEY (app_id, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE telemetry_series (
    id     INTEGER PRIMARY KEY,
    app_id INTEGER NOT NULL REFERENCES telemetry_apps ON DELETE CASCADE,
    kind   TEXT    NOT NULL,
    reason TEXT    NOT NULL,
    UNIQUE (app_id, kind, reason)
) STRICT;

CREATE TABLE telemetry_totals (
    series_id INTEGER NOT NULL REFERENCES telemetry_series ON DELETE CASCADE,
    hour      INTEGER NOT NULL,
    events    INTEGER NOT NULL,
    held_back INTEGER NOT NULL,
    rows_kept INTEGER NOT NULL,
    peak      INTEGER NOT NULL,
    PRIMARY KEY (series_id, hour)
) STRICT, WITHOUT ROWID;

CREATE TABLE telemetry_latency (
    series_id INTEGER NOT NULL REFERENCES telemetry_series ON DELETE CASCADE,
    hour      INTEGER NOT NULL,
    bin       INTEGER NOT NULL,
    events    INTEGER NOT NULL,
    PRIMARY KEY (series_id, hour, bin)
) STRICT, WITHOUT ROWID;

CREATE TABLE telemetry_rows (
    id        INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL REFERENCES telemetry_series ON DELETE CASCADE,
    at        INTEGER NOT NULL,
    value     INTEGER NOT NULL
) STRICT;

CREATE INDEX telemetry_rows_by_time ON telemetry_rows (series_id, at);
