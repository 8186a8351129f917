-- What enrichment made of one version of a thought.
CREATE TABLE interpretation (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  version integer NOT NULL,
  reading bytea NOT NULL,  -- Sealed JSON: one_liner, summary, hint and parts.
  parts smallint NOT NULL DEFAULT 0,
  source text NOT NULL CHECK (source IN ('local', 'llm')),
  llm_failed boolean NOT NULL DEFAULT false,
  PRIMARY KEY (user_id, thought_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CREATE INDEX ON interpretation (user_id) WHERE llm_failed;
CREATE INDEX ON interpretation (user_id, thought_id) WHERE parts > 0;
CALL protect('interpretation');

CREATE TABLE event (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  thought_id uuid NOT NULL,
  space_id uuid NOT NULL,
  kind text NOT NULL
    CHECK (kind IN ('deadline', 'appointment', 'milestone', 'period', 'reminder', 'inferred_event')),
  starts_at timestamptz NOT NULL,
  ends_at timestamptz NOT NULL CHECK (ends_at > starts_at),  -- Exclusive.
  precision text NOT NULL CHECK (precision IN ('exact', 'day', 'week', 'month', 'fuzzy')),
  all_day boolean NOT NULL,
  timezone text NOT NULL,
  alias_keys bigint[] NOT NULL,  -- The mentions in its sentence, which are the entities that it involves.
  label bytea NOT NULL,
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CREATE INDEX ON event (user_id, thought_id);
CREATE INDEX ON event (user_id, starts_at, id);
CALL protect('event');

CREATE TABLE event_vector (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  event_id uuid NOT NULL,
  model bigint NOT NULL,
  embedding halfvec NOT NULL,
  PRIMARY KEY (user_id, event_id),
  FOREIGN KEY (user_id, event_id) REFERENCES event ON DELETE CASCADE
);
CALL protect('event_vector');

-- A link is stored once, from the later thought to the earlier.
CREATE TABLE thought_link (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  neighbour_id uuid NOT NULL CHECK (neighbour_id <> thought_id),
  relation text NOT NULL DEFAULT 'related' CHECK (relation IN (
    'related', 'leads_to', 'motivates', 'informs', 'supports', 'triggered_by', 'recalls', 'refines',
    'resolves', 'clarifies', 'emerges_from'
  )),
  weight real NOT NULL CHECK (weight BETWEEN 0 AND 1),
  PRIMARY KEY (user_id, thought_id, neighbour_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE,
  FOREIGN KEY (user_id, neighbour_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CREATE INDEX ON thought_link (user_id, neighbour_id);
CALL protect('thought_link');

CREATE VIEW neighbour WITH (security_invoker) AS
SELECT user_id, thought_id, neighbour_id, relation, weight FROM thought_link
UNION ALL
SELECT user_id, neighbour_id, thought_id, relation, weight FROM thought_link;
GRANT SELECT ON neighbour TO thoughtkeep_app;
