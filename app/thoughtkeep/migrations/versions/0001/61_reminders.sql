-- Reminders by Web Push.

-- The VAPID key by which push services know that a message comes from this account's server.
CREATE TABLE push_key (
  user_id uuid PRIMARY KEY DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  private_key bytea NOT NULL
);
CALL protect('push_key');

-- It ends with the credential that made it, so a browser that is signed out shows no more reminders.
CREATE TABLE push_subscription (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  credential_id uuid NOT NULL,
  endpoint_key bytea NOT NULL,
  details bytea NOT NULL,  -- JSON: the endpoint and the browser's keys.
  failure text,            -- Why the latest delivery failed, as a code.
  created_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (user_id, id),
  UNIQUE (user_id, endpoint_key),
  FOREIGN KEY (user_id, credential_id) REFERENCES credential ON DELETE CASCADE
);
CALL protect('push_subscription');

-- Keyed by thought and time, not by event: an edit replaces a thought's events, and must not ring again.
CREATE TABLE reminder_sent (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  subscription_id uuid NOT NULL,
  thought_id uuid NOT NULL,
  starts_at timestamptz NOT NULL,
  PRIMARY KEY (user_id, thought_id, starts_at, subscription_id),
  FOREIGN KEY (user_id, subscription_id) REFERENCES push_subscription ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CALL protect('reminder_sent');

-- A whole day is announced at 08:00, a task at its time, and any other time 30 minutes ahead. What was
-- stored later than that rings when it starts, if that is still to come.
CREATE VIEW due_reminder WITH (security_invoker) AS
SELECT DISTINCT e.user_id, s.id AS subscription_id, e.thought_id, e.starts_at, e.all_day
FROM push_subscription s
JOIN event e ON e.user_id = s.user_id
JOIN live_thought t ON (t.user_id, t.id) = (e.user_id, e.thought_id),
LATERAL (SELECT CASE
  WHEN e.all_day THEN ((e.starts_at AT TIME ZONE e.timezone) + interval '8 hours') AT TIME ZONE e.timezone
  WHEN e.kind = 'reminder' THEN e.starts_at
  ELSE e.starts_at - interval '30 minutes' END AS early) planned
WHERE e.starts_at BETWEEN now() - interval '1 day' AND now() + interval '30 minutes'
  AND e.precision IN ('exact', 'day') AND t.status = 'open' AND t.origin <> 'pack'
  AND now() >= CASE WHEN t.created_at < early THEN early WHEN t.created_at < e.starts_at THEN e.starts_at END
  AND (e.all_day OR now() < e.starts_at + interval '1 hour')
  AND NOT EXISTS (
    SELECT FROM reminder_sent r
    WHERE (r.user_id, r.thought_id, r.starts_at, r.subscription_id) = (e.user_id, e.thought_id, e.starts_at, s.id));
GRANT SELECT ON due_reminder TO thoughtkeep_app;

SELECT cron.schedule('thoughtkeep-reminders', '* * * * *', $$
  SELECT public.enqueue('remind', tenant => user_id) FROM (SELECT DISTINCT user_id FROM public.due_reminder) due
$$);
