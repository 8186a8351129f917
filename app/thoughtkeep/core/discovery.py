"""Collect what the modules of a package export under one name, such as `routes` or `TOOLS`."""

import pkgutil
from importlib import import_module
from typing import Any


def exported(package: str, name: str) -> list[Any]:
    """The items of every module's list of that name, in the order of the modules' names."""
    modules = pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    return [item for module in modules for item in getattr(import_module(module.name), name, ())]
