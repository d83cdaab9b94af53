"""Fetches a pretrained model's files from the Hugging Face hub."""

from pathlib import Path

from mc_reader.errors import InputError, first_line

PINS = {
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
    "distilbert/distilbert-base-cased-distilled-squad": "564e9b582944a57a3e586bbb98fd6f0a4118db7f",
    "google-bert/bert-base-cased": "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
"""The commit of each model that we name, so that a later upload changes nobody's results."""

_SETTINGS_AND_TOKENIZER = ["*.json", "*.txt", "*.model"]


def fetch(source: str, name: str | None = None) -> Path:
    """A model's file `name` or, without one, a folder with its settings, tokenizer and weights.

    `source` is a folder, a name on the hub, or `NAME@REVISION`. A folder from the hub is named after its commit.
    """
    if Path(source).is_dir():
        if name and not Path(source, name).is_file():
            raise InputError(f"{source}: the folder has no {name}")
        return Path(source, name or "")
    from huggingface_hub import hf_hub_download

    model, _, asked = source.partition("@")
    revision = asked or PINS.get(model)
    try:
        return Path(hf_hub_download(model, name, revision=revision)) if name else _whole_model(model, revision)
    except Exception as error:  # Its errors come from several libraries, with no common base.
        cause = f"{name or 'it'} cannot be fetched from the hub: {first_line(error)}"
        raise InputError(f"'{source}' is not a folder, and {cause}") from None


def identity(source: str) -> str:
    """Changes when the model does, as far as that can be told without the network."""
    if Path(source).is_dir():
        files = [path for path in sorted(Path(source).iterdir()) if path.is_file()]
        return str([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
    return f"{source}@{PINS[source]}" if source in PINS else source


def _whole_model(model: str, revision: str | None) -> Path:
    """Many models hold their weights in several formats, and one is enough."""
    from huggingface_hub import snapshot_download

    for weights in ("model*.safetensors", "pytorch_model*.bin"):
        wanted = [*_SETTINGS_AND_TOKENIZER, weights]
        folder = Path(snapshot_download(model, revision=revision, allow_patterns=wanted, ignore_patterns="*/*"))
        if any(folder.glob(weights)):
            break
    return folder
