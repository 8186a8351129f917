"""The queue, which is a Postgres table, and the worker that drains it."""
