"""Postgres: connections, the tenant transaction, migrations, the graph, and the private cluster."""
