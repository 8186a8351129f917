-- What coding agents' memory keeps beside its thoughts.

-- A repository with no row has the defaults.
CREATE TABLE repository_setting (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  space_id uuid NOT NULL,
  context_tokens integer NOT NULL CHECK (context_tokens > 0),
  automatic_intake boolean NOT NULL,
  PRIMARY KEY (user_id, space_id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE
);
CALL protect('repository_setting');

CREATE TABLE repository_link (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  space_id uuid NOT NULL,
  target_id uuid NOT NULL,
  relation text NOT NULL CHECK (relation IN (
    'depends-on', 'uses-library', 'forked-from', 'related', 'supports', 'conflicts', 'refines'
  )),
  thought_id uuid,  -- One memory of the target, if the link is to that alone.
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (user_id, id),
  UNIQUE NULLS NOT DISTINCT (user_id, space_id, target_id, relation, thought_id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE,
  FOREIGN KEY (user_id, target_id) REFERENCES space ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON repository_link (user_id, thought_id);
CALL protect('repository_link');

-- What each section of a file said when intake last read it. A row outlives its thought, so that intake
-- does not bring back what was forgotten.
CREATE TABLE intake_section (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  space_id uuid NOT NULL,
  section_key bytea NOT NULL,
  file_key bytea NOT NULL,
  scope_key bytea,  -- The set of files that it came with.
  content_key bytea NOT NULL,
  thought_id uuid,
  PRIMARY KEY (user_id, space_id, section_key),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE SET NULL (thought_id)
);
CREATE INDEX ON intake_section (user_id, thought_id);
CALL protect('intake_section');

CREATE TABLE pack (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  space_id uuid NOT NULL,
  about bytea NOT NULL,  -- Sealed JSON: id, name, version, author and description.
  PRIMARY KEY (user_id, space_id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE
);
CALL protect('pack');

-- A context scores every standing memory of a repository, and this spares it the table.
CREATE INDEX thought_standing ON thought (user_id, space_id)
INCLUDE (category_key, id, seq, captured_at, importance, confidence, forget_after)
WHERE status = 'open' AND trashed_at IS NULL AND superseded_by IS NULL;
