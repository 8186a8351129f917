-- What each import said of each thought, whether it brought the thought or found it there.
-- A thought's `import_id` names the one import whose undo must erase it, or hand it to another.
CREATE TABLE import_hold (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  seq bigint GENERATED ALWAYS AS IDENTITY,
  import_id uuid NOT NULL,
  thought_id uuid,       -- Null once it is purged, so that the same words do not come back.
  record_key bytea,      -- What the record is known by in its source.
  content_key bytea,     -- Null stands for the thought's `raw_text`.
  wrote boolean NOT NULL,                   -- Whether this import put that text there.
  tag_keys bigint[] NOT NULL DEFAULT '{}',  -- Its tags, without those that the user had given before.
  captured_at timestamptz,                  -- The date that it gave the thought.
  left_at timestamptz,   -- The thought's `updated_at` afterwards, unless the user had changed it.
  undone boolean NOT NULL DEFAULT false,
  PRIMARY KEY (user_id, seq),
  FOREIGN KEY (user_id, import_id) REFERENCES import ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE SET NULL (thought_id)
);
CREATE INDEX ON import_hold (user_id, record_key);
CREATE INDEX ON import_hold (user_id, thought_id);
CREATE INDEX ON import_hold (user_id, import_id, undone);

INSERT INTO import_hold (user_id, import_id, thought_id, record_key, content_key, wrote, captured_at, left_at)
SELECT t.user_id, i.id, t.id, t.client_key, said.content_key, true,
       CASE WHEN as_left THEN t.captured_at END, CASE WHEN as_left THEN t.updated_at END
FROM (
  SELECT user_id, id AS thought_id, 1 AS version, import_id, CASE WHEN version = 1 THEN content_key END AS content_key
  FROM thought WHERE import_id IS NOT NULL
  UNION ALL SELECT user_id, thought_id, version, import_id, content_key FROM import_edit
) said
JOIN thought t ON (t.user_id, t.id) = (said.user_id, said.thought_id)
JOIN import i ON (i.user_id, i.id) = (said.user_id, said.import_id),
LATERAL (
  SELECT t.updated_at <= coalesce(i.finished_at, now()) AND NOT EXISTS (
    SELECT FROM thought_version v JOIN import first ON (first.user_id, first.id) = (t.user_id, t.import_id)
    WHERE (v.user_id, v.thought_id) = (t.user_id, t.id) AND v.replaced_at > first.created_at AND NOT EXISTS (
      SELECT FROM import_edit e WHERE (e.user_id, e.thought_id, e.version) = (t.user_id, t.id, v.version + 1))
  ) AS as_left
) unchanged
ORDER BY said.version;

CALL protect('import_hold');
DROP TABLE import_edit;

-- An export keeps this time, so it finds a thought that has travelled through other accounts.
CREATE INDEX ON thought (user_id, created_at);
