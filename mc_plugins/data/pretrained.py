"""Finds a file of a pretrained model."""

from pathlib import Path

from mc_reader.errors import InputError, first_line


def pretrained_path(source: str, name: str) -> Path:
    """`source` is a folder, or a model's name on the Hugging Face hub."""
    if Path(source).is_dir():
        if not Path(source, name).is_file():
            raise InputError(f"{source}: the folder has no {name}")
        return Path(source, name)
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source, name))
    except Exception as error:  # Its errors come from several libraries, with no common base.
        cause = first_line(error)
        raise InputError(f"'{source}' is not a folder, and {name} cannot be fetched from the hub: {cause}") from None
