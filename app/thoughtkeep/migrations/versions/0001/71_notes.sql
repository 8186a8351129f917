-- A note is a thought whose form is 'note'. These are the links that the user made from one.
CREATE TABLE note_link (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  note_id uuid NOT NULL,
  thought_id uuid NOT NULL CHECK (thought_id <> note_id),
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (user_id, note_id, thought_id),
  FOREIGN KEY (user_id, note_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE
);
CREATE INDEX ON note_link (user_id, thought_id);
CALL protect('note_link');
