-- That a later thought outdates an earlier one, or reports it done. Doubtful pairs are kept too, for ranking.
CREATE TABLE succession (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    space_id uuid NOT NULL,
    earlier_id uuid NOT NULL,
    later_id uuid NOT NULL CHECK (later_id <> earlier_id),
    earlier_version integer NOT NULL,
    later_version integer NOT NULL,
    kind text NOT NULL CHECK (kind IN ('outdates', 'finishes')),
    chance real NOT NULL CHECK (chance BETWEEN 0 AND 1),
    holds boolean NOT NULL,  -- It is sure enough to be shown and acted on.
    source text NOT NULL CHECK (source IN ('local', 'llm', 'user')),
    PRIMARY KEY (user_id, earlier_id, later_id),
    FOREIGN KEY (user_id, earlier_id) REFERENCES thought (user_id, id) ON DELETE CASCADE,
    FOREIGN KEY (user_id, later_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CREATE INDEX ON succession (user_id, later_id);
CREATE INDEX ON succession (user_id, chance) WHERE NOT holds;  -- For the pairs in doubt.
CALL protect('succession');

-- The user's word that a thought was still true, or a task not done. Only what is later can say otherwise.
CREATE TABLE affirmation (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    space_id uuid NOT NULL,
    thought_id uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('outdates', 'finishes')),  -- The kind of succession that it denies.
    held_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, thought_id, kind),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CALL protect('affirmation');

-- Those whose later thought is not hidden. A guess also needs both texts as they were judged, and no denial.
CREATE VIEW live_succession WITH (security_invoker) AS
SELECT s.*, later.captured_at AS since FROM succession s,
    LATERAL (SELECT captured_at, version FROM live_thought WHERE id = s.later_id OFFSET 0) later
WHERE s.source = 'user' OR (
    later.version = s.later_version
    AND EXISTS (SELECT FROM thought WHERE id = s.earlier_id AND version = s.earlier_version OFFSET 0)
    AND NOT EXISTS (
        SELECT FROM affirmation WHERE thought_id = s.earlier_id AND kind = s.kind AND held_at >= later.captured_at
        OFFSET 0));
GRANT SELECT ON live_succession TO thoughtkeep_app;
