-- How long a worker may sleep: until a delayed job falls due or a lease runs out. NULL if neither will.
CREATE INDEX ON job (run_at) WHERE dead_at IS NULL;

CREATE FUNCTION next_job_due() RETURNS interval LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
  RETURN least((SELECT min(run_at) FROM job WHERE dead_at IS NULL AND run_at > now()),
               (SELECT min(lease_until) FROM lane WHERE lease_until > now())) - now();
END $$;
CALL entrust('next_job_due()', 'lane', 'job');
