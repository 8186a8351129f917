-- One AGE graph for each tenant: a projection of the tables that holds only ids and times.
-- Row security does not hold inside AGE, so the server's role has no right on any graph. It calls these
-- functions, which derive the graph's name from the tenant and take no Cypher from their caller.

DO $$ BEGIN
  EXECUTE format('GRANT CREATE ON DATABASE %I TO thoughtkeep_graph', current_database());
END $$;
GRANT USAGE ON SCHEMA ag_catalog TO thoughtkeep_graph;
CREATE SCHEMA graph AUTHORIZATION thoughtkeep_graph;
SET LOCAL ROLE thoughtkeep_graph;

CREATE FUNCTION graph.own_name() RETURNS name LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF public.current_tenant() IS NULL THEN
    RAISE insufficient_privilege USING MESSAGE = 'no tenant is set';
  END IF;
  RETURN 'graph_' || replace(public.current_tenant()::text, '-', '');
END $$;

-- Both are inlined, so that they match the indexes, which Cypher's `WHERE n.id = $id` uses too.
CREATE FUNCTION graph.id_of(properties ag_catalog.agtype) RETURNS ag_catalog.agtype LANGUAGE sql IMMUTABLE
RETURN ag_catalog.agtype_access_operator(VARIADIC ARRAY[properties, '"id"'::ag_catalog.agtype]);

CREATE FUNCTION graph.agtype_of(value jsonb) RETURNS ag_catalog.agtype LANGUAGE sql IMMUTABLE
RETURN ag_catalog.agtype_in(pg_catalog.jsonb_out(value));

CREATE FUNCTION graph.create_own() RETURNS void LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
  own name := graph.own_name();
  label text;
  property text := 'agtype_access_operator(VARIADIC ARRAY[properties, %L::agtype])';
BEGIN
  PERFORM create_graph(own);
  FOREACH label IN ARRAY '{Thought,Entity,Event}'::text[] LOOP
    EXECUTE format('SELECT create_vlabel(%L, %L)', own, label);
    EXECUTE format('CREATE UNIQUE INDEX ON %I.%I (id)', own, label);
    EXECUTE format('CREATE UNIQUE INDEX ON %I.%I (' || property || ')', own, label, '"id"');
  END LOOP;
  FOREACH label IN ARRAY '{MENTIONS,OCCURS_IN,INVOLVES,ENTITY_RELATES,RELATES_TO}'::text[] LOOP
    EXECUTE format('SELECT create_elabel(%L, %L)', own, label);
    EXECUTE format('CREATE INDEX ON %I.%I (start_id)', own, label);
    EXECUTE format('CREATE INDEX ON %I.%I (end_id)', own, label);
  END LOOP;
  -- An ENTITY_RELATES edge carries the id of the thought that supports it.
  EXECUTE format('CREATE INDEX ON %I."ENTITY_RELATES" (' || property || ')', own, '"id"');
  EXECUTE format('CREATE INDEX ON %I."Event" (' || property || ')', own, '"until"');
END $$;

-- Replaces all that the graph holds of some thoughts; with null for `thoughts`, of every thought.
-- It writes to the label tables: Cypher's MERGE and SET lose writes, and its UNWIND uses no index.
CREATE FUNCTION graph.project(thoughts uuid[], picture jsonb) RETURNS void LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, ag_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
  own name := graph.own_name();
  keys agtype[] := ARRAY(SELECT graph.agtype_of(to_jsonb(id)) FROM unnest(thoughts) id);
  vertices graphid[];
  events graphid[];
  entities graphid[];
  purged graphid[];
  shape record;
