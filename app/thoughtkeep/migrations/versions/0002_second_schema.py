"""The changes since 0.1.0: the SQL files of the folder beside this one, in the order of their names."""

from pathlib import Path

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    connection = op.get_bind().connection.dbapi_connection
    assert connection is not None
    for path in sorted(Path(__file__).with_name(revision).glob("*.sql")):
        # Only asyncpg's own execute() takes several statements at once.
        connection.run_async(lambda driver, path=path: driver.execute(path.read_text("utf-8")))
