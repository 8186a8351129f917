-- Backups, and what must stay erased when one is restored.

CREATE TABLE backup_state (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  fresh_at timestamptz NOT NULL DEFAULT now(),  -- When there was last nothing that a backup did not hold.
  failure text                                  -- Why the last attempt failed, if it did.
);
INSERT INTO backup_state DEFAULT VALUES;
GRANT SELECT ON backup_state TO thoughtkeep_app;

-- Every hour, so that a machine that slept through the night catches up. The job decides whether it is due.
SELECT cron.schedule('thoughtkeep-backup', '5 * * * *',
  $$SELECT public.enqueue('backup', tenant => '00000000-0000-0000-0000-000000000000')$$);

CREATE TABLE erased_account (id uuid PRIMARY KEY, erased_at timestamptz NOT NULL DEFAULT now());

-- Has the worker copy each new tombstone to the list beside the backups.
CREATE FUNCTION note_erasure() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  IF TG_TABLE_NAME = 'account' THEN
    INSERT INTO erased_account (id) SELECT id FROM gone ON CONFLICT DO NOTHING;
  END IF;
  IF EXISTS (SELECT FROM gone) THEN
    PERFORM enqueue('record_erasures', tenant => '00000000-0000-0000-0000-000000000000');
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER note_erasure AFTER DELETE ON account REFERENCING OLD TABLE AS gone
FOR EACH STATEMENT EXECUTE FUNCTION note_erasure();
CREATE TRIGGER note_erasure AFTER INSERT ON purged REFERENCING NEW TABLE AS gone
FOR EACH STATEMENT EXECUTE FUNCTION note_erasure();
CALL entrust('note_erasure()', 'erased_account', 'job', 'lane');
