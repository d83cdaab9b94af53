"""The docs' code runs as it is printed."""

import json
import os
import re
import subprocess

import pytest

from docs import make_results
from tests.runs import BIN, DEV, ROOT, python


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def shell(script, folder):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tutorial_goes_from_an_empty_file_to_a_report(tmp_path):
    for name, code in zip(("my_encoder.py", "check.py"), blocks("docs/research.md", "python"), strict=True):
        (tmp_path / name).write_text(code)
    shell("".join(blocks("docs/research.md", "sh")), tmp_path)
    baseline, own = json.loads((tmp_path / "report/figures.json").read_text())
    assert (baseline["name"], own["name"]) == ("cnn_bidaf", "wide_window")
    assert own["dev"]["f1"] > 50
    interval = own["difference"]["f1"]
    assert interval["low"] <= own["dev"]["f1"] - baseline["dev"]["f1"] <= interval["high"]


def test_the_walk_from_label_studio_gives_a_reader_that_follows_its_labels(tmp_path):
    """These labels mark only a person's surname, which the shipped reader would not do."""
    tasks = []
    for number, example in enumerate(DEV[:60]):
        (answer,) = example.answers
        text = answer.text.split()[-1]
        value = {"start": answer.end - len(text), "end": answer.end, "text": text, "labels": ["Answer"]}
        data = {"text": example.passage, "question": example.question}
        tasks.append({"id": number, "data": data, "annotations": [{"result": [{"type": "labels", "value": value}]}]})
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents/town.txt").write_text("Orwick is a small town. Orwick was founded by Belnar Tamros.")
    script = "".join(blocks("docs/fine-tuning.md", "sh"))
    printed = shell(script.replace("train finetune", """train finetune -o '{"folds": 0}'"""), tmp_path)
    assert printed.splitlines()[-2].startswith("Tamros (score")


@pytest.mark.parametrize("page", ["README.md", "docs/answering.md"])
def test_python_examples_run(page):
    (code,) = blocks(page, "python")
    exec(code, names := {})
    assert names["reader"].answer("Who built it?", "It was built by Ada Fenn.")["answer"] == "Ada Fenn"


def test_the_reference_is_current():
    assert python((ROOT / "docs/make_reference.py").read_text()) == (ROOT / "docs/reference.md").read_text()


def test_the_results_page_is_that_of_the_records():
    text = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    emptied = re.sub(r"(?s)(-->\n)\n\|.*?(<!-- end)", r"\1\2", text)
    assert emptied != text == make_results.page(emptied, make_results.runs(make_results.RESULTS))


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("mc_reader/**/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page}: {target}"
