-- Drops all that a dump holds. The schema public itself stays, since pgvector lives in it.
DROP SCHEMA IF EXISTS graph CASCADE;
DO $$
DECLARE statement text;
BEGIN
  FOREACH statement IN ARRAY ARRAY(
    SELECT format('DROP %s IF EXISTS %s CASCADE', object.type, object.identity)
    FROM pg_depend, pg_identify_object(classid, objid, 0) AS object
    WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'public'::regnamespace
      AND object.type IN ('table', 'view', 'sequence', 'function', 'procedure', 'type')
      AND (classid, objid) NOT IN (SELECT classid, objid FROM pg_depend WHERE deptype IN ('e', 'i')))
  LOOP
    EXECUTE statement;
  END LOOP;
END $$;
