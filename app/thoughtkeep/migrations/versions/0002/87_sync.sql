-- What `thoughtkeep sync` last saw of each file of a folder. It holds only keyed hashes, so nothing of a
-- purged note is left here.
CREATE TABLE synced_file (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  path_key bytea NOT NULL,    -- Of the folder's name and the path in it: the `record_key` of an import.
  part integer NOT NULL,      -- From 1. A note that is too long for one thought has several.
  folder_key bytea NOT NULL,
  place_key bytea NOT NULL,   -- Of the machine and the path where the folder lay.
  file_key bytea NOT NULL,    -- Of the file's bytes.
  thought_id uuid,            -- Null if the file gave nothing to keep, or its thought was purged.
  content_key bytea,          -- The text, title, tags and date that the file gave. What differs was changed here.
  title_key bytea,
  tag_keys bigint[] NOT NULL DEFAULT '{}',
  captured_at timestamptz,
  gone boolean NOT NULL DEFAULT false,
  PRIMARY KEY (user_id, path_key, part),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE SET NULL (thought_id)
);
CREATE INDEX ON synced_file (user_id, folder_key);
CREATE UNIQUE INDEX ON synced_file (user_id, thought_id);
CALL protect('synced_file');
