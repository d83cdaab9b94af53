"""Runs the unmodified AllenNLP 2.10.1 on current torch and transformers, through an import hook.

`mc_plugins.pth` installs the hook whenever Python starts, so this file imports next to nothing.
"""

import sys

PACKAGES = ("allennlp", "allennlp_models")


class _Finder:
    """Hands AllenNLP's modules, and no others, to `loader.CompatLoader`."""

    @staticmethod
    def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> object:
        if name.partition(".")[0] not in PACKAGES:
            return None
        from mc_plugins.compat.loader import find_spec

        return find_spec(name, path)


def install() -> None:
    finders: list = sys.meta_path
    if _Finder not in finders:
        finders.insert(0, _Finder)
