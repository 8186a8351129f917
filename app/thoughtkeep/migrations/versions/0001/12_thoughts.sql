-- Spaces and thoughts. A `bytea` is sealed text or a keyed hash; a `*_key` is always a keyed hash.

CREATE TABLE space (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  name bytea NOT NULL,
  name_key bytea NOT NULL,
  kind text NOT NULL CHECK (kind IN ('personal', 'repository', 'pack')),
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (user_id, id),
  UNIQUE (user_id, name_key)
);
CALL protect('space', space_column => 'id');

CREATE TABLE layer (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  space_id uuid NOT NULL,
  mounted_id uuid NOT NULL CHECK (mounted_id <> space_id),
  kind text NOT NULL CHECK (kind IN ('shared', 'base')),
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (user_id, space_id, mounted_id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE,
  FOREIGN KEY (user_id, mounted_id) REFERENCES space ON DELETE CASCADE
);
CALL protect('layer');

CREATE TABLE thought (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  seq bigint GENERATED ALWAYS AS IDENTITY,  -- Orders thoughts that share a time.
  space_id uuid NOT NULL,
  form text NOT NULL DEFAULT 'thought' CHECK (form IN ('thought', 'note')),
  version integer NOT NULL DEFAULT 1,
  embedded_version integer NOT NULL DEFAULT 0,
  enriched_version integer NOT NULL DEFAULT 0,
  status text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'completed', 'archived')),
  author text NOT NULL CHECK (author IN ('user', 'agent')),
  origin text NOT NULL DEFAULT 'direct' CHECK (origin IN ('direct', 'import', 'intake', 'pack', 'sleep')),
  importance float8 NOT NULL DEFAULT 0.5 CHECK (importance BETWEEN 0 AND 1),
  confidence float8 NOT NULL DEFAULT 0.7 CHECK (confidence BETWEEN 0 AND 1),
  captured_at timestamptz NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now(),
  forget_after timestamptz,
  trashed_at timestamptz,
  supersedes uuid,
  superseded_by uuid,
  import_id uuid,
  use_llm boolean NOT NULL DEFAULT true,
  category_given boolean NOT NULL DEFAULT false,  -- Enrichment leaves such a category alone.
  category_key bigint,
  thread_key bigint,
  speaker_key bigint,
  tag_keys bigint[] NOT NULL DEFAULT '{}',
  client_key bytea,
  content_key bytea NOT NULL,
  labels bytea NOT NULL,  -- JSON: see capture.schemas.Labels.
  text bytea NOT NULL,
  raw_text bytea,         -- Null until the first edit: `text` is then still what was sent.
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE,
  FOREIGN KEY (user_id, supersedes) REFERENCES thought ON DELETE SET NULL (supersedes),
  FOREIGN KEY (user_id, superseded_by) REFERENCES thought ON DELETE SET NULL (superseded_by)
) WITH (fillfactor = 85);
CREATE UNIQUE INDEX ON thought (user_id, client_key) WHERE client_key IS NOT NULL;
CREATE INDEX ON thought (user_id, captured_at, seq);
CREATE INDEX ON thought (user_id, space_id, content_key);
CREATE INDEX ON thought (user_id, thread_key, captured_at, seq) WHERE thread_key IS NOT NULL;
CREATE INDEX ON thought (user_id, supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX ON thought (user_id, superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX ON thought (user_id, import_id) WHERE import_id IS NOT NULL;
CALL protect('thought');

CREATE VIEW live_thought WITH (security_invoker) AS
SELECT * FROM thought
WHERE trashed_at IS NULL AND superseded_by IS NULL AND (forget_after IS NULL OR forget_after > now());
GRANT SELECT ON live_thought TO thoughtkeep_app;

-- The versions that an edit replaced. The present one is in `thought`.
CREATE TABLE thought_version (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  version integer NOT NULL,
  content bytea NOT NULL,  -- JSON: text and title.
  replaced_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (user_id, thought_id, version),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CALL protect('thought_version');

-- Counters that recall bumps, apart from the wide row. A thought that was never used has none.
CREATE TABLE thought_use (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  access_count integer NOT NULL DEFAULT 0,
  salience float8 NOT NULL DEFAULT 1,  -- As it stood at `last_used_at`; decay is computed from there.
  last_used_at timestamptz NOT NULL DEFAULT now(),
  echoes integer NOT NULL DEFAULT 0,
  fizzles integer NOT NULL DEFAULT 0,
  PRIMARY KEY (user_id, thought_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
) WITH (fillfactor = 70);
CALL protect('thought_use');

-- Keeps a late retry, or a restored backup, from bringing a purged thought back.
CREATE TABLE purged (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  thought_id uuid NOT NULL,
  client_key bytea,
  purged_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (user_id, thought_id)
);
CREATE INDEX ON purged (user_id, client_key) WHERE client_key IS NOT NULL;
CALL protect('purged');
