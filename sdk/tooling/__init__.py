"""Generates the client libraries' types and routes from the OpenAPI document, and tests the libraries."""

from pathlib import Path

SDK = Path(__file__).parent.parent
NOTICE = "Generated from /api/schema by `sdk/run.sh generate`. Do not edit."
