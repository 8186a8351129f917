"""The systemd service. A script stands in for systemctl, since a test must not change the machine."""

import sys

import pytest

from thoughtkeep.core.errors import Invalid, NotFound, Unavailable
from thoughtkeep.core.settings import Settings
from thoughtkeep.ops import service


@pytest.fixture
def calls(tmp_path, monkeypatch):
    (tmp_path / "systemctl").write_text('#!/bin/sh\n[ "$1" = --user ] && shift\necho "$@" >>"$0.calls"\n')
    (tmp_path / "systemctl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setattr(service, "SYSTEM_UNITS", tmp_path)
    monkeypatch.setattr(service, "SYSTEMD_IS_RUNNING", tmp_path)
    return lambda: (tmp_path / "systemctl.calls").read_text().splitlines()


def test_it_serves_the_same_store_with_the_same_settings(calls, monkeypatch):
    monkeypatch.setenv("THOUGHTKEEP_RATE_LIMIT", "5")
    unit = service.install_service(Settings(data_dir="/srv/100% my notes"), "0.0.0.0", 9000).read_text()
    assert f'ExecStart="{sys.executable}" "-P" "-m" "thoughtkeep" "serve" "--host" "0.0.0.0"' in unit
    assert 'Environment="THOUGHTKEEP_DATA_DIR=/srv/100%% my notes"' in unit
    assert 'Environment="THOUGHTKEEP_RATE_LIMIT=5"' in unit
    assert calls() == ["daemon-reload", "enable thoughtkeep.service", "restart thoughtkeep.service"]


def test_uninstalling_stops_it_and_removes_the_unit(calls):
    unit = service.install_service(Settings(), "127.0.0.1", 8421)
    service.uninstall_service()
    assert not unit.exists()
    assert calls()[-2:] == ["disable --now thoughtkeep.service", "daemon-reload"]
    with pytest.raises(NotFound):
        service.uninstall_service()


def test_a_secret_never_goes_into_the_unit(calls, monkeypatch):
    monkeypatch.setenv("TENANT_MASTER_KEY", "k" * 40)
    with pytest.raises(Invalid, match="TENANT_MASTER_KEY_FILE"):
        service.install_service(Settings(), "127.0.0.1", 8421)


def test_a_machine_without_systemd_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "SYSTEMD_IS_RUNNING", tmp_path / "absent")
    with pytest.raises(Unavailable, match="does not run systemd"):
        service.install_service(Settings(), "127.0.0.1", 8421)
