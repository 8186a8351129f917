-- What makes a thought findable. Thought ids are random, so the first rows in id order are a fair sample:
-- keyword search estimates its statistics from them, and captures share no counter.

-- A thought's blind terms, packed so that recall can score any candidate without probing the postings.
CREATE TABLE document (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    thought_id uuid NOT NULL,
    length integer NOT NULL,
    analyser text NOT NULL,
    terms bytea NOT NULL,  -- little-endian 64-bit integers
    counts bytea NOT NULL,  -- a byte for each term
    PRIMARY KEY (user_id, thought_id),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CALL protect('document');

-- A b-tree, since row-level security keeps the planner from using a GIN index.
CREATE TABLE posting (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    term bigint NOT NULL,
    thought_id uuid NOT NULL,
    length integer NOT NULL,
    count smallint NOT NULL,
    PRIMARY KEY (user_id, term, thought_id) INCLUDE (length, count),
    FOREIGN KEY (user_id, thought_id) REFERENCES document (user_id, thought_id) ON DELETE CASCADE
);
CREATE INDEX posting_thought ON posting (user_id, thought_id);
CALL protect('posting');

-- Searchable text that enrichment derived from one version of a thought: a sealed JSON list.
CREATE TABLE gloss (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    thought_id uuid NOT NULL,
    version integer NOT NULL,
    texts bytea NOT NULL,
    PRIMARY KEY (user_id, thought_id),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CALL protect('gloss');

-- Rotated unit vectors, of any size. Passage 0 opens the thought; its glosses follow its last passage.
CREATE TABLE passage (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    thought_id uuid NOT NULL,
    model bigint NOT NULL,
    number smallint NOT NULL,
    embedding halfvec NOT NULL,
    sketch bytea NOT NULL,  -- Sealed: see index/sketches.py.
    PRIMARY KEY (user_id, thought_id, number),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
) WITH (toast_tuple_target = 8160);  -- Recall reads a hundred of these rows: a TOAST fetch for each is slow.
ALTER TABLE passage ALTER embedding SET STORAGE MAIN, ALTER sketch SET STORAGE MAIN;
CALL protect('passage');

CREATE FUNCTION vector_index_name(tenant uuid, model bigint) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'passage_' || replace(tenant::text, '-', '') || '_' || to_hex(model);

-- Gives the tenant an HNSW index of its own once it has `least_rows` vectors. A shared index would lose a
-- small tenant's rows among a large one's. The build holds up other writers of `passage`, so it comes early.
-- Only the table's owner may index it, so this function is not entrusted.
CREATE FUNCTION ensure_vector_index(wanted bigint, least_rows integer) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    name text := vector_index_name(current_tenant(), wanted);
    size integer;
BEGIN
    IF to_regclass(name) IS NOT NULL THEN RETURN; END IF;
    SELECT vector_dims(embedding) INTO size FROM passage
    WHERE user_id = current_tenant() AND model = wanted OFFSET least_rows - 1 LIMIT 1;
    IF size <= 4000 THEN  -- The most that pgvector can index.
        PERFORM pg_advisory_xact_lock(hashtextextended(name, 0));
        EXECUTE format(
            'CREATE INDEX IF NOT EXISTS %I ON passage USING hnsw ((embedding::halfvec(%s)) halfvec_ip_ops) '
            'WHERE user_id = %L AND model = %s', name, size, current_tenant(), wanted);
    END IF;
END $$;
REVOKE ALL ON FUNCTION ensure_vector_index FROM PUBLIC;
GRANT EXECUTE ON FUNCTION ensure_vector_index TO thoughtkeep_app;

-- Drops the indexes of deleted accounts and of models that are no longer used.
CREATE PROCEDURE drop_empty_vector_indexes() LANGUAGE plpgsql
SET search_path = pg_catalog, public, pg_temp SET lock_timeout = '1s' AS $$
DECLARE
    each record;
    used boolean;
BEGIN
    FOR each IN SELECT indexrelid::regclass AS name, pg_get_expr(indpred, indrelid) AS covered
                FROM pg_index WHERE indrelid = 'passage'::regclass AND indpred IS NOT NULL LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM passage WHERE %s)', each.covered) INTO used;
        IF NOT used THEN
            EXECUTE format('DROP INDEX %s', each.name);
            RETURN;  -- One a run, since the drop locks the table until the transaction ends.
        END IF;
    END LOOP;
END $$;
REVOKE ALL ON PROCEDURE drop_empty_vector_indexes FROM PUBLIC;
SELECT cron.schedule('thoughtkeep-vector-indexes', '41 * * * *', 'CALL public.drop_empty_vector_indexes()');
