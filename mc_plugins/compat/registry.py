"""Imports the module that registers a name when a config first asks for it, instead of every module at start-up."""

import difflib
import importlib
import re
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mc_plugins.compat import PACKAGES

_REGISTRATION = re.compile(rb"""(\w+)\.register\(\s*["']([^"']+)["']""")


@cache
def _registrations(package: str) -> dict[str, list[tuple[str, str]]]:
    """For each name that the package's source registers, the base classes' names and the modules."""
    found = defaultdict(list)
    spec = find_spec(package)
    for root in map(Path, (spec and spec.submodule_search_locations) or ()):
        for file in sorted(root.rglob("*.py")):
            source = file.read_bytes()
            if b".register(" in source:
                module = ".".join(file.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")
                for base, name in _REGISTRATION.findall(source):
                    found[name.decode()].append((base.decode(), module))
    return found


def ensure_registered(base: Any, name: str) -> None:
    """Make `name` known to the `Registrable` class `base`, or say which names are."""
    from allennlp.common.checks import ConfigurationError

    known = set(base._registry.get(base, ()))
    if "." in name or name in known:
        return
    for package in ("mc_plugins", *PACKAGES):
        for other, places in _registrations(package).items():
            modules = [module for owner, module in places if owner == base.__name__]
            if modules:
                known.add(other)
            if other == name:
                for module in modules:
                    importlib.import_module(module)
        if name in base._registry.get(base, ()):
            return
    if not known:
        return  # Stock code says that the class has no implementations.
    close = difflib.get_close_matches(name, known, 1)
    hint = f"Did you mean '{close[0]}'?" if close else f"The choices are: {', '.join(sorted(known))}."
    raise ConfigurationError(
        f"'{name}' is not a registered {base.__name__}. {hint} A class of your own needs --include-package."
    )
