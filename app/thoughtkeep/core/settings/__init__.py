"""Every setting. The environment overrides `config.toml` in the data folder."""

import tomllib

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.folders import config_file
from thoughtkeep.core.settings.core import (
    HookSettings,
    LimitSettings,
    NetworkSettings,
    StorageSettings,
)
from thoughtkeep.core.settings.enrich import EnrichSettings
from thoughtkeep.core.settings.files import FileSettings
from thoughtkeep.core.settings.llm import LlmSettings
from thoughtkeep.core.settings.models import ModelSettings
from thoughtkeep.core.settings.oauth import OAuthSettings
from thoughtkeep.core.settings.ops import OpsSettings
from thoughtkeep.core.settings.recall import RecallSettings
from thoughtkeep.core.settings.sleep import SleepSettings
from thoughtkeep.core.settings.transfer import TransferSettings
from thoughtkeep.core.settings.web import WebSettings


class Settings(
    StorageSettings,
    NetworkSettings,
    LimitSettings,
    ModelSettings,
    LlmSettings,
    EnrichSettings,
    RecallSettings,
    SleepSettings,
    WebSettings,
    OAuthSettings,
    HookSettings,
    TransferSettings,
    FileSettings,
    OpsSettings,
    BaseSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="THOUGHTKEEP_", env_ignore_empty=True, validate_by_name=True, hide_input_in_errors=True
    )

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def variable_name(field: str) -> str:
    """The environment variable that sets a field."""
    known = Settings.model_fields.get(field)
    alias = known.validation_alias if known else None
    return alias if isinstance(alias, str) else f"THOUGHTKEEP_{field.upper()}"


def load_settings() -> Settings:
    """Read the configuration, or say which setting is wrong."""
    path = config_file()
    try:
        return Settings(**(tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}))
    except ValidationError as error:
        causes = map(_cause, error.errors())
        raise CannotStart(f"Correct the environment or {path}. {'; '.join(causes)}") from None
    except (SettingsError, OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise CannotStart(f"Correct the environment or {path}: {error}") from None


def _cause(error: ErrorDetails) -> str:
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        return f"There is no setting {name}. In the file, names are in lower case and have no THOUGHTKEEP_."
    variable = variable_name(name) if name in Settings.model_fields else name
    return f"{variable}: {error['msg'].removeprefix('Value error, ')}"
