-- What a user changed in their ontology. The built-in kinds live in the code, so an account starts with no rows.
CREATE TABLE ontology_kind (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  axis text NOT NULL CHECK (axis IN ('category', 'entity_type', 'relation_type')),
  name bytea NOT NULL,
  name_key bigint NOT NULL,
  description bytea NOT NULL,
  half_life_days double precision CHECK (half_life_days > 0),
  shape double precision CHECK (shape > 0),
  made_by text NOT NULL CHECK (made_by IN ('user', 'llm')),
  removed boolean NOT NULL DEFAULT false,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (user_id, id),
  UNIQUE (user_id, axis, name_key)
);
CALL protect('ontology_kind');
