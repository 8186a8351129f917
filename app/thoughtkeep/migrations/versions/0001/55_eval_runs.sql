-- Benchmark runs, kept for the admin who sent them so that two can be compared.

CREATE TABLE eval_run (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  content bytea NOT NULL,  -- Sealed JSON: see ops.eval_runs.NewEvalRun.
  PRIMARY KEY (user_id, id)
);
CALL protect('eval_run');
