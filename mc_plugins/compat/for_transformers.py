"""Patches for what transformers has changed since 4.20."""

import inspect
import io
import re
from collections.abc import Callable
from functools import partial, wraps
from types import ModuleType, SimpleNamespace
from typing import Any

import torch

from mc_plugins.compat import carried

_FORMER_BUFFER = re.compile(r"(^|\.)(position_ids|attn\.bias|attn\.masked_bias)$")
"""Constants that transformers 4 saved among the weights."""


def load_as_before(cached: ModuleType) -> None:
    """For `cached_transformers`, through which nearly every component gets its model and its tokenizer."""
    stock_get, stock_get_tokenizer = cached.get, cached.get_tokenizer

    @wraps(stock_get)
    def get(*args: Any, **kwargs: Any) -> Any:
        arguments = inspect.signature(stock_get).bind(*args, **kwargs).arguments
        name, options = arguments.pop("model_name"), arguments.pop("kwargs", {})
        return carried.model(name, options, partial(stock_get, **arguments))

    @wraps(stock_get_tokenizer)
    def get_tokenizer(model_name: str, **options: Any) -> Any:
        # transformers 4 ignored the first, and 5 refuses it. It has only fast tokenizers.
        options = {key: value for key, value in options.items() if key not in ("add_special_tokens", "use_fast")}
        return with_former_methods(carried.tokenizer(model_name, options, stock_get_tokenizer))

    models = SimpleNamespace(**{name: partial(_auto_model, name) for name in ("from_pretrained", "from_config")})
    vars(cached).update(get=get, get_tokenizer=get_tokenizer, AutoModel=models)


def _auto_model(constructor: str, *args: Any, **options: Any) -> Any:
    from transformers import AutoModel

    # A model now keeps the precision of its file, which the layers around it do not share.
    precision = {} if "torch_dtype" in options else {"dtype": torch.float32}
    model = getattr(AutoModel, constructor)(*args, **precision | options)
    for parameter in model.parameters():
        vars(parameter).pop("_is_hf_initialized", None)  # With this mark, `reinit_modules` would silently do nothing.
    return model


def with_former_methods(tokenizer: Any) -> Any:
    """They are set on the object, so that they go with it when it is pickled for a worker."""
    former: dict[str, Callable] = {
        "encode_plus": tokenizer.__call__,
        "batch_encode_plus": tokenizer.__call__,
        "build_inputs_with_special_tokens": partial(_with_special_tokens, tokenizer),
    }
    vars(tokenizer).update({name: method for name, method in former.items() if not hasattr(tokenizer, name)})
    return tokenizer


def _with_special_tokens(tokenizer: Any, *sequences: list[int]) -> list[int]:
    template = tokenizer(*["a"] * len(sequences))
    waiting = dict(enumerate(sequences))
    ids: list[int] = []
    for token, owner in zip(template["input_ids"], template.sequence_ids(), strict=True):
        ids += [token] if owner is None else waiting.pop(owner, [])
    return ids


def name_the_masking_share(collators: ModuleType) -> None:
    """The collator's third argument is now another one."""
    stock = collators.DataCollatorForLanguageModeling
    vars(collators)["DataCollatorForLanguageModeling"] = lambda tokenizer, mlm, share: stock(
        tokenizer, mlm=mlm, mlm_probability=share
    )


def skip_former_buffers(models: ModuleType) -> None:
    """So that the archive of a transformer that stock AllenNLP trained still loads."""

    def load_state_dict(self: Any, state_dict: Any, *args: Any, **options: Any) -> Any:
        if former := set(filter(_FORMER_BUFFER.search, state_dict)) - self.state_dict().keys():
            state_dict = {name: each for name, each in state_dict.items() if name not in former}
        return super(models.Model, self).load_state_dict(state_dict, *args, **options)

    models.Model.load_state_dict = load_state_dict


def decode_bart_with_a_cache_object(bart: ModuleType) -> None:
    """The decoder's keys and values were nested tuples, as the model's beam search still has them."""
    to_dict, from_dict = bart.Bart._decoder_cache_to_dict, bart.Bart._dict_to_decoder_cache

    def cache_to_dict(cache: Any) -> Any:
        return to_dict([[part for part in layer if part is not None] for layer in cache])

    def dict_to_cache(self: Any, tensors: Any) -> Any:
        from transformers import EncoderDecoderCache

        return EncoderDecoderCache(from_dict(self, tensors))

    bart.Bart._decoder_cache_to_dict, bart.Bart._dict_to_decoder_cache = staticmethod(cache_to_dict), dict_to_cache


class _WordPieces:
    """The two attributes of the former `BertTokenizer` that the dataset reader `srl` uses."""

    def __init__(self, tokenizer: Any) -> None:
        self.vocab, self.wordpiece_tokenizer = tokenizer.get_vocab(), self
        self._pieces = tokenizer.backend_tokenizer.model

    def tokenize(self, text: str) -> list[str]:
        return [piece.value for word in text.split() for piece in self._pieces.tokenize(word)]


def split_words_for_srl(srl: ModuleType) -> None:
    stock = srl.BertTokenizer
    vars(srl)["BertTokenizer"] = SimpleNamespace(from_pretrained=lambda name: _WordPieces(stock.from_pretrained(name)))


def read_safetensors(module: ModuleType) -> None:
    """`TransformerModule` knows only `pytorch_model.bin`, which newer models do not have."""
    base = module.TransformerModule
    stock, stock_read = base._get_pretrained_state_dict.__func__, module.read_state_dict

    @wraps(stock)
    def state_dict(cls: Any, model_name: str, weights_path: Any = None, *args: Any, **options: Any) -> Any:
        return stock(cls, model_name, weights_path or _weights(model_name), *args, **options)

    def read_state_dict(path: Any, **options: Any) -> Any:
        if str(path).endswith(".safetensors"):
            from safetensors.torch import load_file

            weights = {name: each for name, each in load_file(path).items() if not _FORMER_BUFFER.search(name)}
            path = io.BytesIO()
            torch.save(weights, path)
            path.seek(0)
        return stock_read(path, **options)

    base._get_pretrained_state_dict = classmethod(state_dict)
    vars(module)["read_state_dict"] = read_state_dict


def _weights(model_name: str) -> str | None:
    from transformers.utils import cached_file

    try:
        return cached_file(model_name, "pytorch_model.bin")  # First, as some conversions have lost the pooler.
    except OSError:
        return cached_file(model_name, "model.safetensors")