BEGIN
  PERFORM pg_advisory_xact_lock(hashtextextended(own, 0));
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = own) THEN
    IF coalesce(jsonb_array_length(picture -> 'Thought'), 0) = 0 THEN RETURN; END IF;
    PERFORM graph.create_own();
  END IF;
  PERFORM set_config('search_path', format('pg_catalog, ag_catalog, %I, pg_temp', own), true);

  IF thoughts IS NULL THEN
    DELETE FROM _ag_label_edge;
    DELETE FROM _ag_label_vertex;
  END IF;
  vertices := ARRAY(SELECT id FROM "Thought" WHERE graph.id_of(properties) = ANY (keys));
  IF vertices <> '{}' THEN
    WITH gone AS (DELETE FROM "OCCURS_IN" WHERE end_id = ANY (vertices) RETURNING start_id)
    SELECT array_agg(start_id) INTO events FROM gone;
    WITH gone AS (DELETE FROM "MENTIONS" WHERE start_id = ANY (vertices) RETURNING end_id)
    SELECT array_agg(end_id) INTO entities FROM gone;
    DELETE FROM "INVOLVES" WHERE start_id = ANY (events);
    DELETE FROM "Event" WHERE id = ANY (events);
    DELETE FROM "ENTITY_RELATES" WHERE graph.id_of(properties) = ANY (keys);
    DELETE FROM "RELATES_TO" WHERE start_id = ANY (vertices);
    DELETE FROM "Entity" e WHERE id = ANY (entities)
      AND NOT EXISTS (SELECT FROM "MENTIONS" WHERE end_id = e.id OFFSET 0);
    purged := ARRAY(
      SELECT id FROM "Thought" WHERE id = ANY (vertices) AND graph.id_of(properties) <> ALL (
        SELECT graph.agtype_of(kept -> 'id') FROM jsonb_array_elements(picture -> 'Thought') kept));
    DELETE FROM "RELATES_TO" WHERE end_id = ANY (purged);
    DELETE FROM "Thought" WHERE id = ANY (purged);
  END IF;

  FOR shape IN SELECT unnest('{Thought,Entity,Event}'::text[]) AS label LOOP
    EXECUTE format(
      'INSERT INTO %I (properties) SELECT graph.agtype_of(vertex) FROM jsonb_array_elements($1) vertex
       ON CONFLICT DO NOTHING', shape.label) USING picture -> shape.label;
  END LOOP;
  FOR shape IN SELECT * FROM (VALUES
    ('MENTIONS', 'Thought', 'Entity'), ('OCCURS_IN', 'Event', 'Thought'), ('INVOLVES', 'Event', 'Entity'),
    ('ENTITY_RELATES', 'Entity', 'Entity'), ('RELATES_TO', 'Thought', 'Thought')
  ) AS shapes (label, source, target) WHERE picture ? label LOOP
    EXECUTE format(
      'INSERT INTO %I (start_id, end_id, properties) SELECT
         (SELECT id FROM %I WHERE graph.id_of(properties) = graph.agtype_of(edge -> 0)),
         (SELECT id FROM %I WHERE graph.id_of(properties) = graph.agtype_of(edge -> 1)),
         graph.agtype_of(coalesce(edge -> 2, ''{}''))
       FROM jsonb_array_elements($1) edge', shape.label, shape.source, shape.target)
    USING picture -> shape.label;
  END LOOP;
END $$;

-- Only fixed, directed hops: an undirected one ignores the indexes, and one of variable length makes
-- each connection cache megabytes for every graph that it has read.
CREATE FUNCTION graph.ask(question text, arguments jsonb) RETURNS SETOF jsonb LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, ag_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
  own name := graph.own_name();
  query text := CASE question
    WHEN 'relates_to' THEN 'MATCH (a:Entity)-[r:ENTITY_RELATES]->(b:Entity) WHERE a.id = $id RETURN [b.id, r.id]'
    WHEN 'related_from' THEN 'MATCH (b:Entity)-[r:ENTITY_RELATES]->(a:Entity) WHERE a.id = $id RETURN [b.id, r.id]'
    WHEN 'mentioned_by' THEN 'MATCH (t:Thought)-[:MENTIONS]->(a:Entity) WHERE a.id = $id RETURN t.id'
    WHEN 'involved_in' THEN 'MATCH (e:Event)-[:INVOLVES]->(a:Entity) WHERE a.id = $id RETURN e.id'
    WHEN 'events_between' THEN 'MATCH (e:Event)-[:OCCURS_IN]->(t:Thought) WHERE e.until > $since AND e.since < $until
                                RETURN [t.id, e.until - e.since]'
  END;
BEGIN
  IF query IS NULL THEN RAISE invalid_parameter_value USING MESSAGE = 'unknown graph question'; END IF;
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = own) THEN RETURN; END IF;
  RETURN QUERY EXECUTE
    format('SELECT agtype_out(answer)::text::jsonb FROM cypher(%L, $c$%s$c$, $1) AS (answer agtype)', own, query)
    USING graph.agtype_of(arguments);
END $$;

-- drop_graph corrupts its connection's label cache: call this on a connection that is then closed.
CREATE FUNCTION graph.erase() RETURNS void LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, ag_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE own name := graph.own_name();
BEGIN
  PERFORM pg_advisory_xact_lock(hashtextextended(own, 0));
  IF EXISTS (SELECT FROM pg_namespace WHERE nspname = own) THEN PERFORM drop_graph(own, true); END IF;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA graph FROM PUBLIC;
GRANT USAGE ON SCHEMA graph TO thoughtkeep_app;
GRANT EXECUTE ON FUNCTION graph.project, graph.ask TO thoughtkeep_app;
RESET ROLE;
