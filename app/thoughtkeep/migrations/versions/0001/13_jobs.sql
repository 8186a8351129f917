-- The queue. A lane holds one tenant's jobs of one kind and priority, and the lease on them.
-- The server's own jobs belong to the nil UUID, which is why a trigger stands in for a foreign key.

CREATE TABLE lane (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  kind text NOT NULL,
  priority smallint NOT NULL,  -- 0 is live, 1 is bulk.
  served_at timestamptz NOT NULL DEFAULT '-infinity',
  lease uuid,
  lease_until timestamptz NOT NULL DEFAULT '-infinity',
  PRIMARY KEY (user_id, kind, priority)
) WITH (fillfactor = 50);
CALL protect('lane');

CREATE TABLE job (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id bigint GENERATED ALWAYS AS IDENTITY,
  kind text NOT NULL,
  priority smallint NOT NULL,
  subject uuid,
  attempts integer NOT NULL DEFAULT 0,
  run_at timestamptz NOT NULL DEFAULT now(),
  lease uuid,
  dead_at timestamptz,
  error text,  -- An error's code or class, never its message, which may quote a user.
  PRIMARY KEY (user_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
CREATE INDEX ON job (user_id, kind, priority, id) WHERE dead_at IS NULL;
CREATE INDEX ON job (user_id, subject) WHERE dead_at IS NOT NULL;
CALL protect('job');

CREATE FUNCTION drop_jobs_of_account() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM public.lane WHERE user_id = OLD.id;
  DELETE FROM public.job WHERE user_id = OLD.id;
  RETURN NULL;
END $$;
CREATE TRIGGER drop_jobs AFTER DELETE ON account FOR EACH ROW EXECUTE FUNCTION drop_jobs_of_account();

-- One job for each subject. With no subjects it is one job for the tenant, unless such a job already waits.
CREATE FUNCTION enqueue(job_kind text, subjects uuid[] = NULL, job_priority integer = 0,
                        delay interval = '0', tenant uuid = current_tenant())
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF subjects IS NULL THEN
    -- The lock keeps that job from starting before this transaction's changes can be seen.
    PERFORM FROM public.job
    WHERE user_id = tenant AND kind = job_kind AND priority = job_priority AND dead_at IS NULL
      AND subject IS NULL AND lease IS NULL AND run_at <= now() + delay
    LIMIT 1 FOR SHARE;
    IF FOUND THEN RETURN; END IF;
  END IF;
  -- ON CONFLICT alone would wait for a worker that is updating the lane.
  IF NOT EXISTS (SELECT FROM public.lane WHERE user_id = tenant AND kind = job_kind AND priority = job_priority) THEN
    INSERT INTO public.lane (user_id, kind, priority) VALUES (tenant, job_kind, job_priority)
    ON CONFLICT DO NOTHING;
  END IF;
  INSERT INTO public.job (user_id, kind, priority, subject, run_at)
  SELECT tenant, job_kind, job_priority, unnest(coalesce(subjects, '{NULL}')), now() + delay;
  PERFORM pg_notify('jobs', job_kind);
END $$;

-- Leases the lane that has waited longest, live before bulk, and gives its next batch.
-- A job that has been tried before comes alone, so that it cannot take others down with it.
-- A lane waits while the same tenant has work due, at the same priority, of the kind that it yields to.
CREATE FUNCTION claim_jobs(token uuid, kinds text[], sizes integer[], yields text[], ttl interval,
                           max_attempts integer)
RETURNS SETOF job LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  chosen lane;
  head job;
BEGIN
  -- A claim that a crash forgets is simply made again.
  SET LOCAL synchronous_commit = off;
  LOOP
    SELECT l.* INTO chosen FROM lane l, LATERAL (
      SELECT FROM job j WHERE (j.user_id, j.kind, j.priority) = (l.user_id, l.kind, l.priority)
        AND j.dead_at IS NULL AND j.run_at <= now() ORDER BY j.id LIMIT 1) due
    WHERE l.kind = ANY (kinds) AND l.lease_until < now() AND NOT EXISTS (
      SELECT FROM job j WHERE (j.user_id, j.priority) = (l.user_id, l.priority)
        AND j.kind = yields[array_position(kinds, l.kind)] AND j.dead_at IS NULL AND j.run_at <= now() OFFSET 0)
    ORDER BY l.priority, l.served_at LIMIT 1 FOR NO KEY UPDATE OF l SKIP LOCKED;
    IF NOT FOUND THEN RETURN; END IF;

    SELECT * INTO head FROM job WHERE (user_id, kind, priority) = (chosen.user_id, chosen.kind, chosen.priority)
      AND dead_at IS NULL AND run_at <= now() ORDER BY id LIMIT 1;
    CONTINUE WHEN NOT FOUND;
    EXIT WHEN head.attempts < max_attempts;
    UPDATE job SET dead_at = now(), lease = NULL, error = coalesce(error, 'worker_died')
    WHERE (user_id, id) = (head.user_id, head.id);
  END LOOP;

  UPDATE lane SET lease = token, lease_until = now() + ttl, served_at = clock_timestamp()
  WHERE (user_id, kind, priority) = (chosen.user_id, chosen.kind, chosen.priority);
  RETURN QUERY
  UPDATE job SET attempts = attempts + 1, lease = token
  WHERE user_id = head.user_id AND id = ANY (ARRAY(
    SELECT id FROM job WHERE (user_id, kind, priority) = (head.user_id, head.kind, head.priority)
      AND dead_at IS NULL AND run_at <= now() AND id >= head.id AND attempts = head.attempts
    ORDER BY id LIMIT CASE head.attempts WHEN 0 THEN sizes[array_position(kinds, head.kind)] ELSE 1 END))
  RETURNING *;
END $$;
CALL entrust('claim_jobs(uuid, text[], integer[], text[], interval, integer)', 'lane', 'job');

CREATE FUNCTION queue_overview()
RETURNS TABLE (user_id uuid, kind text, waiting bigint, failed bigint, oldest timestamptz)
LANGUAGE sql STABLE SECURITY DEFINER AS $$
  SELECT user_id, kind, count(*) FILTER (WHERE dead_at IS NULL), count(dead_at),
         min(run_at) FILTER (WHERE dead_at IS NULL)
  FROM job GROUP BY 1, 2 ORDER BY 1, 2
$$;
CALL entrust('queue_overview()', 'job');
