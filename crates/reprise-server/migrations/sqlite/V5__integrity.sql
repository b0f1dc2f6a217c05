-- What the signals noticed about accepted runs. A flag is a reason to look, never a verdict.
CREATE TABLE flags (
    run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    signal      TEXT    NOT NULL,
    evidence    TEXT    NOT NULL, -- a JSON object, for the operator alone
    flagged_at  INTEGER NOT NULL,
    reviewed_at INTEGER,
    PRIMARY KEY (run_id, signal)
) STRICT, WITHOUT ROWID;

CREATE INDEX flags_to_review ON flags (run_id) WHERE reviewed_at IS NULL;
