-- What is coming up. Home, the timeline, get_context, the calendar feed, reminders and tasks all read this.

ALTER TABLE event
  ADD repeat jsonb,          -- unit, every, weekdays, nth and until. The row's own times are the first ones.
  ADD other_half smallint CHECK (other_half IN (-12, 12)),  -- Hours to the other reading of "at 7".
  ADD half_chosen boolean NOT NULL DEFAULT false,           -- The user said which of the two is meant.
  ADD written_at timestamptz;  -- The edit that added its words, if one did.
CREATE INDEX ON event (user_id, ends_at);
CREATE INDEX ON event (user_id, starts_at) WHERE repeat IS NOT NULL;

-- Which reading of "at 7" the user chose. It outlives the events, which enrichment replaces.
CREATE TABLE half_choice (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  space_id uuid NOT NULL,
  clock timestamp NOT NULL,  -- With no zone, as in the thought's words.
  PRIMARY KEY (user_id, thought_id, clock),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
);
CALL protect('half_choice');

-- The later thoughts that end a task or a plan. One report is not taken to finish a routine, or several notes in one.
CREATE VIEW closing WITH (security_invoker) AS
SELECT * FROM live_succession s WHERE holds AND (kind = 'outdates' OR source = 'user' OR (
  NOT EXISTS (SELECT FROM event WHERE (user_id, thought_id) = (s.user_id, s.earlier_id) AND repeat IS NOT NULL OFFSET 0)
  AND NOT EXISTS (SELECT FROM interpretation WHERE (user_id, thought_id) = (s.user_id, s.earlier_id) AND parts > 0 OFFSET 0)));
GRANT SELECT ON closing TO thoughtkeep_app;

-- Setting a thought's status to open says that it is not done, at whichever door, and whatever had closed it.
CREATE FUNCTION reopen() RETURNS trigger LANGUAGE plpgsql SET search_path = public AS $$
BEGIN
  INSERT INTO affirmation (user_id, space_id, thought_id, kind, held_at)
  SELECT NEW.user_id, NEW.space_id, NEW.id, 'finishes', greatest(now(), max(since)) FROM closing
  WHERE (user_id, earlier_id, kind) = (NEW.user_id, NEW.id, 'finishes') HAVING count(*) > 0
  ON CONFLICT (user_id, thought_id, kind) DO UPDATE SET held_at = greatest(affirmation.held_at, excluded.held_at);
  DELETE FROM succession WHERE (user_id, earlier_id, kind, source) = (NEW.user_id, NEW.id, 'finishes', 'user');
  RETURN NULL;
END $$;
CREATE TRIGGER reopen AFTER UPDATE OF status ON thought FOR EACH ROW WHEN (NEW.status = 'open') EXECUTE FUNCTION reopen();

-- The days of a series that began on `first`: at least two from `since` on, unless it ends before.
CREATE FUNCTION repeat_days(first date, repeat jsonb, since date) RETURNS SETOF date
LANGUAGE sql IMMUTABLE ROWS 3 BEGIN ATOMIC
  SELECT day
  FROM (SELECT CASE repeat ->> 'unit' WHEN 'year' THEN 'month' ELSE repeat ->> 'unit' END AS unit,
               (repeat ->> 'every')::int * CASE repeat ->> 'unit' WHEN 'year' THEN 12 ELSE 1 END AS every,
               coalesce((repeat ->> 'nth')::int, extract(day FROM first)::int) AS nth) r,
    LATERAL (SELECT greatest(0, CASE unit WHEN 'day' THEN since - first WHEN 'week' THEN (since - first) / 7
      ELSE (12 * (extract(year FROM since) - extract(year FROM first))
            + extract(month FROM since) - extract(month FROM first))::int END / every) AS passed) p,
    generate_series(passed, passed + 2) turn,
    LATERAL (SELECT (date_trunc(unit, first::timestamp) + turn * every
      * CASE unit WHEN 'day' THEN interval '1 day' WHEN 'week' THEN '7 days' ELSE '1 month' END)::date AS opens) o,
    LATERAL (SELECT (opens + interval '1 month')::date - 1 AS closes) c
    LEFT JOIN LATERAL (SELECT value::int AS weekday FROM jsonb_array_elements_text(repeat -> 'weekdays')) w ON true,
    LATERAL (SELECT CASE
      WHEN unit = 'day' THEN opens
      WHEN unit = 'week' THEN opens + coalesce(weekday, extract(isodow FROM first)::int - 1)
      WHEN weekday IS NULL AND nth < 0 THEN closes
      WHEN weekday IS NULL THEN least(opens + nth - 1, closes)
      WHEN nth < 0 THEN closes - (extract(isodow FROM closes)::int + 6 - weekday) % 7
      ELSE opens + (weekday + 8 - extract(isodow FROM opens)::int) % 7 + 7 * (nth - 1) END AS day) d
  WHERE day >= greatest(first, since) AND day <= coalesce((repeat ->> 'until')::date, 'infinity');
