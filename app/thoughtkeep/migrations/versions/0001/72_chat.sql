-- Each bytea is sealed under its own table and column, to its row's id.

CREATE TABLE conversation (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  title bytea NOT NULL,
  updated_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (user_id, id)
);
CREATE INDEX ON conversation (user_id, updated_at, id);
CALL protect('conversation');

-- One question and its answer.
CREATE TABLE exchange (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  conversation_id uuid NOT NULL,
  question bytea NOT NULL,
  answer bytea,  -- Sealed JSON: see chat.schemas.Answer. Null once a thought that it drew on is purged.
  asked_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, conversation_id) REFERENCES conversation ON DELETE CASCADE
);
CREATE INDEX ON exchange (user_id, conversation_id, asked_at);
CALL protect('exchange');

-- Every thought that was read for an answer, cited or not.
CREATE TABLE exchange_source (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  exchange_id uuid NOT NULL,
  thought_id uuid NOT NULL,
  PRIMARY KEY (user_id, exchange_id, thought_id),
  FOREIGN KEY (user_id, exchange_id) REFERENCES exchange ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON exchange_source (user_id, thought_id);
CALL protect('exchange_source');

-- An answer may repeat any of its sources, so it goes when one of them is purged.
CREATE FUNCTION erase_answer() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE exchange SET answer = NULL WHERE (user_id, id) = (OLD.user_id, OLD.exchange_id) AND answer IS NOT NULL;
  RETURN NULL;
END $$;

CREATE TRIGGER erase_answer AFTER DELETE ON exchange_source FOR EACH ROW EXECUTE FUNCTION erase_answer();
