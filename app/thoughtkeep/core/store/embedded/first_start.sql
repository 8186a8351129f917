-- All that Thoughtkeep needs a superuser for. Run it with psql; running it again changes nothing.
-- The two passwords come from the environment, so that they show in no process list.
\set ON_ERROR_STOP on
\getenv app_password THOUGHTKEEP_APP_PASSWORD
\getenv admin_password THOUGHTKEEP_ADMIN_PASSWORD
SET client_min_messages = warning;
SET password_encryption = 'scram-sha-256';

SELECT format('CREATE ROLE %I', name)
FROM unnest(ARRAY['thoughtkeep_app', 'thoughtkeep_admin']) AS name
WHERE to_regrole(name) IS NULL \gexec

-- Requests and jobs: owns nothing, and sees one tenant at a time.
ALTER ROLE thoughtkeep_app LOGIN PASSWORD :'app_password';
-- Migrations and backups: forced row security would hide every row even from the tables' owner.
ALTER ROLE thoughtkeep_admin LOGIN BYPASSRLS CREATEROLE PASSWORD :'admin_password';
GRANT pg_read_all_data TO thoughtkeep_admin;

SELECT 'CREATE DATABASE thoughtkeep OWNER thoughtkeep_admin'
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'thoughtkeep') \gexec

\connect thoughtkeep
SET client_min_messages = warning;
ALTER SCHEMA public OWNER TO thoughtkeep_admin;

-- AGE comes last and is loaded in this database only: loaded without its extension, it breaks
-- every DROP, including those in other extensions' scripts.
CREATE EXTENSION IF NOT EXISTS vector;
CREATE EXTENSION IF NOT EXISTS pg_cron;
CREATE EXTENSION IF NOT EXISTS age;
ALTER DATABASE thoughtkeep SET session_preload_libraries = 'age';
GRANT USAGE ON SCHEMA ag_catalog, cron TO thoughtkeep_admin WITH GRANT OPTION;
