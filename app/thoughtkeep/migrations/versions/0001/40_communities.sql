-- What sleep precomputes for recall and for the pages. All of it can be made again from the entities.

CREATE TABLE community (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  space_id uuid NOT NULL,
  level smallint NOT NULL CHECK (level BETWEEN 0 AND 2),  -- 0 is a space's root, 1 a domain, 2 a leaf.
  parent_id uuid CHECK ((parent_id IS NULL) = (level = 0)),
  thoughts integer NOT NULL,
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE,
  FOREIGN KEY (user_id, parent_id) REFERENCES community ON DELETE CASCADE
);
CREATE INDEX ON community (user_id, parent_id);
CALL protect('community');

-- The one leaf that an entity belongs to.
CREATE TABLE community_entity (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  entity_id uuid NOT NULL,
  community_id uuid NOT NULL,
  PRIMARY KEY (user_id, entity_id),
  FOREIGN KEY (user_id, entity_id) REFERENCES entity ON DELETE CASCADE,
  FOREIGN KEY (user_id, community_id) REFERENCES community ON DELETE CASCADE
);
CREATE INDEX ON community_entity (user_id, community_id);
CALL protect('community_entity');

-- The one leaf that a thought is most about.
CREATE TABLE community_thought (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  community_id uuid NOT NULL,
  PRIMARY KEY (user_id, thought_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, community_id) REFERENCES community ON DELETE CASCADE
);
CREATE INDEX ON community_thought (user_id, community_id);
CALL protect('community_thought');

-- A community's top thoughts, ranked from 1.
CREATE TABLE community_bundle (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  community_id uuid NOT NULL,
  rank smallint NOT NULL,
  thought_id uuid NOT NULL,
  PRIMARY KEY (user_id, community_id, rank),
  FOREIGN KEY (user_id, community_id) REFERENCES community ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON community_bundle (user_id, thought_id);
CALL protect('community_bundle');

CREATE TABLE community_summary (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  community_id uuid NOT NULL,
  label bytea NOT NULL,
  summary bytea NOT NULL,
  written_by text NOT NULL CHECK (written_by IN ('local', 'llm')),
  digest bytea NOT NULL,  -- Of what it was written from: while that stands, no model is called.
  model bigint,
  embedding halfvec,
  PRIMARY KEY (user_id, community_id),
  FOREIGN KEY (user_id, community_id) REFERENCES community ON DELETE CASCADE
);
CALL protect('community_summary');

-- The thoughts whose words or names a summary holds.
CREATE TABLE summary_source (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  community_id uuid NOT NULL,
  thought_id uuid NOT NULL,
  PRIMARY KEY (user_id, community_id, thought_id),
  FOREIGN KEY (user_id, community_id) REFERENCES community_summary ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON summary_source (user_id, thought_id);
CALL protect('summary_source');

-- A summary goes in the transaction that purges one of its sources, and is then written again.
CREATE FUNCTION drop_summary() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM public.community_summary WHERE (user_id, community_id) = (OLD.user_id, OLD.community_id);
  IF FOUND AND EXISTS (SELECT FROM public.account WHERE id = OLD.user_id) THEN
    PERFORM public.enqueue('sleep', tenant => OLD.user_id);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER drop_summary AFTER DELETE ON summary_source FOR EACH ROW EXECUTE FUNCTION drop_summary();

-- A community is hidden while a thought that its summary draws on is.
CREATE VIEW live_community WITH (security_invoker) AS
SELECT c.*, s.label, s.summary, s.written_by, s.digest, s.model, s.embedding
FROM community c JOIN community_summary s ON (s.user_id, s.community_id) = (c.user_id, c.id)
WHERE NOT EXISTS (
  SELECT FROM summary_source q
  WHERE (q.user_id, q.community_id) = (c.user_id, c.id)
    AND NOT EXISTS (SELECT FROM live_thought t WHERE (t.user_id, t.id) = (q.user_id, q.thought_id) OFFSET 0)
  OFFSET 0  -- Keeps both tests index probes for the rows wanted, whatever the statistics say.
);
GRANT SELECT ON live_community TO thoughtkeep_app;

CREATE TABLE entity_rank (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  entity_id uuid NOT NULL,
  centrality float8 NOT NULL,   -- PageRank, as a share of the highest in its space.
  specificity float8 NOT NULL,  -- 1 if a single thought mentions it, near 0 if all do.
  PRIMARY KEY (user_id, entity_id),
  FOREIGN KEY (user_id, entity_id) REFERENCES entity ON DELETE CASCADE
);
CALL protect('entity_rank');

CREATE TABLE entity_top_thought (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  entity_id uuid NOT NULL,
  rank smallint NOT NULL,
  thought_id uuid NOT NULL,
  PRIMARY KEY (user_id, entity_id, rank),
  FOREIGN KEY (user_id, entity_id) REFERENCES entity ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON entity_top_thought (user_id, thought_id);
CALL protect('entity_top_thought');
