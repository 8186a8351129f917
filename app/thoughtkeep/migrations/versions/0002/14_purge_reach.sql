-- Whether one of these thoughts hides an older one that the caller's key does not reach.
-- The limit to some spaces is lifted for this one question. The limit to the tenant stays.
CREATE FUNCTION supersedes_out_of_reach(ids uuid[]) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  reach uuid[] := current_spaces();
  answer boolean;
BEGIN
  IF reach IS NULL THEN
    RETURN false;
  END IF;
  PERFORM set_config('app.current_space_ids', '', true);
  answer := EXISTS (SELECT FROM thought WHERE superseded_by = ANY (ids) AND space_id <> ALL (reach));
  PERFORM set_config('app.current_space_ids', reach::text, true);
  RETURN answer;
END $$;
