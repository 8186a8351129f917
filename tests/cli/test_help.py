import click
from click.testing import CliRunner

from thoughtkeep.cli.commands import main


def test_every_list_of_commands_gives_each_ones_first_sentence_whole():
    context = click.Context(main)
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    groups = {(name,): each.commands for name, each in commands.items() if isinstance(each, click.Group)}
    assert ("repo",) in groups
    for path, listed in (groups | {(): commands}).items():
        shown = "".join(CliRunner().invoke(main, [*path, "--help"]).output.split())
        for name, command in listed.items():
            sentence = " ".join(command.help.split()).partition(". ")[0]
            assert (name + sentence.replace(" ", "") in shown) != command.hidden
