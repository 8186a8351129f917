"""`thoughtkeep connect`, always under a temporary home."""

import json
import tomllib

import pytest
from click.testing import CliRunner

from thoughtkeep.cli.connect import command
from thoughtkeep.cli.disconnect import command as disconnect


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in (
        "XDG_CONFIG_HOME",
        "CLAUDE_CONFIG_DIR",
        "XDG_STATE_HOME",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
    ):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


def connect(*arguments):
    return CliRunner().invoke(command, arguments)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_installed_clients_are_found_and_keep_what_they_had(home):
    cursor = write(home / ".cursor/mcp.json", '{"mcpServers": {"other": {"url": "u"}}, "theme": "dark"}')
    codex = write(home / ".codex/config.toml", '# mine\nmodel = "o"\n\n[mcp_servers.other]\ncommand = "x"\n')
    before = cursor.read_text()
    cursor.chmod(0o640)

    assert connect().exit_code == 0

    config = json.loads(cursor.read_text())
    assert (config["theme"], config["mcpServers"]["other"]) == ("dark", {"url": "u"})
    assert config["mcpServers"]["thoughtkeep"]["args"][-3:] == ["mcp", "--folder", "${workspaceFolder}"]
    assert cursor.stat().st_mode & 0o777 == 0o640
    assert [backup.read_text() for backup in cursor.parent.glob("*.bak")] == [before]
    assert codex.read_text().startswith("# mine\n")
    assert set(tomllib.loads(codex.read_text())["mcp_servers"]) == {"other", "thoughtkeep"}
    assert not (home / ".claude.json").exists()


def test_it_names_the_server_that_will_be_used_and_login_only_if_there_is_none(home, monkeypatch):
    monkeypatch.setenv("THOUGHTKEEP_DATA_DIR", str(home / "data"))
    assert "No server is known yet. Run `thoughtkeep login URL`" in connect("cursor").output
    write(home / "data/address", "http://127.0.0.1:9000")
    assert connect("cursor").output.endswith(
        "Restart the client. It will use the server at http://127.0.0.1:9000.\n"
    )
    write(home / ".config/thoughtkeep/login.json", '{"url": "https://memory.example.org", "api_key": "tk_a"}')
    assert connect("cursor").output.endswith("the server at https://memory.example.org.\n")


def test_the_hook_and_the_rules_are_added_once(home):
    rules = write(home / ".claude/CLAUDE.md", "Be brief.\n")
    settings = write(home / ".claude/settings.json", '{"hooks": {"SessionStart": [{"hooks": []}]}}')
    assert "--hook" in connect("claude-code").output
    assert rules.read_text() == "Be brief.\n"

    connect("claude-code", "--hook", "--rules")
    again = connect("claude-code", "--hook", "--rules")

    assert again.output.count("set up already") == 3
    theirs, ours = json.loads(settings.read_text())["hooks"]["SessionStart"]
    assert theirs == {"hooks": []}
    assert ours["hooks"][0]["command"].endswith("thoughtkeep hook claude-code")
    assert rules.read_text().startswith("Be brief.\n\n")
    assert rules.read_text().count("eidet_recall") == 1


def test_disconnect_leaves_what_was_there_before(home):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "theme": "dark"}
    settings = [write(home / each / "settings.json", json.dumps(theirs)) for each in (".claude", ".gemini")]
    codex = write(home / ".codex/config.toml", '# mine\nmodel = "o"\n')
    rules = write(home / ".codex/AGENTS.md", "Be brief.\n")
    assert (
        "no tool output" in connect("claude-code", "codex", "gemini", "opencode", "--hook", "--rules").output
    )
    assert '"hook", "opencode"' in (home / ".config/opencode/plugins/thoughtkeep.js").read_text()

    assert CliRunner().invoke(disconnect).exit_code == 0

    assert [json.loads(each.read_text()) for each in settings] == [theirs, theirs]
    assert (codex.read_text().strip(), rules.read_text()) == ('# mine\nmodel = "o"', "Be brief.\n")
    left = [each for each in home.rglob("*") if each.is_file() and each.suffix != ".bak"]
    assert not [each for each in left if "thoughtkeep" in each.read_text()]


def test_disconnect_copes_with_files_that_were_edited_since(home):
    commented = write(home / ".gemini/settings.json", "{ // mine\n}")
    rules = write(home / ".claude/CLAUDE.md", "Be brief.\n")
    connect("claude-code", "--rules")
    formatted = rules.read_text().replace("-->\n## Memory\n", "-->\n\n## Memory\n\n").replace("\n- ", "\n* ")
    rules.write_text(f"{formatted}* No emoji.\n")
    assert CliRunner().invoke(disconnect).exit_code == 0
    assert (rules.read_text(), commented.read_text()) == ("Be brief.\n* No emoji.\n", "{ // mine\n}")


def test_saying_no_to_hooks_takes_them_out_and_the_users_letters_stay(home):
    own = '{\n  "status": "Grüße \\ud83d"\n}\n'
    settings = write(home / ".claude/settings.json", own)
    connect("claude-code", "--hook")
    connect("claude-code")
    assert "thoughtkeep" in settings.read_text()
    connect("claude-code", "--no-hook")
    assert settings.read_text() == own


def test_the_hook_that_only_printed_the_context_is_replaced(home):
    old = {"hooks": [{"type": "command", "command": "/opt/bin/thoughtkeep repo context"}]}
    settings = write(home / ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [old]}}))
    connect("claude-code", "--hook")
    (group,) = json.loads(settings.read_text())["hooks"]["SessionStart"]
    assert group["hooks"][0]["command"].endswith("hook claude-code")


@pytest.mark.parametrize("client", ["claude-code", "claude-desktop", "cursor", "vscode", "codex"])
def test_print_shows_a_valid_entry_and_writes_nothing(home, client):
    printed = connect(client, "--print").stdout
    [servers] = (tomllib.loads(printed) if client == "codex" else json.loads(printed)).values()
    assert "mcp" in servers["thoughtkeep"]["args"]
    assert list(home.iterdir()) == []


def test_a_file_that_cannot_be_rewritten_is_left_alone_and_the_others_are_done(home):
    commented = write(home / ".cursor/mcp.json", "{ // mine\n}")
    result = connect("cursor", "codex")
    assert (result.exit_code, commented.read_text()) == (1, "{ // mine\n}")
    assert "--print" in result.output
    assert (home / ".codex/config.toml").exists()


def test_the_personal_tools_come_only_when_chosen(home):
    def arguments():
        return json.loads((home / ".claude.json").read_text())["mcpServers"]["thoughtkeep"]["args"]

    connect("claude-code", "--personal")
    assert arguments()[-2:] == ["mcp", "--with-personal"]
    connect("claude-code")
    assert arguments()[-1] == "mcp"


def test_codex_waits_for_a_slow_tool_and_vs_code_needs_no_variable(home):
    assert "tool_timeout_sec = 600" in connect("codex", "--print").output
    own = write(home / ".codex/config.toml", "[mcp_servers.thoughtkeep]\ntool_timeout_sec = 30\n")
    connect("codex")
    assert tomllib.loads(own.read_text())["mcp_servers"]["thoughtkeep"]["tool_timeout_sec"] == 30
    assert "${" not in connect("vscode", "--print").output
