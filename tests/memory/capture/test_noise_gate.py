import pytest

from thoughtkeep.core.errors import Invalid
from thoughtkeep.memory.capture.noise_gate import refuse_noise


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Let me check the configuration file first", "self-talk"),
        ("Okay, now I’ll look at the failing module", "self-talk"),
        ("I should remember this for the next session", "self-talk"),
        ("Now let's take a look at the failing module", "self-talk"),
        ("Lass mich zuerst die Konfiguration prüfen", "self-talk"),
        ("Jetzt schaue ich mir das fehlerhafte Modul an", "self-talk"),
        ("Alle 42 Tests sind erfolgreich durchgelaufen.", "status report"),
        ("tests passed", "status report"),
        ("All 42 tests passed successfully in 3.2s.", "status report"),
        ("Build succeeded with 0 warnings", "status report"),
        ("I fixed the bug and all 412 tests pass now.", "status report"),
        ('{"status": "ok", "items": [1, 2, 3]}', "tool output"),
        ('Traceback (most recent call last):\n  File "a.py", line 1\n    x()\nNameError: x', "tool output"),
        ("total 8\ndrwxr-xr-x 2 ana ana 4096 .\n-rw-r--r-- 1 ana ana 12 a.py", "tool output"),
        ("src/a.py:12: import os\nsrc/b.py:3: import os\nsrc/c.py:9: import os", "tool output"),
    ],
)
def test_noise_is_refused_with_its_reason(text, reason):
    with pytest.raises(Invalid, match=reason):
        refuse_noise(text)


@pytest.mark.parametrize(
    "text",
    [
        "Use uv, not pip",
        "Run migrations before starting the worker.",
        "Done, the tests pass. They only pass when TZ is set to UTC.",
        "Let's not use mocks for Postgres: they once hid a dead vector search",
        "Die Tests laufen nur durch, wenn TZ auf UTC steht",
        "Tests pass only when TZ is set to UTC",
        "Let's Encrypt certificates renew through the cron container",
        "The build failed because protoc 3 cannot read optional fields",
        "To release:\n- bump the version\n- tag the commit\n- push the tag",
        'The health route answers {"ok": true} even while migrating',
        "KeyError: 'tenant' at start means that the seed script has not run",
        "数据库迁移必须在启动后台任务之前运行，否则任务会失败",
    ],
)
def test_knowledge_passes(text):
    assert refuse_noise(text) is None
