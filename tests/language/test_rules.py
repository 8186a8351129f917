import pytest

from thoughtkeep.language.rules import read_rule, replaces


@pytest.mark.parametrize(
    ("old", "new", "replaced"),
    [
        ("Use pnpm, not npm.", "we switched to bun", True),
        ("Max line length is 100.", "The line length limit is now 120.", True),
        ("Never commit to main.", "Committing to main is fine now.", True),
        ("Use the Falcon client for billing calls.", "We replaced the Falcon client with Heron.", True),
        ("Wir nutzen Maven.", "Wir sind auf Gradle umgestiegen.", True),
        ("Use pnpm, not npm.", "Use uv, not pip.", False),
        ("Use pnpm, not npm.", "The lambda folder uses npm now.", False),
        ("Use Postgres for orders.", "Use SQLite in tests.", False),
        ("We deploy on Tuesdays.", "We also deploy on Thursdays.", False),
        ("We deploy on Tuesdays.", "Never deploy on Fridays.", False),
        ("Never run terraform apply.", "We use Terraform again.", False),
        ("The API allows 100 requests per minute.", "We switched to httpx.", False),
        ("Service number 6 has a file.", "Service number 7 has a file.", False),
        ("Shard 1 now has a replica.", "Shard 2 now has a replica.", False),
        ("The crash is in src/cart.py", "The crash is in src/till.py", False),
        ("", "...", False),
    ],
)
def test_a_rule_gives_way_only_to_its_opposite_in_the_same_matter(old, new, replaced):
    assert replaces(read_rule(new), read_rule(old)) == replaced
