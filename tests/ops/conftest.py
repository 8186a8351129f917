"""Stores of their own, for tests that replace or break a whole database."""

from contextlib import ExitStack

import pytest

from thoughtkeep.cli.local import with_database
from thoughtkeep.core.settings import Settings


@pytest.fixture(scope="module")
def new_cluster(tmp_path_factory):
    """Gives the settings of a new, empty cluster: `new_cluster(backup_dir=...)`."""
    with ExitStack() as clusters:
        yield lambda **fields: clusters.enter_context(
            with_database(Settings(data_dir=tmp_path_factory.mktemp("store"), **fields), exclusive=True)
        )
