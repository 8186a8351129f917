"""The REST door. Each module exports its `routes`."""
