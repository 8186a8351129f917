from tests.cli.bridge.commands import run_command
from tests.memory.facts.lives import NEW_HOME, OLD_HOME, moved


async def test_it_marks_what_is_outdated_and_prints_few_weak_matches(user, tmp_path):
    for text in ("Saw a heron by the canal", "Bought milk and bread", "Penguins cannot fly"):
        await user.capture(text)
    old, new = await moved(user)
    lines = (await run_command(user, tmp_path, "recall", "where do I live"))[0].splitlines()
    heads = dict(zip((line.strip() for line in lines[1::2]), lines[::2], strict=True))
    assert heads[NEW_HOME].endswith(new)
    assert heads[OLD_HOME].endswith(f"{old}  outdated")

    for flags, count in (((), 3), (("--limit", "5"), 5)):
        printed, said = await run_command(user, tmp_path, "recall", "my blood type", *flags)
        assert (len(printed.splitlines()), "Nothing matches well" in said) == (2 * count, True)
