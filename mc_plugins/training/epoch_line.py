"""A line on the terminal for each epoch."""

from collections.abc import Iterator
from typing import Any

from allennlp.training.callbacks import TrainerCallback
from overrides import overrides

from mc_plugins.metrics.span_metrics import FILE_F1, FILE_QUESTIONS


@TrainerCallback.register("mc_epoch_line")
class EpochLine(TrainerCallback):
    """Prints the epoch's loss, speed and holdout scores."""

    @overrides(check_signature=False)
    def on_epoch(self, trainer: Any, metrics: dict[str, Any], epoch: int, is_primary: bool = True, **_: Any) -> None:
        if not is_primary:
            return
        line = f"Epoch {epoch + 1}/{trainer._num_epochs}: loss {metrics['training_loss']:.3f}"
        if seconds := metrics.get("training_seconds"):
            line += f", {seconds:,.0f} s at {metrics['training_questions'] / seconds:,.0f} questions/s"
        if "validation_f1" in metrics:
            line += f"; holdout {scores(metrics, 'validation')}"
        print(line, *_files(metrics), sep="\n", flush=True)


def _files(metrics: dict[str, Any]) -> Iterator[str]:
    for key, count in metrics.items():
        if (file := key.removeprefix(f"training_{FILE_QUESTIONS}")) != key:
            f1 = metrics.get(f"validation_{FILE_F1}{file}")
            yield f"    {file}: {count:,} questions" + ("" if f1 is None else f"; holdout F1 {100 * f1:.1f}")


def scores(metrics: dict[str, Any], split: str) -> str:
    return f"F1 {100 * metrics[f'{split}_f1']:.1f}, EM {100 * metrics[f'{split}_em']:.1f}"
