-- One-time links. The app reaches them only through these functions, since their holder is not signed in.

CREATE TABLE link (
  secret_hash bytea PRIMARY KEY,
  kind text NOT NULL CHECK (kind IN ('setup', 'invitation', 'password', 'phone')),
  account_id uuid REFERENCES account ON DELETE CASCADE,  -- Whose it is; for an invitation, who made it.
  expires_at timestamptz NOT NULL,
  CHECK ((kind = 'setup') = (account_id IS NULL))
);

CREATE FUNCTION add_link(hash bytea, kind text, account_id uuid, expires_at timestamptz)
RETURNS void LANGUAGE sql SECURITY DEFINER AS $$
  DELETE FROM link WHERE link.expires_at < now();
  INSERT INTO link VALUES ($1, $2, $3, $4);
$$;
CALL entrust('add_link(bytea, text, uuid, timestamptz)', 'link');

-- A set-up link dies once there is an admin, however that one was made.
CREATE FUNCTION find_link(hash bytea) RETURNS SETOF link LANGUAGE sql STABLE SECURITY DEFINER AS $$
  SELECT * FROM link WHERE secret_hash = hash AND expires_at > now()
    AND (kind <> 'setup' OR NOT EXISTS (SELECT FROM account WHERE is_admin))
$$;
CALL entrust('find_link(bytea)', 'link', 'account');

CREATE FUNCTION take_link(hash bytea) RETURNS SETOF link LANGUAGE sql SECURITY DEFINER AS $$
  DELETE FROM link WHERE secret_hash = (SELECT secret_hash FROM find_link(hash)) RETURNING *
$$;
CALL entrust('take_link(bytea)', 'link');

CREATE FUNCTION drop_own_links() RETURNS void LANGUAGE sql SECURITY DEFINER AS $$
  DELETE FROM link WHERE account_id = current_tenant() AND kind IN ('password', 'phone')
$$;
CALL entrust('drop_own_links()', 'link');
