"""A typed client for Thoughtkeep's REST API. It needs only the standard library."""

from thoughtkeep_client import types
from thoughtkeep_client.routes import Client
from thoughtkeep_client.transport import ThoughtkeepError

__all__ = ["Client", "ThoughtkeepError", "types"]
