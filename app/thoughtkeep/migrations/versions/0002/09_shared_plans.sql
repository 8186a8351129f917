-- A generic plan serves every tenant, so it must not be fitted to the one that happens to come first. To the
-- planner a new tenant has one row, and then any index will do: each look-up by id would read all of a large
-- tenant's rows. Both arms below give the same tenant, but the subquery hides it from the planner.
CREATE OR REPLACE PROCEDURE protect(name regclass, tenant_column name = 'user_id', space_column name = 'space_id')
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
  CALL keep_to_tenant(name, tenant_column);
  IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = name AND attname = space_column) THEN
    -- The subqueries make Postgres read the setting once for a statement, not once for each row.
    EXECUTE format('CREATE POLICY spaces ON %s AS RESTRICTIVE TO thoughtkeep_app USING '
                   '((SELECT current_spaces() IS NULL) OR %I = ANY ((SELECT current_spaces())::uuid[]))',
                   name, space_column);
  END IF;
  EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO thoughtkeep_app', name);
END $$;

CREATE PROCEDURE keep_to_tenant(name regclass, tenant_column name) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($policy$
    CREATE POLICY tenant ON %s TO thoughtkeep_app USING (%I = CASE current_setting('plan_cache_mode')
      WHEN 'force_generic_plan' THEN (SELECT current_tenant()) ELSE current_tenant() END)
  $policy$, name, tenant_column);
END $$;
REVOKE ALL ON PROCEDURE keep_to_tenant FROM PUBLIC;

DO $$
DECLARE name regclass;
BEGIN
  FOR name IN SELECT polrelid FROM pg_policy WHERE polname = 'tenant' LOOP
    EXECUTE format('DROP POLICY tenant ON %s', name);
    CALL keep_to_tenant(name, CASE name WHEN 'account'::regclass THEN 'id' ELSE 'user_id' END);
  END LOOP;
END $$;
