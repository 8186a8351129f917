"""What reaches the log."""

import io
import json
import logging

import pytest

from thoughtkeep.core import logs
from thoughtkeep.core.settings import Settings

log = logging.getLogger("thoughtkeep.example")


@pytest.fixture
def log_file(tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logs, "LOG_BYTES", 2_000)
    logs.configure_logging(Settings(data_dir=tmp_path))
    yield tmp_path / "logs" / "server.log"
    for handler in logging.root.handlers:
        handler.close()
    logging.captureWarnings(False)
    logging.getLogger("thoughtkeep").setLevel(logging.NOTSET)


def test_a_line_is_json_with_its_request_and_fields(log_file):
    token = logs.request_id.set("abc123")
    log.info("request", extra={"fields": {"status": 201}})
    logs.request_id.reset(token)
    line = json.loads(log_file.read_text())
    assert (line["message"], line["request_id"], line["status"]) == ("request", "abc123", 201)


def test_neither_an_error_nor_a_library_can_quote_a_user(log_file):
    terminal = io.StringIO()
    logging.root.handlers[1].setStream(terminal)
    try:
        raise ExceptionGroup("zorblat", [KeyError("zorblat")]) from ValueError("zorblat")
    except ExceptionGroup:
        log.exception("It failed")
    logging.getLogger("some.library").error("Could not parse zorblat")
    for written in (log_file.read_text(), terminal.getvalue()):
        assert "zorblat" not in written
        assert all(part in written for part in ("KeyError", "ValueError", "test_logs.py", "some.library"))


def test_the_log_does_not_grow_without_end(log_file):
    for _ in range(500):
        log.info("request", extra={"fields": {}})
    sizes = [path.stat().st_size for path in log_file.parent.iterdir()]
    assert len(sizes) == logs.LOGS_KEPT + 1
    assert max(sizes) <= logs.LOG_BYTES
