-- A file is a thought. Its name and kind are among that thought's sealed labels.
ALTER TABLE thought DROP CONSTRAINT thought_form_check, ADD CHECK (form IN ('thought', 'note', 'file'));

CREATE TABLE file (
  user_id uuid NOT NULL DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
  id uuid NOT NULL,
  thought_id uuid,  -- Null while its bytes are arriving.
  size bigint NOT NULL DEFAULT 0,
  progress float8 NOT NULL DEFAULT 0,
  awaits_reader boolean NOT NULL DEFAULT false,  -- Its reader lacked a model or a program.
  thumbnail bytea,
  created_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (user_id, id),
  UNIQUE (user_id, thought_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON file (user_id) WHERE awaits_reader;
CALL protect('file');

-- Uploads that a crash cut off.
SELECT cron.schedule('thoughtkeep-file-tidy', '19 * * * *', $$
  DELETE FROM public.file WHERE thought_id IS NULL AND created_at < now() - interval '1 day'
$$);

CREATE TABLE file_chunk (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  file_id uuid NOT NULL,
  number integer NOT NULL,
  data bytea NOT NULL,
  PRIMARY KEY (user_id, file_id, number),
  FOREIGN KEY (user_id, file_id) REFERENCES file ON DELETE CASCADE
);
ALTER TABLE file_chunk ALTER data SET STORAGE EXTERNAL;  -- Sealed bytes do not compress.
CALL protect('file_chunk');

-- What was read from a thought's file: a page or a stretch of a recording at a time, numbered from 1.
CREATE TABLE section (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  number integer NOT NULL,
  indexed boolean NOT NULL,  -- False for a transcript that became the thought's own text.
  analyser text NOT NULL,
  terms bigint[] NOT NULL,
  counts smallint[] NOT NULL,
  content bytea NOT NULL,  -- JSON: see index/sections.py.
  PRIMARY KEY (user_id, thought_id, number),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
ALTER TABLE section ALTER terms SET STORAGE MAIN;  -- Finding a hit's page reads these of every section.
CALL protect('section');

-- Section 0 is the thought's own text. The vectors of any other are numbered from 1.
ALTER TABLE passage ADD section integer NOT NULL DEFAULT 0,
  DROP CONSTRAINT passage_pkey, ADD PRIMARY KEY (user_id, thought_id, number, section);
ALTER TABLE gist ADD section integer NOT NULL DEFAULT 0,
  DROP CONSTRAINT gist_pkey, ADD PRIMARY KEY (user_id, thought_id, number, section);
