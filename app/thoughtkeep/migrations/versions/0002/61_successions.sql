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
CALL protect('succession');

-- Those whose two texts are still the ones that were judged, and whose later thought is not hidden.
CREATE VIEW live_succession WITH (security_invoker) AS
SELECT s.*, later.captured_at AS since FROM succession s,
    LATERAL (SELECT captured_at FROM live_thought WHERE id = s.later_id AND version = s.later_version OFFSET 0) later,
    LATERAL (SELECT FROM thought WHERE id = s.earlier_id AND version = s.earlier_version OFFSET 0) earlier;
GRANT SELECT ON live_succession TO thoughtkeep_app;
