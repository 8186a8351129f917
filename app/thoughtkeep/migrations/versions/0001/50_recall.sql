-- How a thought's signals differed from those of the other results, when it was last recalled.
-- Feedback on the thought spends the row, to learn which signals to trust for this user.
CREATE TABLE recall_trace (
    user_id uuid NOT NULL DEFAULT current_tenant(),
    thought_id uuid NOT NULL,
    contrast jsonb NOT NULL,
    PRIMARY KEY (user_id, thought_id),
    FOREIGN KEY (user_id, thought_id) REFERENCES thought (user_id, id) ON DELETE CASCADE
) WITH (fillfactor = 70);
CALL protect('recall_trace');

-- What a user's feedback has added to each weight of fusion.
CREATE TABLE recall_tuning (
    user_id uuid PRIMARY KEY DEFAULT current_tenant() REFERENCES account ON DELETE CASCADE,
    nudges jsonb NOT NULL DEFAULT '{}',
    lessons integer NOT NULL DEFAULT 0
);
CALL protect('recall_tuning');
