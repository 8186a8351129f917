-- Accounts, what they sign in with, and how often they may ask.

-- The ids of the master keys that the server must hold to start.
CREATE TABLE master_key (id text PRIMARY KEY, created_at timestamptz NOT NULL DEFAULT now());

CREATE TABLE account (
  id uuid PRIMARY KEY,
  email text NOT NULL UNIQUE CHECK (email = lower(email)),
  password_hash text,
  is_admin boolean NOT NULL DEFAULT false,
  timezone text NOT NULL,
  language text NOT NULL,
  master_key_id text NOT NULL REFERENCES master_key,
  wrapped_key bytea NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);
CALL protect('account', tenant_column => 'id');

-- An API key, a browser's session or an OAuth access token. Only a hash of its secret is kept.
CREATE TABLE credential (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  kind text NOT NULL CHECK (kind IN ('key', 'session', 'oauth')),
  secret_hash bytea NOT NULL UNIQUE,
  name bytea NOT NULL,
  scopes text[] NOT NULL,
  space_ids uuid[],  -- Null means every space.
  audience text,     -- The one path at which it works; null means all.
  created_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz,
  last_used_at timestamptz,
  PRIMARY KEY (user_id, id)
);
CALL protect('credential');

CREATE FUNCTION find_credential(hash bytea)
RETURNS TABLE (credential_id uuid, kind text, name bytea, scopes text[], space_ids uuid[], audience text,
               id uuid, email text, is_admin boolean, timezone text, language text,
               master_key_id text, wrapped_key bytea)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE stale boolean;
BEGIN
  SELECT c.id, c.kind, c.name, c.scopes, c.space_ids, c.audience,
         a.id, a.email, a.is_admin, a.timezone, a.language, a.master_key_id, a.wrapped_key,
         c.last_used_at IS NULL OR c.last_used_at < now() - interval '1 minute'
  INTO credential_id, kind, name, scopes, space_ids, audience,
       id, email, is_admin, timezone, language, master_key_id, wrapped_key, stale
  FROM credential c JOIN account a ON a.id = c.user_id
  WHERE c.secret_hash = hash AND (c.expires_at IS NULL OR c.expires_at > now());
  IF NOT FOUND THEN RETURN; END IF;
  -- Once a minute, and never waiting: otherwise a key's requests would queue on this row.
  IF stale THEN
    UPDATE credential SET last_used_at = now() WHERE secret_hash =
      (SELECT secret_hash FROM credential WHERE secret_hash = hash FOR NO KEY UPDATE SKIP LOCKED);
  END IF;
  RETURN NEXT;
END $$;
CALL entrust('find_credential(bytea)', 'credential', 'account');

CREATE FUNCTION find_account(address text) RETURNS uuid LANGUAGE sql STABLE SECURITY DEFINER
RETURN (SELECT id FROM account WHERE email = lower(address));
CALL entrust('find_account(text)', 'account');

CREATE FUNCTION list_accounts()
RETURNS TABLE (id uuid, email text, is_admin boolean, timezone text, language text, created_at timestamptz)
LANGUAGE sql STABLE SECURITY DEFINER AS $$
  SELECT id, email, is_admin, timezone, language, created_at FROM account ORDER BY created_at
$$;
CALL entrust('list_accounts()', 'account');

-- What has been used of a limit in its present window. A crash may forget it, which costs nothing.
CREATE UNLOGGED TABLE allowance (key bytea PRIMARY KEY, used integer NOT NULL, ends_at timestamptz NOT NULL);

-- Takes up to `wanted` of `cap`, or gives some back if `wanted` is negative.
CREATE FUNCTION take_allowance(name bytea, wanted integer, cap integer, period interval,
                               OUT granted integer, OUT seconds_left float8)
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE spent integer;
BEGIN
  INSERT INTO allowance AS a VALUES (name, 0, now() + period)
  ON CONFLICT (key) DO UPDATE SET used = CASE WHEN a.ends_at > now() THEN a.used ELSE 0 END,
    ends_at = CASE WHEN a.ends_at > now() THEN a.ends_at ELSE excluded.ends_at END
  RETURNING used, extract(epoch FROM ends_at - now()) INTO spent, seconds_left;
  granted := least(wanted, greatest(cap - spent, 0));
  UPDATE allowance SET used = greatest(used + granted, 0) WHERE key = name;
END $$;
CALL entrust('take_allowance(bytea, integer, integer, interval)', 'allowance');

SELECT cron.schedule('thoughtkeep-tidy', '17 * * * *', $$
  DELETE FROM public.allowance WHERE ends_at < now();
  DELETE FROM public.credential WHERE kind <> 'key' AND expires_at < now();
  DELETE FROM cron.job_run_details WHERE end_time < now() - interval '2 days'
$$);
