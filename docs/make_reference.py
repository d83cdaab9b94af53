"""Prints reference.md: every name that the package registers, with its arguments and its docstring."""

import inspect
from collections.abc import Iterator

from allennlp.common import Registrable
from allennlp.common.util import import_module_and_submodules

from mc_plugins.data.phases import Phase
from mc_plugins.data.sources import Source
from mc_plugins.distillation.loss import Distillation
from mc_plugins.distillation.teacher import Teacher

# AllenNLP or the model passes these, so no config names them.
SUPPLIED = {"self", "args", "kwargs", "vocab", "serialization_dir", "input_dim", "reader", "data_path", "optimizer"}
SUPPLIED |= {
    "model_parameters",
    "num_epochs",
    "num_steps_per_epoch",
    "model",
    "dataset_reader",
    "calibration",
    "frozen",
    "question_dim",
}
STOCK_KEYS = {"mc_run": "the stock top-level keys", "mc_trainer": '`precision="auto"`, and those of the stock trainer'}
UNTYPED = {
    "train_data_path": Source,
    "data_loader.phases": Phase,
    "dataset_reader.teacher": Teacher,
    "model.distillation": Distillation,
}


def arguments(part: type) -> str:
    parameters = [each for each in inspect.signature(part.__init__).parameters.values() if each.name not in SUPPLIED]
    return (
        ", ".join(f"`{p.name}`" if p.default is p.empty else f"`{p.name}={p.default!r}`" for p in parameters) or "none"
    )


def reference() -> str:
    import_module_and_submodules("mc_plugins")
    lines = ["# Reference", "Every registered name, by base class. `make reference` writes this page from the source."]
    for base, names in sorted(Registrable._registry.items(), key=lambda item: item[0].__name__):
        ours = {name: part for name, (part, _) in sorted(names.items()) if part.__module__.startswith("mc_plugins.")}
        if ours and base.__name__ != "Subcommand":
            lines += _section(base.__name__, ours)
    lines += _section("Parts without a type", UNTYPED)
    return "\n\n".join(lines)


def _section(title: str, parts: dict[str, type]) -> Iterator[str]:
    yield f"## {title}"
    for name, part in parts.items():
        yield from (f"### `{name}`", f"Arguments: {STOCK_KEYS.get(name) or arguments(part)}.")
        for paragraph in inspect.cleandoc(part.__doc__).split("\n\n"):
            is_formula = " = " in paragraph and not paragraph.endswith(".")
            yield f"```\n{paragraph}\n```" if is_formula else paragraph


if __name__ == "__main__":
    print(reference())
