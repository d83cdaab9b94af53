"""Patches that let `ModelTestCase` check our models."""

from dataclasses import fields, is_dataclass
from functools import wraps
from types import ModuleType
from typing import Any

import numpy as np
import torch


def compare_metadata_by_value(testing: ModuleType) -> None:
    """`ModelTestCase` reads the data twice and compares the batches. Ours hold dataclasses with arrays in them."""
    stock = testing.ModelTestCase.assert_fields_equal

    @wraps(stock)
    def assert_fields_equal(self: Any, field1: Any, field2: Any, name: str, tolerance: float = 1e-6) -> None:
        if is_dataclass(field1) and type(field1) is type(field2):
            field1, field2 = ({key.name: getattr(each, key.name) for key in fields(each)} for each in (field1, field2))
        elif isinstance(field1, np.ndarray) and field1.dtype.kind in "biuf":
            field1, field2 = torch.tensor(field1), torch.tensor(field2)
        stock(self, field1, field2, name, tolerance)

    testing.ModelTestCase.assert_fields_equal = assert_fields_equal


def keep_running_statistics(testing: ModuleType) -> None:
    """The check of the gradients moves batch norm's statistics, and the model is then compared with its archive."""
    stock = testing.ModelTestCase.check_model_computes_gradients_correctly

    @wraps(stock)
    def check(model: torch.nn.Module, *args: Any, **options: Any) -> None:
        before = [(buffer, buffer.clone()) for buffer in model.buffers()]
        stock(model, *args, **options)
        for buffer, values in before:
            buffer.copy_(values)

    testing.ModelTestCase.check_model_computes_gradients_correctly = staticmethod(check)
