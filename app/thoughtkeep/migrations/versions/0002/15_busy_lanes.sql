-- As in 0001/13_jobs.sql, but it hops from one lane that has jobs to the next, so an idle account costs a claim
-- nothing. The settings keep a plan that was made for an empty queue from reading all of a full one at each hop.
CREATE OR REPLACE FUNCTION claim_jobs(token uuid, kinds text[], sizes integer[], yields text[], ttl interval,
                                      max_attempts integer)
RETURNS SETOF job LANGUAGE plpgsql SECURITY DEFINER
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  waiting record;
  head job;
BEGIN
  -- A claim that a crash forgets is simply made again.
  SET LOCAL synchronous_commit = off;
  <<lanes>>
  FOR waiting IN
    WITH RECURSIVE busy AS (
      (SELECT user_id, kind, priority FROM job WHERE dead_at IS NULL ORDER BY 1, 2, 3 LIMIT 1)
      UNION ALL
      SELECT next.* FROM busy, LATERAL (
        SELECT user_id, kind, priority FROM job
        WHERE dead_at IS NULL AND (user_id, kind, priority) > (busy.user_id, busy.kind, busy.priority)
        ORDER BY 1, 2, 3 LIMIT 1) next)
    SELECT * FROM (
      SELECT busy.* FROM busy, LATERAL (
        SELECT served_at FROM lane
        WHERE (user_id, kind, priority) = (busy.user_id, busy.kind, busy.priority) AND lease_until < now() OFFSET 0) l
      WHERE kind = ANY (kinds) ORDER BY priority, served_at OFFSET 0) free
    WHERE (SELECT true FROM job j WHERE (j.user_id, j.kind, j.priority) = (free.user_id, free.kind, free.priority)
             AND j.dead_at IS NULL AND j.run_at <= now() ORDER BY j.id LIMIT 1)
      AND (SELECT true FROM job j WHERE (j.user_id, j.priority) = (free.user_id, free.priority)
             AND j.kind = yields[array_position(kinds, free.kind)]
             AND j.dead_at IS NULL AND j.run_at <= now() ORDER BY j.id LIMIT 1) IS NULL
  LOOP
    PERFORM FROM lane WHERE (user_id, kind, priority) = (waiting.user_id, waiting.kind, waiting.priority)
      AND lease_until < now() FOR NO KEY UPDATE SKIP LOCKED;
    CONTINUE WHEN NOT FOUND;
    LOOP
      SELECT * INTO head FROM job WHERE (user_id, kind, priority) = (waiting.user_id, waiting.kind, waiting.priority)
        AND dead_at IS NULL AND run_at <= now() ORDER BY id LIMIT 1;
      CONTINUE lanes WHEN NOT FOUND;
      EXIT WHEN head.attempts < max_attempts;
      UPDATE job SET dead_at = now(), lease = NULL, error = coalesce(error, 'worker_died')
      WHERE (user_id, id) = (head.user_id, head.id);
    END LOOP;

    UPDATE lane SET lease = token, lease_until = now() + ttl, served_at = clock_timestamp()
    WHERE (user_id, kind, priority) = (head.user_id, head.kind, head.priority);
    RETURN QUERY
    UPDATE job SET attempts = attempts + 1, lease = token
    WHERE user_id = head.user_id AND id = ANY (ARRAY(
      SELECT id FROM job WHERE (user_id, kind, priority) = (head.user_id, head.kind, head.priority)
        AND dead_at IS NULL AND run_at <= now() AND id >= head.id AND attempts = head.attempts
      ORDER BY id LIMIT CASE head.attempts WHEN 0 THEN sizes[array_position(kinds, head.kind)] ELSE 1 END))
    RETURNING *;
    RETURN;
  END LOOP;
END $$;
CALL entrust('claim_jobs(uuid, text[], integer[], text[], interval, integer)', 'lane', 'job');
