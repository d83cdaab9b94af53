"""The files that a run writes, among whatever else its folder holds."""

import re
import shutil
from pathlib import Path

from mc_plugins.training.locks import names_in

DIGESTS = ".input_digests.json"
"""A run writes this file first."""

_CHECKPOINT = r"model_state_e\d+_b\d+(_w\d+)?\.th"
_WEIGHTS = rf"{_CHECKPOINT}|best(_w\d+)?\.th|model\.tar\.gz"
_WHOLE = (
    rf"{_WEIGHTS}|training_state_e\d+_b\d+(_w\d+)?\.th|vocabulary|out(_worker\d+)?\.log|record\.json\.gz"
    rf"|(config|meta|metrics|metrics_epoch_\d+)\.json|{re.escape(DIGESTS)}"
)
_OWN = re.compile(rf"{_WHOLE}|\.({_WHOLE})\..*partial")
_TENSORBOARD = "log/train/events.out.tfevents.*", "log/validation/events.out.tfevents.*"


class RunFolder:
    """A run that is being replaced waits in a subfolder until the new one has ended with weights of its own.

    That subfolder has another name while files move into or out of it, so a kill at any moment loses none.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._earlier, self._moving = path / ".earlier_run", path / ".earlier_run.moving"

    def is_a_runs(self) -> bool:
        """Runs of stock AllenNLP and of our earlier releases have no digests. An unpacked archive has no log."""
        names = names_in(self.path)
        ours = names & {DIGESTS, self._earlier.name, self._moving.name}
        return bool(ours) or names >= {"config.json", "meta.json", "out.log"}

    def has_weights(self) -> bool:
        return self._has(_WEIGHTS)

    def has_checkpoint(self) -> bool:
        return self._has(_CHECKPOINT)

    def is_finished(self) -> bool:
        return names_in(self.path) >= {"model.tar.gz", "metrics.json"}

    def own_files(self) -> list[Path]:
        """The digests come last: for as long as they are there, the folder is known for a run's."""
        names = sorted(filter(_OWN.fullmatch, names_in(self.path)), key=DIGESTS.__eq__)
        return [*(path for each in _TENSORBOARD for path in self.path.glob(each)), *map(self.path.joinpath, names)]

    def clear(self) -> None:
        for path in self.own_files():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()

    def set_aside(self) -> None:
        self._drop_earlier()
        self._moving.mkdir()
        _move(self.own_files(), self.path, self._moving)
        self._moving.rename(self._earlier)

    def undo_a_broken_move(self) -> None:
        if self._moving.exists():
            _move(RunFolder(self._moving).own_files(), self._moving, self.path)
            shutil.rmtree(self._moving)

    def settle(self) -> bool:
        """Keeps the new run if it has weights, else the earlier one. Says whether that was put back."""
        self.undo_a_broken_move()
        if not self._earlier.exists() or self.has_weights():
            self._drop_earlier()
            return False
        self.clear()
        self._earlier.rename(self._moving)
        self.undo_a_broken_move()
        return True

    def _drop_earlier(self) -> None:
        if self._earlier.exists():
            shutil.rmtree(self._earlier)

    def _has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, name) for name in names_in(self.path))


def _move(paths: list[Path], source: Path, target: Path) -> None:
    for path in paths:
        moved = target / path.relative_to(source)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
