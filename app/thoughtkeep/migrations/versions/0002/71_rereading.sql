-- The edition of the local rules by which it was read. See enrich/reread.py.
ALTER TABLE interpretation ADD rules smallint NOT NULL DEFAULT 0;
