-- When somebody showed that they hold a copy of the master key. Until then admins are asked for one.
ALTER TABLE master_key ADD confirmed_at timestamptz;

CREATE FUNCTION lacks_recovery_copy() RETURNS boolean LANGUAGE sql STABLE SECURITY DEFINER
RETURN EXISTS (SELECT FROM master_key WHERE confirmed_at IS NULL);
CALL entrust('lacks_recovery_copy()', 'master_key');
