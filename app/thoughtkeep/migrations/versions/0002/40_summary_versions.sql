-- A summary must not go on quoting words that an edit took back.
ALTER TABLE summary_source ADD version integer NOT NULL DEFAULT 0;
UPDATE summary_source q SET version = t.version FROM thought t WHERE (t.user_id, t.id) = (q.user_id, q.thought_id);

-- Recall reads none of these.
DROP VIEW live_community;
DROP TABLE entity_top_thought;
ALTER TABLE entity_rank DROP specificity;
ALTER TABLE community_summary DROP model, DROP embedding;

-- A community is hidden while a thought that its summary draws on is hidden, or no longer says what it said.
CREATE VIEW live_community WITH (security_invoker) AS
SELECT c.*, s.label, s.summary, s.written_by, s.digest
FROM community c JOIN community_summary s ON (s.user_id, s.community_id) = (c.user_id, c.id)
WHERE NOT EXISTS (
  SELECT FROM summary_source q
  WHERE (q.user_id, q.community_id) = (c.user_id, c.id)
    AND NOT EXISTS (SELECT FROM live_thought t
                    WHERE (t.user_id, t.id, t.version) = (q.user_id, q.thought_id, q.version) OFFSET 0)
  OFFSET 0  -- Keeps both tests index probes for the rows wanted, whatever the statistics say.
);
GRANT SELECT ON live_community TO thoughtkeep_app;
