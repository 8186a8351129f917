-- What the gist model made of each stretch of a thought: a rotated unit vector, and its sealed traits.
CREATE TABLE gist (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    thought_id uuid NOT NULL,
    number smallint NOT NULL,
    version integer NOT NULL,
    model bigint NOT NULL,
    whole boolean NOT NULL,  -- It covers all of the thought.
    embedding halfvec NOT NULL,
    traits bytea NOT NULL,  -- See inference/gist.py.
    PRIMARY KEY (user_id, thought_id, number),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
) WITH (toast_tuple_target = 8160);  -- As for `passage`.
ALTER TABLE gist ALTER embedding SET STORAGE MAIN, ALTER traits SET STORAGE MAIN;
CALL protect('gist');

-- The two routines of 0001/20_index.sql, now for either table of vectors.
DROP FUNCTION ensure_vector_index;
CREATE FUNCTION ensure_vector_index(vectors regclass, wanted bigint, least_rows integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp AS $$
DECLARE
    name text := vector_index_name(current_tenant(), wanted);
    size integer;
BEGIN
    IF to_regclass(name) IS NOT NULL OR vectors NOT IN ('passage'::regclass, 'gist'::regclass) THEN RETURN; END IF;
    EXECUTE format('SELECT vector_dims(embedding) FROM %s WHERE user_id = $1 AND model = $2 OFFSET $3 LIMIT 1', vectors)
    INTO size USING current_tenant(), wanted, least_rows - 1;
    IF size <= 4000 THEN  -- The most that pgvector can index.
        PERFORM pg_advisory_xact_lock(hashtextextended(name, 0));
        EXECUTE format(
            'CREATE INDEX IF NOT EXISTS %I ON %s USING hnsw ((embedding::halfvec(%s)) halfvec_ip_ops) '
            'WHERE user_id = %L AND model = %s', name, vectors, size, current_tenant(), wanted);
    END IF;
END $$;
REVOKE ALL ON FUNCTION ensure_vector_index FROM PUBLIC;
GRANT EXECUTE ON FUNCTION ensure_vector_index TO thoughtkeep_app;

CREATE OR REPLACE PROCEDURE drop_empty_vector_indexes() LANGUAGE plpgsql
SET search_path = pg_catalog, public, pg_temp SET lock_timeout = '1s' AS $$
DECLARE
    each record;
    used boolean;
BEGIN
    FOR each IN SELECT indexrelid::regclass AS name, indrelid::regclass AS vectors,
                       pg_get_expr(indpred, indrelid) AS covered
                FROM pg_index WHERE indrelid IN ('passage'::regclass, 'gist'::regclass) AND indpred IS NOT NULL LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE %s)', each.vectors, each.covered) INTO used;
        IF NOT used THEN
            EXECUTE format('DROP INDEX %s', each.name);
            RETURN;  -- One a run, since the drop locks the table until the transaction ends.
        END IF;
    END LOOP;
END $$;
