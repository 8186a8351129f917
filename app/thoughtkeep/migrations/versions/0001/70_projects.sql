-- What makes an entity a project. Its name is the entity's label.
CREATE TABLE project (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  space_id uuid NOT NULL,
  author text NOT NULL DEFAULT 'user' CHECK (author IN ('user', 'agent')),
  status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'someday', 'completed')),
  target_date date,
  moved_at timestamptz NOT NULL DEFAULT now(),
  former_type bytea,  -- Its entity's sealed type and that type's key, if it was something else before.
  former_type_key bigint,
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, id) REFERENCES entity ON DELETE CASCADE
);
CALL protect('project');

-- Where a task was put. One with no row here belongs to the project that it mentions, if any.
CREATE TABLE project_task (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  thought_id uuid NOT NULL,
  space_id uuid NOT NULL,
  project_id uuid,  -- Null: it was taken out, and stays in the inbox whatever it mentions.
  rank integer,     -- Only an order: a trashed task leaves a gap.
  due date,         -- From a plan. A date in the task's own text wins.
  PRIMARY KEY (user_id, thought_id),
  FOREIGN KEY (user_id, thought_id) REFERENCES thought ON DELETE CASCADE,
  FOREIGN KEY (user_id, project_id) REFERENCES project ON DELETE CASCADE
);
CREATE INDEX ON project_task (user_id, project_id);
CALL protect('project_task');

CREATE TABLE milestone (
  user_id uuid NOT NULL DEFAULT current_tenant(),
  id uuid NOT NULL,
  space_id uuid NOT NULL,
  project_id uuid NOT NULL,
  label bytea NOT NULL,  -- Sealed as milestone.label, to the row's id.
  target_date date,
  linked_thought_id uuid,
  rank integer NOT NULL,
  completed boolean NOT NULL DEFAULT false,
  PRIMARY KEY (user_id, id),
  FOREIGN KEY (user_id, project_id) REFERENCES project ON DELETE CASCADE,
  FOREIGN KEY (user_id, linked_thought_id) REFERENCES thought ON DELETE SET NULL (linked_thought_id)
);
CREATE INDEX ON milestone (user_id, project_id);
CREATE INDEX ON milestone (user_id, linked_thought_id) WHERE linked_thought_id IS NOT NULL;
CALL protect('milestone');
