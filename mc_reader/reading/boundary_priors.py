"""Where one network finds that the answer starts and ends, as priors for a transformer, whose tokens are others."""

import numpy as np

from mc_reader.reading.decoding import boundary_masses
from mc_reader.reading.ranking import Ranking

_MOST, _LEAST = 1.0, -5.0
"""The favourite gets the most. The transformer can overrule the least."""
_WEIGHT = 0.75
"""From a log probability to the scale of a transformer's scores."""


def boundary_priors(ranking: Ranking) -> list[dict[int, dict[int, float]]]:
    """For starts and for ends: by passage, and by the place in it from which each holds. It needs `ranking.scored`."""
    temperature, scored = ranking.calibration.temperature, ranking.scored or []
    masses = [boundary_masses(each.start / temperature, each.end / temperature, each.parts) for each in scored]
    sides = []
    for side in zip(*masses, strict=True):
        best = max(each.max() for each in side)
        by_source = {each.source: {0: _LEAST} for each in scored}
        for each, mass in zip(scored, side, strict=True):
            tokens, by_place, priors = each.window.tokens, by_source[each.source], _MOST + _WEIGHT * (mass - best)
            likely = np.flatnonzero(priors > _LEAST)
            columns = (column[likely].tolist() for column in (tokens.starts, tokens.ends, priors))
            for start, end, prior in zip(*columns, strict=True):
                by_place[start] = max(prior, by_place.get(start, _LEAST))  # Windows overlap.
                by_place.setdefault(end, _LEAST)
        sides.append(by_source)
    return sides
