-- Only memory/index/vacuum.py vacuums the vector indexes. Autovacuum still freezes and analyses these tables.
ALTER TABLE passage SET (vacuum_index_cleanup = off, autovacuum_vacuum_threshold = 2000000000);
ALTER TABLE gist SET (vacuum_index_cleanup = off, autovacuum_vacuum_threshold = 2000000000);
SELECT cron.schedule('thoughtkeep-vector-vacuum', '43 * * * *',
  $$SELECT public.enqueue('vacuum_vectors', tenant => '00000000-0000-0000-0000-000000000000')$$);

-- An earlier vacuum may have damaged an index.
REINDEX TABLE passage;
