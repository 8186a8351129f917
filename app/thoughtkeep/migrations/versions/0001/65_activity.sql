-- How often each credential did each operation, by the minute. An operation is a route's template or a
-- tool's name, never anything that a caller wrote.
CREATE TABLE activity (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  minute timestamptz NOT NULL,
  operation text NOT NULL,
  credential_id uuid NOT NULL,  -- No foreign key: what a revoked key did is still worth seeing.
  kind text NOT NULL CHECK (kind IN ('capture', 'recall', 'change', 'read')),
  calls integer NOT NULL,
  failures integer NOT NULL,
  seconds float8 NOT NULL,
  PRIMARY KEY (user_id, minute, operation, credential_id)
);
CALL protect('activity');

SELECT cron.schedule('thoughtkeep-activity-tidy', '53 4 * * *', $$
  DELETE FROM public.activity WHERE minute < now() - interval '31 days'
$$);