END;

-- The first time of an event that ends after `since`. A series keeps to the clock of its zone.
CREATE FUNCTION next_time(starts timestamptz, ends timestamptz, zone text, repeat jsonb, since timestamptz)
RETURNS TABLE (starts_at timestamptz, ends_at timestamptz) LANGUAGE sql STABLE ROWS 1 BEGIN ATOMIC
  SELECT starts, ends WHERE repeat IS NULL AND ends > since
  UNION ALL (
    SELECT (opens + shift) AT TIME ZONE known, (closes + shift) AT TIME ZONE known
    FROM known_zone(zone) known,
      LATERAL (SELECT starts AT TIME ZONE known AS opens, ends AT TIME ZONE known AS closes) clock,
      repeat_days(opens::date, repeat, (since AT TIME ZONE known)::date - 1) day,
      make_interval(days => day - opens::date) shift
    WHERE repeat IS NOT NULL AND (closes + shift) AT TIME ZONE known > since
    ORDER BY day LIMIT 1);
END;

-- The events that are plans: not what was over when it was written, nor the "today" of "I ran today".
-- "By the end of January" is due on one day, the last.
CREATE VIEW planned_event WITH (security_invoker) AS
SELECT e.user_id, e.id, e.thought_id, e.space_id, e.kind, e.ends_at, e.all_day, e.timezone, e.repeat, e.label,
  CASE WHEN due THEN ((e.ends_at AT TIME ZONE known_zone(e.timezone)) - interval '1 day') AT TIME ZONE known_zone(e.timezone)
       ELSE e.starts_at END AS starts_at,
  CASE WHEN due THEN 'day' ELSE e.precision END AS precision,
  CASE WHEN NOT e.half_chosen THEN e.other_half END AS other_half,
  greatest(t.created_at, e.written_at) AS stored_at, t.status
FROM event e,
  LATERAL (SELECT status, origin, captured_at, created_at FROM live_thought
           WHERE (user_id, id) = (e.user_id, e.thought_id) OFFSET 0) t,
  LATERAL (SELECT coalesce(e.written_at, t.captured_at) AS written,
    e.all_day AND (e.kind = 'deadline' OR e.kind = 'reminder' AND e.precision <> 'day') AS due) w
WHERE CASE
  -- A routine in an imported diary of years ago is no plan of today's.
  WHEN e.repeat IS NOT NULL THEN
    e.repeat ->> 'unit' = 'year' OR t.origin = 'direct' OR written > t.created_at - interval '1 year'
  WHEN e.kind = 'deadline' THEN true
  ELSE e.ends_at > written AND (e.kind <> 'inferred_event' OR e.starts_at > written) END
  AND t.origin <> 'pack';
GRANT SELECT ON planned_event TO thoughtkeep_app;

-- Everything that is still to be done or attended, each at its first time that ends after `since`.
-- A project's days have no zone of their own, and get `zone`.
CREATE FUNCTION agenda(since timestamptz, zone text) RETURNS TABLE (
  user_id uuid, id uuid, thought_id uuid, project_id uuid, space_id uuid, source text, kind text,
  starts_at timestamptz, ends_at timestamptz, "precision" text, all_day boolean, timezone text, repeat jsonb,
  other_half smallint, stored_at timestamptz, label bytea
) LANGUAGE sql STABLE BEGIN ATOMIC
  SELECT * FROM (
    SELECT e.user_id, e.id, e.thought_id, NULL::uuid AS project_id, e.space_id, 'event' AS source, e.kind,
      next.starts_at, next.ends_at, e.precision, e.all_day, e.timezone, e.repeat, e.other_half, e.stored_at, e.label
    FROM planned_event e, next_time(e.starts_at, e.ends_at, e.timezone, e.repeat, since) next
    WHERE (e.ends_at > since OR e.repeat IS NOT NULL) AND e.status = 'open'
      -- "This year" is under way, and is not coming up.
      AND (e.precision IN ('exact', 'day') OR next.starts_at > since)
    UNION ALL
    SELECT d.user_id, d.id, d.thought_id, p.id, p.space_id, d.source, d.kind,
      d.day::timestamp AT TIME ZONE known_zone(zone), (d.day + 1)::timestamp AT TIME ZONE known_zone(zone), 'day', true, zone,
      NULL, NULL, p.moved_at, d.label
    FROM project p, LATERAL (
      SELECT p.user_id, p.id, NULL::uuid AS thought_id, 'project' AS source, 'deadline' AS kind,
        p.target_date AS day, NULL::bytea AS label
      UNION ALL
      SELECT m.user_id, m.id, NULL, 'milestone', 'milestone', m.target_date, m.label FROM milestone m
      WHERE (m.user_id, m.project_id) = (p.user_id, p.id) AND NOT m.completed AND NOT EXISTS (
        SELECT FROM thought WHERE (user_id, id) = (m.user_id, m.linked_thought_id) AND status = 'completed')
        AND NOT EXISTS (
          SELECT FROM closing WHERE (user_id, earlier_id) = (m.user_id, m.linked_thought_id) AND kind = 'finishes' OFFSET 0)
      UNION ALL
      SELECT t.user_id, t.id, t.id, 'task', 'deadline', put.due, t.text
      FROM project_task put JOIN live_thought t ON (t.user_id, t.id) = (put.user_id, put.thought_id)
      WHERE (put.user_id, put.project_id) = (p.user_id, p.id) AND put.due IS NOT NULL AND t.status = 'open'
        AND NOT EXISTS (SELECT FROM planned_event WHERE (user_id, thought_id) = (t.user_id, t.id) OFFSET 0)
    ) d
    WHERE p.status = 'active' AND (d.day + 1)::timestamp AT TIME ZONE known_zone(zone) > since
  ) entry
  WHERE NOT EXISTS (SELECT FROM layer WHERE (user_id, mounted_id) = (entry.user_id, entry.space_id))
    -- A later thought has moved it, called it off or reported it done.
    AND NOT EXISTS (SELECT FROM closing WHERE (user_id, earlier_id) = (entry.user_id, entry.thought_id) OFFSET 0);
