-- Whoever writes a label has it embedded, so nothing has to look through all of them for those with no vector.
CREATE FUNCTION embed_label() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM public.enqueue('embed_derived', ARRAY[NEW.id], 1, tenant => NEW.user_id);
  RETURN NULL;
END $$;
CREATE TRIGGER embed_label AFTER INSERT OR UPDATE ON entity FOR EACH ROW EXECUTE FUNCTION embed_label();
CREATE TRIGGER embed_label AFTER INSERT OR UPDATE ON event FOR EACH ROW EXECUTE FUNCTION embed_label();
