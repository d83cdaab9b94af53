"""Names pages or slides in a notice."""

from itertools import groupby

_MOST_RANGES = 12


def numbered(unit: str, numbers: list[int]) -> str:
    """Such as "page 2 is" or "pages 1, 3 to 5 are"."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    ranges = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    listed = ", ".join(ranges[:_MOST_RANGES]) + (" and more" if len(ranges) > _MOST_RANGES else "")
    return f"{unit}s {listed} are" if len(numbers) > 1 else f"{unit} {listed} is"


def only_images(unit: str, numbers: list[int]) -> str:
    return f"{numbered(unit, numbers)} only {'images' if len(numbers) > 1 else 'an image'}"
