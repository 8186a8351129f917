-- A key means nothing in another account, so an export needs the name itself. It stays sealed as the label
-- of the entity that bore it. Both are null for what was deleted under 0.1.0.
ALTER TABLE dismissed_name ADD entity_id uuid, ADD alias bytea;
