-- Roles, and the two procedures through which every table and cross-tenant function gets its rights.

DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY '{thoughtkeep_definer,thoughtkeep_graph}'::text[] LOOP
    IF to_regrole(name) IS NULL THEN EXECUTE format('CREATE ROLE %I NOLOGIN', name); END IF;
    IF NOT pg_has_role(name, 'USAGE') THEN EXECUTE format('GRANT %I TO CURRENT_USER', name); END IF;
  END LOOP;
END $$;

GRANT USAGE ON SCHEMA public TO thoughtkeep_app, thoughtkeep_graph;
GRANT USAGE, CREATE ON SCHEMA public TO thoughtkeep_definer;  -- Owning a function there takes CREATE.

-- Null outside a tenant's transaction, so that a policy then matches no row.
CREATE FUNCTION current_tenant() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
RETURN nullif(current_setting('app.current_user_id', true), '')::uuid;

-- Null unless the caller's credential is limited to some spaces.
CREATE FUNCTION current_spaces() RETURNS uuid[] LANGUAGE sql STABLE PARALLEL SAFE
RETURN nullif(current_setting('app.current_space_ids', true), '')::uuid[];

CREATE PROCEDURE protect(name regclass, tenant_column name = 'user_id', space_column name = 'space_id')
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
  EXECUTE format('CREATE POLICY tenant ON %s TO thoughtkeep_app USING (%I = current_tenant())',
                 name, tenant_column);
  IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = name AND attname = space_column) THEN
    -- The subqueries make Postgres read the setting once for a statement, not once for each row.
    EXECUTE format('CREATE POLICY spaces ON %s AS RESTRICTIVE TO thoughtkeep_app USING '
                   '((SELECT current_spaces() IS NULL) OR %I = ANY ((SELECT current_spaces())::uuid[]))',
                   name, space_column);
  END IF;
  EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO thoughtkeep_app', name);
END $$;

-- Hands a SECURITY DEFINER function to a role that sees all tenants' rows in the named tables.
-- Forced RLS would blind any owner that had no policy of its own.
CREATE PROCEDURE entrust(name regprocedure, VARIADIC tables regclass[]) LANGUAGE plpgsql AS $$
DECLARE shared regclass;
BEGIN
  FOREACH shared IN ARRAY tables LOOP
    IF NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = shared AND polname = 'definer') THEN
      EXECUTE format('CREATE POLICY definer ON %s TO thoughtkeep_definer USING (true)', shared);
      EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO thoughtkeep_definer', shared);
    END IF;
  END LOOP;
  EXECUTE format('ALTER FUNCTION %s SET search_path = pg_catalog, public, pg_temp', name);
  EXECUTE format('ALTER FUNCTION %s OWNER TO thoughtkeep_definer', name);
  EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', name);
  EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO thoughtkeep_app', name);
END $$;

REVOKE ALL ON PROCEDURE protect, entrust FROM PUBLIC;
