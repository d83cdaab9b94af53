import pytest

from tests.test_docs import blocks


@pytest.mark.parametrize("index", [0, 1], ids=["pipeline", "haystack"])
def test_the_examples_run_and_what_they_assert_holds(index):
    code = blocks("docs/integrations.md", "python")[index]
    assert "\nassert " in code
    exec(code, {})
