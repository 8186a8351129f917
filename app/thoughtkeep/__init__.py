"""A self-hosted memory that a person and their AI tools share."""

__version__ = "0.1.0"
