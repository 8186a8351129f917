"""`thoughtkeep config`."""

import pytest
from click.testing import CliRunner

from thoughtkeep.cli.commands import main
from thoughtkeep.core.folders import config_file
from thoughtkeep.core.settings import load_settings


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("THOUGHTKEEP_DATA_DIR", str(tmp_path))


def config(*arguments):
    return CliRunner().invoke(main, ["config", *arguments])


def test_what_is_set_reaches_the_server_and_comments_stay():
    config_file().write_text("# Mine.\nmax_tags = 7\n")
    done = config("set", "THOUGHTKEEP_RATE_LIMIT", "0", "allowed-hosts", "a.example,b.example")
    assert done.exit_code == 0
    settings = load_settings()
    assert (settings.rate_limit, settings.max_tags) == (0, 7)
    assert settings.allowed_hosts == ["a.example", "b.example"]
    assert config_file().read_text().startswith("# Mine.\nmax_tags = 7\nrate_limit = 0\n")
    config("unset", "max_tags")
    assert config("get", "max_tags").output == "50\n"


def test_the_environment_wins_and_is_named(monkeypatch):
    monkeypatch.setenv("THOUGHTKEEP_MAX_TAGS", "9")
    assert "overrides the file" in config("set", "max_tags", "7").output
    assert "max_tags = 9  (environment)" in config("list").output
    assert config("set", "max_tags", "many").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["backups_kept", "-1"], "greater than"),
        (["backup_kept", "3"], "Did you mean backups_kept?"),
        (["llm_url", "http://127.0.0.1:11434/v1"], "llm_model"),
        (["trusted_proxies", "caddy"], "IP addresses"),
        (["public_url", "ftp://memory.example.org"], "https"),
        (["database_url", "postgresql://app:zor/blat@db/thoughtkeep"], "percent-encoding"),
        (["master_key", "x" * 40], "TENANT_MASTER_KEY"),
    ],
)
def test_a_wrong_change_names_its_cause_and_writes_nothing(arguments, hint):
    done = config("set", *arguments)
    assert done.exit_code == 1
    assert hint in done.output
    assert not config_file().exists()


def test_hosts_and_proxies_are_taken_as_operators_write_them():
    config(
        "set", "allowed_hosts", "https://Memory.example.org/, nas.lan:8421", "trusted_proxies", "10.1.2.3/8"
    )
    assert load_settings().allowed_hosts == ["memory.example.org", "nas.lan"]
    assert load_settings().trusted_proxies == ["10.0.0.0/8"]


def test_a_file_that_stops_the_server_can_be_mended():
    config_file().write_text('backups_kept = "many"\nno_such_setting = 1\n')
    assert config("unset", "backups_kept", "no_such_setting").exit_code == 0
    assert load_settings().backups_kept == 10


def test_secrets_are_kept_privately_and_never_shown():
    config("set", "llm_api_key", "zorblat", "database_url", "postgresql://app:zorblat@db/thoughtkeep")
    assert load_settings().llm_api_key.get_secret_value() == "zorblat"
    assert config_file().stat().st_mode & 0o777 == 0o600
    for arguments in (["list"], ["list", "--json"], ["get", "llm_api_key"], ["get", "DATABASE_URL"]):
        assert "zorblat" not in config(*arguments).output
        assert "(hidden)" in config(*arguments).output
