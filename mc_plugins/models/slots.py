"""The slots of `mc_bidaf` that follow its embedder, in order. The list is a JSON file, as configs need it too."""

import json

from mc_plugins.locations import CONFIGS

LAYER_SLOTS: tuple[str, ...] = tuple(json.loads((CONFIGS / "lib" / "slots.json").read_text(encoding="utf-8")))
