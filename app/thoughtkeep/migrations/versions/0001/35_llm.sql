-- Each account's choice of LLM, and what it has used.

CREATE TABLE llm_choice (
  user_id uuid PRIMARY KEY DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  choice bytea NOT NULL  -- Sealed JSON, the provider's key included.
);
CALL protect('llm_choice');

CREATE TABLE llm_usage (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  day date NOT NULL,  -- In UTC, so that a change of time zone cannot reset a cap.
  purpose text NOT NULL,
  own boolean NOT NULL,  -- The user's own provider, not the operator's.
  calls integer NOT NULL,
  failures integer NOT NULL,
  input_tokens bigint NOT NULL,
  output_tokens bigint NOT NULL,
  cost float8 NOT NULL,
  seconds float8 NOT NULL,
  PRIMARY KEY (user_id, day, purpose, own)
);
CALL protect('llm_usage');

-- Why the latest call for a purpose failed, in our words and never the provider's. A success clears it.
CREATE TABLE llm_failure (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  purpose text NOT NULL,
  detail text NOT NULL,
  failed_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (user_id, purpose)
);
CALL protect('llm_failure');
