-- What makes a thought findable. Thought ids are random, so the first rows of any of these tables in id
-- order are a fair sample: recall estimates its statistics from them, and captures share no counter.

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
    PRIMARY KEY (user_id, thought_id, number),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CALL protect('passage');
