-- Runs of sleep, what each did that can be undone, and the clock that starts them.

CREATE TABLE sleep_run (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  space_id uuid,  -- Null means every space.
  plan text NOT NULL CHECK (plan IN ('night', 'maintenance', 'insights')),
  scheduled boolean NOT NULL DEFAULT false,
  dry_run boolean NOT NULL DEFAULT false,
  state text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done', 'failed')),
  steps jsonb NOT NULL DEFAULT '[]',  -- The finished ones, which a resumed run skips.
  error text,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  started_at timestamptz,  -- The run's clock.
  finished_at timestamptz,
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE
);
CREATE INDEX ON sleep_run (user_id, created_at);
CALL protect('sleep_run');

-- A row outlives its undoing, since it is what keeps the action from being done again.
CREATE TABLE sleep_action (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  run_id uuid NOT NULL,
  space_id uuid NOT NULL,
  kind text NOT NULL CHECK (kind IN ('expired', 'folded', 'merged_entity')),
  thought_id uuid,
  forget_after timestamptz,  -- The time that had passed; null if the thought expired for lack of use.
  kept_thought_id uuid,
  entity_id uuid,
  kept_entity_id uuid,
  snapshot jsonb,  -- The merged entity's rows, sealed as they were.
  undone_at timestamptz,
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, run_id) REFERENCES sleep_run ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, kept_thought_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, kept_entity_id) REFERENCES entity ON DELETE CASCADE
);
CREATE INDEX ON sleep_action (user_id, run_id, id);
CREATE INDEX ON sleep_action (user_id, thought_id);
CREATE INDEX ON sleep_action (user_id, kept_thought_id);
CREATE INDEX ON sleep_action (user_id, kept_entity_id);
CALL protect('sleep_action');

