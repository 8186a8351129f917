WITH mentions AS (SELECT * FROM mention WHERE thought_id = ANY(:ids)),
     events AS (SELECT * FROM event WHERE thought_id = ANY(:ids)),
     relations AS (SELECT * FROM entity_relation WHERE thought_id = ANY(:ids)),
     links AS (SELECT * FROM thought_link WHERE thought_id = ANY(:ids))
SELECT graph.project(:ids, jsonb_strip_nulls(jsonb_build_object(
    'Thought', (SELECT jsonb_agg(jsonb_build_object('id', id)) FROM (
        SELECT id FROM thought WHERE id = ANY(:ids) UNION SELECT neighbour_id FROM links) kept),
    'Entity', (SELECT jsonb_agg(jsonb_build_object('id', entity_id)) FROM (
        SELECT entity_id FROM mentions
        UNION SELECT source_id FROM relations UNION SELECT target_id FROM relations) named),
    'Event', (SELECT jsonb_agg(jsonb_build_object(
        'id', id, 'since', extract(epoch FROM starts_at)::bigint, 'until', extract(epoch FROM ends_at)::bigint
        )) FROM events),
    'MENTIONS', (SELECT jsonb_agg(jsonb_build_array(thought_id, entity_id)) FROM mentions),
    'OCCURS_IN', (SELECT jsonb_agg(jsonb_build_array(id, thought_id)) FROM events),
    'INVOLVES', (SELECT jsonb_agg(jsonb_build_array(e.id, m.entity_id))
        FROM events e JOIN mentions m ON m.thought_id = e.thought_id AND m.alias_key = ANY(e.alias_keys)),
    'ENTITY_RELATES', (SELECT jsonb_agg(
        jsonb_build_array(source_id, target_id, jsonb_build_object('id', thought_id))) FROM relations),
    'RELATES_TO', (SELECT jsonb_agg(jsonb_build_array(thought_id, neighbour_id)) FROM links)
)))
