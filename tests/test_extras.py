import pytest

from mc_reader import extras
from mc_reader.errors import InputError


@pytest.mark.parametrize(
    ("packages", "advice"),
    [
        (["mc_reader"], "pip install './mc_reader[serve]'"),
        (["mc_reader", "mc_plugins"], "pip install '.[serve]'"),
    ],
)
def test_a_missing_extra_is_asked_of_the_distribution_that_is_installed(packages, advice, tmp_path, monkeypatch):
    for package in packages:
        (tmp_path / package).mkdir()
    monkeypatch.setattr(extras, "__file__", str(tmp_path / "mc_reader" / "extras.py"))
    with pytest.raises(InputError, match="this needs uvicorn") as error, extras.needing("serve"):
        raise ModuleNotFoundError(name="uvicorn")
    assert str(error.value).endswith(advice)
