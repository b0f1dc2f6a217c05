-- Every change that the operator made. Rows are only ever added.
CREATE TABLE operator_log (
    id       INTEGER PRIMARY KEY,
    acted_at INTEGER NOT NULL,
    source   TEXT    NOT NULL, -- 'api' or 'command_line'
    action   TEXT    NOT NULL, -- JSON, which names no player and no run
    reason   TEXT
) STRICT;

-- Whom an action was about. It is kept apart, so that the action outlives a deleted player.
CREATE TABLE operator_log_subjects (
    entry_id  INTEGER PRIMARY KEY REFERENCES operator_log,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    run_id    INTEGER REFERENCES runs ON DELETE CASCADE,
    renaming  TEXT -- JSON
) STRICT;

CREATE INDEX operator_log_by_player ON operator_log_subjects (player_id, entry_id);
CREATE INDEX operator_log_by_run ON operator_log_subjects (run_id);
