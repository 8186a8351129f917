"""Every table says how it is exported, or why it is not."""

from collections import Counter

from thoughtkeep.core.exports import declarations, parts
from thoughtkeep.memory.thoughts.exported import SavedChain, SavedThought
from thoughtkeep.memory.thoughts.schemas import Thought

TABLES = """
    SELECT relname FROM pg_class c
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
    AND relname <> 'alembic_version'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
"""


async def test_each_table_is_in_one_part_of_the_export_or_left_out_for_a_reason(admin_db):
    left_out = [each for module in declarations() for each in getattr(module, "LEFT_OUT", {}).items()]
    declared = Counter(
        [*(table for part in parts() for table in part.tables), *(name for name, _ in left_out)]
    )
    tables = Counter(row["relname"] for row in await admin_db.fetch(TABLES))
    assert not tables - declared, "add a line to PARTS or LEFT_OUT in the owner's exported.py"
    assert not declared - tables
    assert all(reason for _, reason in left_out)


def test_each_field_of_a_thought_is_exported_unless_it_is_worked_out_again():
    derived = {"raw_text", "version", "space_id", "enrichment", "outdated_by", "finished_by"}
    saved = {*SavedThought.model_fields, *SavedChain.model_fields}
    assert Thought.model_fields.keys() - saved - derived == set()
