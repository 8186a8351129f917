-- How often an LLM's judgement went with the local models'. See core/llm/trust.py.
CREATE TABLE llm_record (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  model bigint NOT NULL,  -- Its URL and name, blinded.
  matter text NOT NULL,
  yes integer NOT NULL,  -- The local models said yes,
  confirmed integer NOT NULL,  -- and so did the LLM.
  no integer NOT NULL,  -- They said no,
  contested integer NOT NULL,  -- and the LLM said yes.
  PRIMARY KEY (user_id, model, matter)
);
CALL protect('llm_record');
