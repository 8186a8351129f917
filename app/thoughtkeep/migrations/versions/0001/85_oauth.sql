-- OAuth clients, what users allowed them, and identities at a single sign-on provider.

-- Belongs to no tenant: a client registers before anyone has signed in.
CREATE TABLE oauth_client (
  id text PRIMARY KEY,  -- Random, or the URL of its metadata document.
  secret_hash bytea,
  name text NOT NULL,
  redirect_uris text[] NOT NULL,
  kept_until timestamptz NOT NULL
);

CREATE FUNCTION save_oauth_client(id text, secret_hash bytea, name text, redirect_uris text[], keep interval)
RETURNS void LANGUAGE sql SECURITY DEFINER AS $$
  INSERT INTO oauth_client AS c VALUES (id, secret_hash, name, redirect_uris, now() + keep)
  ON CONFLICT (id) DO UPDATE SET name = excluded.name, redirect_uris = excluded.redirect_uris,
    kept_until = greatest(c.kept_until, excluded.kept_until)
$$;
CALL entrust('save_oauth_client(text, bytea, text, text[], interval)', 'oauth_client');

CREATE FUNCTION find_oauth_client(client_id text) RETURNS SETOF oauth_client
LANGUAGE sql STABLE SECURITY DEFINER AS $$ SELECT * FROM oauth_client WHERE id = client_id $$;
CALL entrust('find_oauth_client(text)', 'oauth_client');

-- One consent. Its code and all the tokens that descend from it go when it does.
CREATE TABLE oauth_grant (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  terms bytea NOT NULL,  -- JSON: see oauth.grants.Terms.
  created_at timestamptz NOT NULL DEFAULT now(),
  renewed_at timestamptz,  -- Null until its code has been exchanged.
  expires_at timestamptz NOT NULL,
  PRIMARY KEY (user_id, id)
);
CALL protect('oauth_grant');

-- Spent ones are kept, so that a second use can be told from an unknown secret.
CREATE TABLE oauth_secret (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  secret_hash bytea NOT NULL UNIQUE,
  grant_id uuid NOT NULL,
  kind text NOT NULL CHECK (kind IN ('code', 'refresh')),
  spent_at timestamptz,
  PRIMARY KEY (user_id, grant_id, secret_hash),
  FOREIGN KEY (user_id, grant_id) REFERENCES oauth_grant ON DELETE CASCADE
);
CALL protect('oauth_secret');

ALTER TABLE credential ADD grant_id uuid,
  ADD FOREIGN KEY (user_id, grant_id) REFERENCES oauth_grant ON DELETE CASCADE;

CREATE FUNCTION find_oauth_grant(hash bytea) RETURNS TABLE (user_id uuid, grant_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER AS $$
  SELECT user_id, grant_id FROM oauth_secret WHERE secret_hash = hash
  UNION ALL SELECT user_id, grant_id FROM credential WHERE secret_hash = hash AND grant_id IS NOT NULL
$$;
CALL entrust('find_oauth_grant(bytea)', 'oauth_secret', 'credential');

CREATE TABLE sso_identity (
  user_id uuid PRIMARY KEY DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  identity_hash bytea NOT NULL UNIQUE  -- Of the issuer and the subject.
);
CALL protect('sso_identity');

CREATE FUNCTION find_sso_identity(hash bytea) RETURNS uuid LANGUAGE sql STABLE SECURITY DEFINER
RETURN (SELECT user_id FROM sso_identity WHERE identity_hash = hash);
CALL entrust('find_sso_identity(bytea)', 'sso_identity');

SELECT cron.schedule('thoughtkeep-tidy-oauth', '19 * * * *', $$
  DELETE FROM public.oauth_client WHERE kept_until < now();
  DELETE FROM public.oauth_grant WHERE expires_at < now();
  DELETE FROM public.oauth_secret WHERE spent_at < now() - interval '90 days'
$$);
