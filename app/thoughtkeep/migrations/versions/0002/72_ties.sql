-- How the thought says that the person is tied to its writer: "my partner", "from finance". Blinded.
ALTER TABLE mention ADD tie_key bigint;
CREATE INDEX ON mention (user_id, entity_id, tie_key) WHERE tie_key IS NOT NULL;
