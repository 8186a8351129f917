-- Imports. An upload waits here and not on a disk, so that any worker on any machine can take it.

CREATE TABLE import (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  state text NOT NULL DEFAULT 'uploading'
    CHECK (state IN ('uploading', 'running', 'done', 'failed', 'undoing', 'undone')),
  request bytea,  -- Sealed JSON: the file's name, and the options.
  report bytea,   -- Sealed JSON: counts and errors so far.
  size bigint NOT NULL DEFAULT 0,
  read_bytes bigint NOT NULL DEFAULT 0,
  position bigint NOT NULL DEFAULT 0,  -- The items that are dealt with, which a restart skips.
  dry_run boolean NOT NULL DEFAULT false,
  llm_accepted boolean NOT NULL DEFAULT false,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  finished_at timestamptz,
  PRIMARY KEY (user_id, id)
);
CALL protect('import');

CREATE TABLE import_chunk (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  import_id uuid NOT NULL,
  number integer NOT NULL,
  data bytea STORAGE EXTERNAL NOT NULL,  -- Sealed bytes do not compress.
  PRIMARY KEY (user_id, import_id, number),
  FOREIGN KEY (user_id, import_id) REFERENCES import ON DELETE CASCADE
);
CALL protect('import_chunk');

-- The versions that imports made. The latest tells a changed file from an edit that was made here.
CREATE TABLE import_edit (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  version integer NOT NULL,
  import_id uuid NOT NULL,
  content_key bytea NOT NULL,
  PRIMARY KEY (user_id, thought_id, version),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, import_id) REFERENCES import ON DELETE CASCADE
);
CALL protect('import_edit');

-- The id that a thought had in the export that it came from.
CREATE TABLE restored_thought (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  former_id uuid NOT NULL,
  thought_id uuid NOT NULL,
  PRIMARY KEY (user_id, former_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON restored_thought (user_id, thought_id);
CALL protect('restored_thought');

-- Uploads that a crash cut off, and previews, whose reports quote the file.
SELECT cron.schedule('thoughtkeep-import-tidy', '17 * * * *', $$
  DELETE FROM public.import WHERE (state = 'uploading' OR dry_run) AND created_at < now() - interval '1 day'
$$);
