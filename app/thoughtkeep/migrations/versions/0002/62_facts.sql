-- That a thought states something lasting, and the words in which it does.
CREATE TABLE fact (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    space_id uuid NOT NULL,
    thought_id uuid NOT NULL,
    version integer NOT NULL,
    said_at timestamptz NOT NULL,
    topic_key bigint,  -- Of its topic and of whom it is. Null where an LLM found nothing lasting.
    sure boolean NOT NULL,  -- Many guesses must not push a plain statement out of a profile.
    content bytea NOT NULL,  -- JSON: see facts.noting.Fact.
    source text NOT NULL CHECK (source IN ('local', 'llm')),
    PRIMARY KEY (user_id, thought_id),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CREATE INDEX ON fact (user_id, topic_key, sure, said_at);
CALL protect('fact');

-- What the user chose for a thought's line in their profile.
CREATE TABLE profile_choice (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    space_id uuid NOT NULL,
    thought_id uuid NOT NULL,
    state text NOT NULL CHECK (state IN ('shown', 'pinned', 'removed')),
    topic bytea,
    chosen_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (user_id, thought_id),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CREATE INDEX ON profile_choice (user_id, state, chosen_at);
CALL protect('profile_choice');
