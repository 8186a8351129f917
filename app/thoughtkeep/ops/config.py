"""Read and change `config.toml`, keeping whatever comments the operator wrote in it."""

import difflib
import json
import os
from dataclasses import dataclass
from typing import Any, Literal

import tomlkit
from pydantic import SecretStr, ValidationError
from pydantic_core import to_jsonable_python
from tomlkit.exceptions import ParseError

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import explain
from thoughtkeep.core.folders import config_file
from thoughtkeep.core.settings import Settings, load_settings, variable_name

HIDDEN = "(hidden)"
# The first says where the file is; the second has a file of its own, which can live on another disk.
_ENVIRONMENT_ONLY = ("data_dir", "master_key")


@dataclass(frozen=True)
class Entry:
    name: str
    value: Any
    source: Literal["environment", "file", "default"]


def list_settings() -> list[Entry]:
    """Every setting as the server would see it, with secrets hidden."""
    settings, written = load_settings(), _document()
    return [_entry(settings, name, name in written) for name in sorted(Settings.model_fields)]


def get_setting(name: str) -> Entry:
    name = _field(name)
    return _entry(load_settings(), name, name in _document())


def change_settings(changes: dict[str, str | None]) -> list[str]:
    """Write values, or remove those given as None, if the result is valid. Gives the settings' own names."""
    document = _document()
    values = {name if name in document else _field(name): value for name, value in changes.items()}
    for name, value in values.items():
        if value is None:
            document.pop(name, None)
        elif name in _ENVIRONMENT_ONLY:
            raise Invalid(f"{name} cannot be kept in the file. Set {variable_name(name)} in the environment.")
        else:
            document[name] = _parsed(value)
    checked = _validated(document.unwrap())
    for name in (name for name, value in values.items() if value is not None):
        typed = getattr(checked, name)
        if not isinstance(typed, SecretStr):
            document[name] = to_jsonable_python(typed)
    _write(tomlkit.dumps(document))
    return list(values)


def is_overridden(name: str) -> bool:
    """Whether the environment sets it, so that the file's value does not count."""
    return bool(os.environ.get(variable_name(name)))


def is_secret(settings: Settings, name: str) -> bool:
    """Whether a setting holds a key or a password."""
    value = getattr(settings, name)
    return value is not None and (isinstance(value, SecretStr) or not Settings.model_fields[name].repr)


class _FileAlone(Settings):
    """Without the environment, which would hide a wrong value until the day it is unset."""

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, init_settings: Any, *_: Any, **__: Any) -> Any:
        return (init_settings,)


def _parsed(value: str) -> Any:
    """A list or a table is given as JSON, as in the environment."""
    try:
        return json.loads(value) if value.startswith(("[", "{")) else value
    except ValueError:
        return value


def _validated(values: dict[str, Any]) -> Settings:
    try:
        return _FileAlone(**values)
    except ValidationError as error:
        raise Invalid(f"Nothing was changed. {explain(error)}") from None


def _entry(settings: Settings, name: str, in_file: bool) -> Entry:
    shown = HIDDEN if is_secret(settings, name) else to_jsonable_python(getattr(settings, name))
    if is_overridden(name):
        return Entry(name, shown, "environment")
    return Entry(name, shown, "file" if in_file else "default")


def _field(name: str) -> str:
    """The setting that a name means, written as in the file, as a flag or as its variable."""
    fields = {variable_name(field).lower(): field for field in Settings.model_fields}
    plain = name.lower().replace("-", "_")
    if plain in Settings.model_fields or plain in fields:
        return fields.get(plain, plain)
    close = difflib.get_close_matches(plain, Settings.model_fields, n=1)
    hint = f"Did you mean {close[0]}?" if close else "`thoughtkeep config list` shows them all."
    raise Invalid(f"There is no setting {name}. {hint}")


def _document() -> tomlkit.TOMLDocument:
    path = config_file()
    try:
        return tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    except (ParseError, UnicodeError) as error:
        raise Invalid(f"{path} is not valid TOML: {error}") from None


def _write(text: str) -> None:
    path = config_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)  # It may hold a provider's key.
    draft.write_text(text, "utf-8")
    draft.replace(path)