END;

-- A reminder is of a thought, a milestone or a project's own date.
ALTER TABLE reminder_sent DROP CONSTRAINT reminder_sent_pkey;
ALTER TABLE reminder_sent ALTER thought_id DROP NOT NULL, ADD milestone_id uuid, ADD project_id uuid,
  ADD FOREIGN KEY (user_id, milestone_id) REFERENCES milestone ON DELETE CASCADE,
  ADD FOREIGN KEY (user_id, project_id) REFERENCES project ON DELETE CASCADE;
ALTER TABLE reminder_sent ADD subject_id uuid GENERATED ALWAYS AS (coalesce(thought_id, milestone_id, project_id)) STORED;
ALTER TABLE reminder_sent ADD PRIMARY KEY (user_id, subject_id, starts_at, subscription_id);
CREATE INDEX ON reminder_sent (user_id, thought_id);

-- A whole day is announced at 08:00, a task at its time, and any other time 30 minutes ahead. What was
-- stored later than that rings when it starts, if that is still to come.
-- If "at 6:15" was taken for the evening, the morning is announced too, lest the reminder be late. Since that is
-- the less likely reading it wakes nobody: before 07:30, it comes at 21:00 on the day before.
CREATE OR REPLACE VIEW due_reminder WITH (security_invoker) AS
SELECT DISTINCT ON (s.user_id, s.id, subject_id, reading.starts_at)
  s.user_id, s.id AS subscription_id, e.thought_id, reading.starts_at, e.all_day,
  reading.hours <> 0 AS unsure, subject_id, e.id, e.source, e.project_id, e.label,
  CASE WHEN e.source = 'milestone' THEN e.id END AS milestone_id
FROM push_subscription s
JOIN account a ON a.id = s.user_id
JOIN LATERAL agenda(now() - interval '1 hour', a.timezone) e ON e.user_id = s.user_id,
LATERAL (SELECT coalesce(e.thought_id, e.id) AS subject_id) subject,
LATERAL (
  SELECT hours, clock, clock AT TIME ZONE known_zone(e.timezone) AS starts_at
  FROM (SELECT 0 UNION ALL SELECT -12 WHERE e.other_half < 0) half (hours),
    LATERAL (SELECT (e.starts_at AT TIME ZONE known_zone(e.timezone)) + make_interval(hours => hours) AS clock) c
  WHERE hours = 0 OR clock::time >= '04:00') reading,
LATERAL (SELECT CASE
  WHEN e.all_day THEN (clock + interval '8 hours') AT TIME ZONE known_zone(e.timezone)
  WHEN hours <> 0 AND clock::time < '07:30' AND e.stored_at < (clock::date - 1 + time '21:00') AT TIME ZONE known_zone(e.timezone)
    THEN (clock::date - 1 + time '21:00') AT TIME ZONE known_zone(e.timezone)
  WHEN e.kind = 'reminder' THEN reading.starts_at
  ELSE reading.starts_at - interval '30 minutes' END AS early) planned
WHERE reading.starts_at > now() - interval '1 day' AND e.precision IN ('exact', 'day')
  AND now() >= CASE WHEN e.stored_at < early THEN early
                    WHEN e.stored_at < reading.starts_at THEN reading.starts_at END
  AND (e.all_day OR now() < reading.starts_at + interval '1 hour')
  AND NOT EXISTS (
    SELECT FROM reminder_sent r
    WHERE (r.user_id, r.subject_id, r.starts_at, r.subscription_id)
        = (s.user_id, subject.subject_id, reading.starts_at, s.id))
ORDER BY s.user_id, s.id, subject_id, reading.starts_at, unsure;
