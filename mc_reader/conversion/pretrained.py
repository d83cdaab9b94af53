"""Loads a Hugging Face model, and runs no code of the model's own."""

from typing import Any

from mc_reader.errors import InputError, first_line
from mc_reader.hub import fetch


def load_pretrained(source: str, auto_class: Any, kind: str, **options: Any) -> tuple[Any, Any]:
    """The tokenizer, and what `auto_class` gives. `source` is a folder or a name on the hub."""
    from transformers import AutoTokenizer

    folder = fetch(source)
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        # Kernels are code from the hub too, and ONNX has no operators for them.
        return tokenizer, auto_class.from_pretrained(
            folder, dtype="float32", trust_remote_code=False, use_kernels=False, **options
        )
    except Exception as error:  # Its errors come from several libraries, with no common base.
        raise InputError(f"{source}: cannot be loaded as a {kind} model: {first_line(error)}") from None
