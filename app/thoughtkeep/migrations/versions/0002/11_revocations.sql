-- Each way in that was closed, so that a restore does not open it again. See accounts/revocations.py.

CREATE TABLE revocation (line text PRIMARY KEY);

-- The line's last word shows that a crash did not cut it short in the list beside the backups.
CREATE FUNCTION note_revocation(kind text, subject text, state text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO public.revocation VALUES (concat_ws(' ',
    'access', (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, kind, subject, state, 'end'))
  ON CONFLICT DO NOTHING;
  PERFORM public.enqueue('record_erasures', tenant => '00000000-0000-0000-0000-000000000000');
END $$;

CREATE FUNCTION note_password(sealed bytea) RETURNS void LANGUAGE sql SECURITY DEFINER AS $$
  SELECT note_revocation('password', current_tenant()::text, encode(sealed, 'hex'))
$$;
CALL entrust('note_password(bytea)', 'revocation', 'job', 'lane');

-- How the list names a row. It tells nothing to someone who lacks the row.
CREATE FUNCTION access_mark(owner uuid, key text) RETURNS text LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(concat(owner, key), 'UTF8')), 'hex'), 32);

-- Its arguments are the columns of the row's owner and key. An erased account needs no more than its tombstone.
CREATE FUNCTION note_access() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET bytea_output = hex AS $$
DECLARE
  changed jsonb := CASE TG_OP WHEN 'DELETE' THEN to_jsonb(OLD) ELSE to_jsonb(NEW) END;
  owner uuid := changed ->> TG_ARGV[0];
BEGIN
  IF owner IS NULL OR EXISTS (SELECT FROM account WHERE id = owner) THEN
    PERFORM note_revocation(TG_TABLE_NAME::text, access_mark(owner, changed ->> TG_ARGV[1]),
                            CASE TG_OP WHEN 'INSERT' THEN 'open' ELSE 'closed' END);
  END IF;
  RETURN NULL;
END $$;
-- What has expired here has expired in every backup too, and an app's tokens go with its grant.
CREATE TRIGGER note_access AFTER DELETE ON credential FOR EACH ROW
WHEN (OLD.grant_id IS NULL AND coalesce(OLD.expires_at > now(), true)) EXECUTE FUNCTION note_access('user_id', 'id');
CREATE TRIGGER note_access AFTER DELETE ON oauth_grant FOR EACH ROW
WHEN (OLD.expires_at > now()) EXECUTE FUNCTION note_access('user_id', 'id');
CREATE TRIGGER note_access AFTER UPDATE OF spent_at ON oauth_secret FOR EACH ROW
WHEN (OLD.spent_at IS NULL AND NEW.spent_at IS NOT NULL) EXECUTE FUNCTION note_access('user_id', 'secret_hash');
CREATE TRIGGER note_access AFTER DELETE ON link FOR EACH ROW
WHEN (OLD.expires_at > now()) EXECUTE FUNCTION note_access('account_id', 'secret_hash');
CREATE TRIGGER note_access AFTER INSERT OR DELETE ON sso_identity FOR EACH ROW
EXECUTE FUNCTION note_access('user_id', 'identity_hash');
CALL entrust('note_access()', 'account');

-- The first admin ends every set-up link for good, and an admin's invitations end with their rights.
CREATE FUNCTION follow_role() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
  DELETE FROM link WHERE CASE WHEN NEW.is_admin THEN kind = 'setup' ELSE kind = 'invitation' AND account_id = NEW.id END;
  IF TG_OP = 'UPDATE' THEN
    PERFORM note_revocation('admin', NEW.id::text, CASE WHEN NEW.is_admin THEN 'open' ELSE 'closed' END);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER follow_new_admin AFTER INSERT ON account FOR EACH ROW
WHEN (NEW.is_admin) EXECUTE FUNCTION follow_role();
CREATE TRIGGER follow_role AFTER UPDATE OF is_admin ON account FOR EACH ROW
WHEN (OLD.is_admin <> NEW.is_admin) EXECUTE FUNCTION follow_role();
CALL entrust('follow_role()', 'link');

-- A server with no admin prints a new one at each start.
DELETE FROM link WHERE kind = 'setup';
