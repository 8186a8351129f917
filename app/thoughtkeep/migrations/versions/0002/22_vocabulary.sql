-- An account's words, so that a typo or a part of a word leads to the term that the whole word has.
-- Every `bigint` is a keyed hash. The last six are of a part of the word: see language/spelling.py.
CREATE TABLE word (
    user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
    term bigint NOT NULL,
    id bigint NOT NULL,
    short_start bigint NOT NULL,
    long_start bigint NOT NULL,
    short_end bigint NOT NULL,
    long_end bigint NOT NULL,
    first_half bigint NOT NULL,
    second_half bigint NOT NULL,
    spelling bytea NOT NULL,  -- Sealed, and padded so that it does not show the word's length.
    PRIMARY KEY (user_id, term, id)
);
CREATE INDEX ON word (user_id, short_start);
CREATE INDEX ON word (user_id, long_start);
CREATE INDEX ON word (user_id, short_end);
CREATE INDEX ON word (user_id, long_end);
CREATE INDEX ON word (user_id, first_half);
CREATE INDEX ON word (user_id, second_half);
CALL protect('word');

-- A word goes with the last thought that has its term. A trigger, since postings mostly go by a cascade.
CREATE FUNCTION drop_unused_words() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
BEGIN
    DELETE FROM word USING (
        SELECT * FROM (SELECT DISTINCT user_id, term FROM gone) lost
        WHERE NOT EXISTS (SELECT FROM posting WHERE user_id = lost.user_id AND term = lost.term OFFSET 0)
        OFFSET 0
    ) unused WHERE word.user_id = unused.user_id AND word.term = unused.term;
    RETURN NULL;
END $$;
CREATE TRIGGER drop_unused_words AFTER DELETE ON posting REFERENCING OLD TABLE AS gone
FOR EACH STATEMENT EXECUTE FUNCTION drop_unused_words();
CALL entrust('drop_unused_words()', 'word', 'posting');

-- What is already stored gets its words, and the terms of its links, without being embedded again.
SELECT enqueue('reanalyse', array_agg(id ORDER BY captured_at DESC), 1, tenant => user_id)
FROM thought GROUP BY user_id;
