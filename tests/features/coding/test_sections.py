import pytest

from thoughtkeep.core.errors import Invalid
from thoughtkeep.features.coding.sections import MAX_SECTION, split_file

README = """# Shop
[![ci](badge.svg)](ci)
Sells tea.

## Testing
```sh
# not a heading
make test
```
### Conventions
No sleeps.

Empty
-----
"""


def test_markdown_is_split_by_heading_and_typed_by_it():
    assert [(section.text, section.type) for section in split_file("README.md", README)] == [
        ("Shop:\nSells tea.", "insight"),
        ("Testing:\n```sh\n# not a heading\nmake test\n```", "procedure"),
        ("Testing > Conventions:\nNo sleeps.", "heuristic"),
    ]
    assert split_file("README.md", "\ufeff" + README.replace("\n", "\r\n")) == split_file("README.md", README)


def test_a_long_section_is_split_and_nothing_is_lost():
    sections = split_file("a.md", "word " * MAX_SECTION)
    assert len({section.name for section in sections}) == len(sections) > 1
    assert sum(section.text.count("word") for section in sections) == MAX_SECTION


@pytest.mark.parametrize(
    ("path", "content", "text"),
    [
        ("package.json", '{"scripts": {"test": "vitest"}}', "package.json scripts:\ntest = vitest"),
        ("pyproject.toml", "[tool.ruff]\nline-length = 99", "pyproject.toml [tool.ruff]:\nline-length = 99"),
        (
            ".editorconfig",
            "root = true\n[*.{js,ts}]\nindent_size = 2",
            ".editorconfig [*.{js,ts}]:\nindent_size = 2",
        ),
        (
            ".editorconfig",
            "[*]\ncharset = utf-8\n  tab_width = 2",
            ".editorconfig [*]:\ncharset = utf-8\ntab_width = 2",
        ),
        ("A.CSPROJ", '<Project Sdk="Web"/>', "A.CSPROJ properties:\nSdk = Web"),
        (
            "App.csproj",
            '<Project><ItemGroup><PackageReference Include="xunit" Version="2.9"/></ItemGroup></Project>',
            "App.csproj PackageReference:\nxunit 2.9",
        ),
    ],
)
def test_manifests_are_split_by_section(path, content, text):
    assert [section.text for section in split_file(path, content)] == [text]


@pytest.mark.parametrize("path", ["package.json", "pyproject.toml", ".editorconfig", "App.csproj"])
def test_a_broken_manifest_is_refused(path):
    with pytest.raises(Invalid, match="cannot be parsed at line 2"):
        split_file(path, "\n{ broken")