-- The thoughts that mentioned a merged entity. Purging one takes the snapshot, which may hold its words.
CREATE TABLE snapshot_source (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  action_id uuid NOT NULL,
  thought_id uuid NOT NULL,
  version integer NOT NULL,
  PRIMARY KEY (user_id, action_id, thought_id),
  FOREIGN KEY (user_id, action_id) REFERENCES sleep_action ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON snapshot_source (user_id, thought_id);
CALL protect('snapshot_source');

CREATE FUNCTION drop_snapshot() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM public.sleep_action WHERE (user_id, id) = (OLD.user_id, OLD.action_id) AND snapshot IS NOT NULL;
  RETURN NULL;
END $$;
CREATE TRIGGER drop_snapshot AFTER DELETE ON snapshot_source FOR EACH ROW EXECUTE FUNCTION drop_snapshot();

-- What an insight was derived from.
CREATE TABLE derivation (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  source_id uuid NOT NULL CHECK (source_id <> thought_id),
  quoted_version integer,  -- Set if sleep wrote the insight from this source's words.
  PRIMARY KEY (user_id, thought_id, source_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, source_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON derivation (user_id, source_id);
CALL protect('derivation');

-- The Jaccard above which a repository's memories are near-duplicates, where it is not the default.
CREATE TABLE duplicate_threshold (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  space_id uuid NOT NULL,
  threshold float8 NOT NULL CHECK (threshold BETWEEN 0 AND 1),
  PRIMARY KEY (user_id, space_id),
  FOREIGN KEY (user_id, space_id) REFERENCES space ON DELETE CASCADE
);
CALL protect('duplicate_threshold');

-- Queues a run and gives its id. One that is just like it and has not begun serves as well.
CREATE FUNCTION queue_sleep(tenant uuid, wanted_plan text, space uuid = NULL, dry boolean = false,
                            by_clock boolean = false)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE run uuid;
BEGIN
  SELECT id INTO run FROM public.sleep_run
  WHERE (user_id, state, plan, dry_run, scheduled) = (tenant, 'queued', wanted_plan, dry, by_clock)
    AND space_id IS NOT DISTINCT FROM space
  LIMIT 1 FOR SHARE;  -- It may not begin before this transaction's changes can be seen.
  IF NOT FOUND THEN
    INSERT INTO public.sleep_run (user_id, space_id, plan, dry_run, scheduled)
    VALUES (tenant, space, wanted_plan, dry, by_clock) RETURNING id INTO run;
    PERFORM public.enqueue('sleep', ARRAY[run], tenant => tenant);
  END IF;
  RETURN run;
END $$;

-- An insight goes in the transaction that purges a thought that it quotes, and is then written again.
CREATE FUNCTION drop_insight() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE home uuid;
BEGIN
  DELETE FROM public.thought WHERE (user_id, id) = (OLD.user_id, OLD.thought_id) AND origin = 'sleep'
  RETURNING space_id INTO home;
  IF EXISTS (SELECT FROM public.space s JOIN public.account a ON a.id = s.user_id
             WHERE (s.user_id, s.id) = (OLD.user_id, home)) THEN
    PERFORM public.enqueue('changed', ARRAY[OLD.thought_id], tenant => OLD.user_id);
    PERFORM public.queue_sleep(OLD.user_id, 'insights', home);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER drop_insight AFTER DELETE ON derivation
FOR EACH ROW WHEN (OLD.quoted_version IS NOT NULL) EXECUTE FUNCTION drop_insight();

-- An insight follows the thoughts that it quotes into the trash, and comes back with the last of them.
-- It takes their time as its own, which tells it from one that the user threw away.
CREATE FUNCTION trash_insights() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE public.thought insight SET trashed_at = (
    SELECT min(source.trashed_at)
    FROM public.derivation d JOIN public.thought source ON (source.user_id, source.id) = (d.user_id, d.source_id)
    WHERE (d.user_id, d.thought_id) = (insight.user_id, insight.id) AND d.quoted_version IS NOT NULL)
  WHERE user_id = NEW.user_id AND (trashed_at IS NULL OR trashed_at = OLD.trashed_at) AND id = ANY (ARRAY(
    SELECT thought_id FROM public.derivation
    WHERE (user_id, source_id) = (NEW.user_id, NEW.id) AND quoted_version IS NOT NULL));
  RETURN NULL;
END $$;
CREATE TRIGGER trash_insights AFTER UPDATE OF trashed_at ON thought
FOR EACH ROW WHEN (OLD.trashed_at IS DISTINCT FROM NEW.trashed_at) EXECUTE FUNCTION trash_insights();

-- When a zone's clocks last struck an hour.
CREATE FUNCTION last_night(zone text, hour integer, moment timestamptz) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE since_midnight interval := make_interval(hours => hour);
BEGIN
  RETURN (date_trunc('day', (moment AT TIME ZONE zone) - since_midnight) + since_midnight) AT TIME ZONE zone;
EXCEPTION WHEN invalid_parameter_value THEN
  -- Python may know a zone that Postgres does not yet, and that must not keep everyone else awake.
  RETURN public.last_night('UTC', hour, moment);
END $$;

-- What pg_cron calls; the worker schedules it at its start, with the operator's settings. It asks only
-- whether the latest night has had its run, so any downtime is made up for exactly once.
CREATE FUNCTION queue_due_sleep(hour integer, insight_hours integer, moment timestamptz = now())
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM public.queue_sleep(a.id, 'night', by_clock => true)
  FROM public.account a, public.last_night(a.timezone, hour, moment) AS night
  WHERE a.created_at < night AND night <= moment AND NOT EXISTS (
    SELECT FROM public.sleep_run r
    WHERE r.user_id = a.id AND r.scheduled AND r.plan = 'night' AND r.created_at >= night);

  PERFORM public.queue_sleep(s.user_id, 'insights', s.id, by_clock => true)
  FROM public.space s
  WHERE s.kind = 'repository' AND s.created_at < moment - make_interval(hours => insight_hours)
    AND NOT EXISTS (
      SELECT FROM public.sleep_run r
      WHERE r.user_id = s.user_id AND r.scheduled AND coalesce(r.space_id, s.id) = s.id
        AND r.created_at > moment - make_interval(hours => insight_hours));
END $$;
REVOKE ALL ON FUNCTION queue_due_sleep FROM PUBLIC;

SELECT cron.schedule('thoughtkeep-sleep-tidy', '43 4 * * *', $$
  DELETE FROM public.sleep_run r
  WHERE created_at < now() - CASE plan WHEN 'night' THEN interval '90 days' ELSE interval '7 days' END
    AND NOT EXISTS (SELECT FROM public.sleep_action a WHERE (a.user_id, a.run_id) = (r.user_id, r.id))
$$);
