-- A cached plan serves every tenant, so it must not be fitted to the one that happens to come first. To the
-- planner a new tenant has one row, and then any index will do: each look-up by id would read all of a tenant's
-- rows. The subqueries hide the tenant from the planner, and have a setting read once, not once for each row.
CREATE OR REPLACE PROCEDURE protect(name regclass, tenant_column name = 'user_id', space_column name = 'space_id')
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
  EXECUTE format('CREATE POLICY tenant ON %s TO thoughtkeep_app USING (%I = (SELECT current_tenant()))',
                 name, tenant_column);
  IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = name AND attname = space_column) THEN
    EXECUTE format('CREATE POLICY spaces ON %s AS RESTRICTIVE TO thoughtkeep_app USING '
                   '((SELECT current_spaces() IS NULL) OR %I = ANY ((SELECT current_spaces())::uuid[]))',
                   name, space_column);
  END IF;
  EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO thoughtkeep_app', name);
END $$;

DO $$
DECLARE name regclass;
BEGIN
  FOR name IN SELECT polrelid FROM pg_policy WHERE polname = 'tenant' LOOP
    EXECUTE format('ALTER POLICY tenant ON %s USING (%I = (SELECT current_tenant()))',
                   name, CASE name WHEN 'account'::regclass THEN 'id' ELSE 'user_id' END);
  END LOOP;
END $$;
