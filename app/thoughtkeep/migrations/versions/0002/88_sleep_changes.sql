-- What has changed since sleep last looked, so that a night need not read the whole store.
-- Each reader has rows of its own and deletes those that it has dealt with. Writers only append, and never wait.
CREATE TABLE sleep_change (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  reader text NOT NULL CHECK (reader IN ('upkeep', 'communities')),
  id bigint GENERATED ALWAYS AS IDENTITY,
  subject uuid NOT NULL,  -- A thought, an entity or a community, which may be gone.
  PRIMARY KEY (user_id, reader, id)
);
CALL protect('sleep_change');

CREATE FUNCTION note_changes(tenant uuid, subjects uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.sleep_change (user_id, reader, subject)
  SELECT tenant, reader, subject FROM unnest('{upkeep,communities}'::text[]) reader, unnest(subjects) subject
  WHERE EXISTS (SELECT FROM public.account WHERE id = tenant);
END $$;

-- Triggers, so that no writer can forget to tell. A new thought is noted when it has been enriched.
CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM public.note_changes(NEW.user_id, ARRAY[NEW.id]);
  RETURN NULL;
END $$;
CREATE TRIGGER note_change
AFTER UPDATE OF enriched_version, updated_at, trashed_at, superseded_by, forget_after, importance, confidence
ON thought FOR EACH ROW EXECUTE FUNCTION note_change();
CREATE TRIGGER note_change AFTER INSERT OR UPDATE ON entity FOR EACH ROW EXECUTE FUNCTION note_change();

-- Its arguments name the columns of what has lost something.
CREATE FUNCTION note_loss() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM public.note_changes(OLD.user_id, ARRAY(SELECT (to_jsonb(OLD) ->> name)::uuid FROM unnest(TG_ARGV) name));
  RETURN NULL;
END $$;
CREATE TRIGGER note_loss AFTER DELETE ON mention FOR EACH ROW EXECUTE FUNCTION note_loss('thought_id', 'entity_id');
CREATE TRIGGER note_loss AFTER DELETE ON derivation FOR EACH ROW EXECUTE FUNCTION note_loss('source_id');
-- Only what goes by a cascade: whoever deletes these outright is writing them anew.
CREATE TRIGGER note_loss AFTER DELETE ON thought_link
FOR EACH ROW WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION note_loss('thought_id');
CREATE TRIGGER note_loss AFTER DELETE ON community_entity
FOR EACH ROW WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION note_loss('community_id');
CREATE TRIGGER note_loss AFTER DELETE ON community_thought
FOR EACH ROW WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION note_loss('community_id');
CREATE TRIGGER note_loss AFTER DELETE ON community_bundle
FOR EACH ROW WHEN (pg_trigger_depth() > 0) EXECUTE FUNCTION note_loss('community_id');

CREATE OR REPLACE FUNCTION drop_summary() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM public.community_summary WHERE (user_id, community_id) = (OLD.user_id, OLD.community_id);
  IF FOUND AND EXISTS (SELECT FROM public.account WHERE id = OLD.user_id) THEN
    PERFORM public.note_changes(OLD.user_id, ARRAY[OLD.community_id]);
    PERFORM public.enqueue('sleep', tenant => OLD.user_id);
  END IF;
  RETURN NULL;
END $$;

SELECT note_changes(user_id, array_agg(id))
FROM (SELECT user_id, id FROM thought UNION ALL SELECT user_id, id FROM entity) stored GROUP BY user_id;

-- A keyed hash that an agent's memories share if they might fold, and entities if they might merge.
CREATE TABLE likeness (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  thought_id uuid,
  entity_id uuid CHECK ((entity_id IS NULL) <> (thought_id IS NULL)),
  subject uuid GENERATED ALWAYS AS (coalesce(thought_id, entity_id)) STORED,
  key bigint NOT NULL,
  PRIMARY KEY (user_id, subject),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, entity_id) REFERENCES entity ON DELETE CASCADE
);
CREATE INDEX ON likeness (user_id, key);
CREATE INDEX ON likeness (user_id, thought_id) WHERE thought_id IS NOT NULL;
CREATE INDEX ON likeness (user_id, entity_id) WHERE entity_id IS NOT NULL;
CALL protect('likeness');

-- With these, a community can be brought up to date without reading all that is below it.
ALTER TABLE community
  ADD names uuid[] NOT NULL DEFAULT '{}',
  ADD quotes uuid[] NOT NULL DEFAULT '{}',
  ADD amendments integer NOT NULL DEFAULT 0;  -- Of a root: the changes since its space was last grouped anew.

-- With the status, open tasks are found without reading the completed ones.
CREATE INDEX ON thought (user_id, category_key, captured_at, status) WHERE category_key IS NOT NULL;
CREATE INDEX ON thought (user_id, category_key, captured_at) WHERE confidence > 0.7;  -- See sleep/fade.py.
CREATE INDEX ON thought (user_id, forget_after) WHERE forget_after IS NOT NULL;
CREATE INDEX ON thought (user_id, id) WHERE embedded_version < version OR enriched_version < version;
CREATE INDEX ON thought (user_id, category_key, captured_at)
WHERE author = 'agent' AND forget_after IS NULL AND trashed_at IS NULL AND superseded_by IS NULL;
CREATE INDEX ON entity_relation (user_id, type_key) WHERE type_key IS NOT NULL;
