CREATE TABLE entity (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  space_id uuid NOT NULL,
  label bytea NOT NULL,
  type bytea NOT NULL,
  type_key bigint NOT NULL,
  pinned boolean NOT NULL DEFAULT false,  -- Made by the user, so it stays with no mention.
  edited boolean NOT NULL DEFAULT false,  -- The user chose its label or type, so they stand.
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, space_id) REFERENCES space (user_id, id) ON DELETE CASCADE
);
CREATE INDEX ON entity (user_id, created_at, id);
CALL protect('entity');

-- Every name of an entity, its label among them. An alias is sealed as its entity's label is, so that
-- drop_unsupported can put one in the other's place without a key.
CREATE TABLE entity_alias (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  entity_id uuid NOT NULL,
  space_id uuid NOT NULL,
  alias_key bigint NOT NULL,
  anchor_key bigint NOT NULL,  -- One word of the name: a text's words find the names that it may hold.
  alias bytea NOT NULL,
  given boolean NOT NULL DEFAULT false,  -- Typed by the user, not read from a thought.
  PRIMARY KEY (user_id, entity_id, alias_key),
  FOREIGN KEY (user_id, entity_id) REFERENCES entity ON DELETE CASCADE
);
CREATE INDEX ON entity_alias (user_id, anchor_key);
CREATE INDEX ON entity_alias (user_id, alias_key);
CALL protect('entity_alias');

-- The names of entities that the user deleted, so that enrichment does not bring them back.
CREATE TABLE dismissed_name (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  space_id uuid NOT NULL,
  alias_key bigint NOT NULL,
  PRIMARY KEY (user_id, alias_key, space_id),
  FOREIGN KEY (user_id, space_id) REFERENCES space (user_id, id) ON DELETE CASCADE
);
CALL protect('dismissed_name');

CREATE TABLE mention (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  entity_id uuid NOT NULL,
  alias_key bigint NOT NULL,
  PRIMARY KEY (user_id, thought_id, entity_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE,
  FOREIGN KEY (user_id, entity_id) REFERENCES entity ON DELETE CASCADE
);
CREATE INDEX ON mention (user_id, entity_id, alias_key) INCLUDE (thought_id);
CALL protect('mention');

-- One row for each thought that supports a relation. With no type, the two only occur together.
CREATE TABLE entity_relation (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  source_id uuid NOT NULL,
  target_id uuid NOT NULL CHECK (target_id <> source_id),
  type bytea,  -- Sealed to thought_id.
  type_key bigint,
  PRIMARY KEY (user_id, thought_id, source_id, target_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE,
  FOREIGN KEY (user_id, source_id) REFERENCES entity ON DELETE CASCADE,
  FOREIGN KEY (user_id, target_id) REFERENCES entity ON DELETE CASCADE
);
CREATE INDEX ON entity_relation (user_id, source_id);
CREATE INDEX ON entity_relation (user_id, target_id);
CALL protect('entity_relation');

CREATE TABLE entity_vector (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  entity_id uuid NOT NULL,
  model bigint NOT NULL,
  embedding halfvec NOT NULL,
  PRIMARY KEY (user_id, entity_id),
  FOREIGN KEY (user_id, entity_id) REFERENCES entity ON DELETE CASCADE
);
CALL protect('entity_vector');

CREATE VIEW live_entity WITH (security_invoker) AS
SELECT * FROM entity e
WHERE pinned OR EXISTS (
  SELECT FROM mention m JOIN live_thought t ON (t.user_id, t.id) = (m.user_id, m.thought_id)
  WHERE (m.user_id, m.entity_id) = (e.user_id, e.id)
);
GRANT SELECT ON live_entity TO thoughtkeep_app;

-- Writers of one tenant's entities take turns. Otherwise two would each make an entity for one name, or a
-- purge would drop an entity just as another thought came to mention it. Lock the thoughts that
-- you will change before taking this, and delete one only after.
CREATE FUNCTION lock_entities(tenant uuid) RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock(hashtextextended('entities ' || tenant::text, 0));

-- A name goes with the last thought that used it, and an entity with its last name.
CREATE FUNCTION drop_unsupported() RETURNS trigger LANGUAGE plpgsql SET search_path = public AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM gone) THEN
    RETURN NULL;
  END IF;
  PERFORM lock_entities(user_id) FROM (SELECT DISTINCT user_id FROM gone) AS tenants;

  DELETE FROM entity e USING gone
  WHERE (e.user_id, e.id) = (gone.user_id, gone.entity_id) AND NOT e.pinned
    AND NOT EXISTS (SELECT FROM mention m WHERE (m.user_id, m.entity_id) = (e.user_id, e.id));

  DELETE FROM entity_alias a
  WHERE (user_id, entity_id) IN (SELECT user_id, entity_id FROM gone)
    AND NOT a.given
    AND NOT EXISTS (
      SELECT FROM mention m
      WHERE (m.user_id, m.entity_id, m.alias_key) = (a.user_id, a.entity_id, a.alias_key)
    );

  WITH relabelled AS (
    UPDATE entity e SET label = coalesce((
      SELECT alias FROM entity_alias a WHERE (a.user_id, a.entity_id) = (e.user_id, e.id)
      ORDER BY given DESC, length(alias) DESC LIMIT 1
    ), label)
    WHERE (user_id, id) IN (SELECT user_id, entity_id FROM gone)
      AND NOT EXISTS (
        SELECT FROM entity_alias a WHERE (a.user_id, a.entity_id, a.alias) = (e.user_id, e.id, e.label)
      )
    RETURNING user_id, id
  )
  DELETE FROM entity_vector WHERE (user_id, entity_id) IN (SELECT user_id, id FROM relabelled);
  RETURN NULL;
END $$;

CREATE TRIGGER drop_unsupported AFTER DELETE ON mention
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION drop_unsupported();
CREATE TRIGGER drop_unsupported_by_edit AFTER UPDATE ON mention
REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION drop_unsupported();
