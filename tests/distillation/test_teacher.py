"""Lessons, and their cache."""

import json

import numpy as np
import pytest
import torch
import transformers
from allennlp.common.checks import ConfigurationError

from benchmarks.inputs import write_squad
from mc_plugins import InputError
from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.distillation import teacher as teacher_module
from mc_plugins.distillation.labeller import Labeller, in_int8, in_torch
from mc_plugins.distillation.lesson import STATE_STEP
from mc_plugins.distillation.teacher import Teacher
from mc_plugins.locations import SAMPLE
from mc_reader.conversion.hub_model import HubModel, inputs_of
from mc_reader.datasets.example import Example, Span
from mc_reader.locations import SHIPPED_READER
from tests import runs
from tests.runs import DEV
from tests.teachers import write_teacher

PASSAGE = "The mill stood by the river. Nothing else is known of those long years.  Zoë Fenn 🙂 built the mill in 1821."
AWKWARD = Example("a", PASSAGE, "Who built the mill by the river?", (Span("Zoë Fenn", PASSAGE.index("Zoë")),))


def rows(model, cache, data=SAMPLE / "dev.json", count=24, **options):
    teacher = Teacher(str(model), cache=str(cache), **options)
    reader = SquadReader(word_pieces=str(SHIPPED_READER), teacher=teacher, max_instances=count)
    return [instance["metadata"].metadata for instance in reader.read(data)]


@pytest.mark.parametrize("family", ["Roberta", "Bert"])
def test_a_lesson_is_the_models_own_output_at_the_passages_places(family, tmp_path):
    folder = write_teacher(tmp_path / "teacher", family)
    data = write_squad(tmp_path / "data.json", [AWKWARD, *DEV[:20]])
    row = rows(folder, tmp_path, data, excerpt_size=22)[0]
    text = "The mill stood by the river. Zoë Fenn 🙂 built the mill in 1821."
    coded = transformers.AutoTokenizer.from_pretrained(folder)(AWKWARD.question, text, return_tensors="pt")
    with torch.no_grad():
        model = transformers.AutoModelForQuestionAnswering.from_pretrained(folder)
        output = model(**coded, output_hidden_states=True)

    words = row.window.tokens.words()
    scores, (states, read) = row.lesson.load().scores_for(row.window), row.lesson.load().states_for(row.window.tokens)
    for word in ("stood", "Zoë", "built", "1821"):
        first, last = (coded.char_to_token(text.index(word) + place, sequence_index=1) for place in (0, len(word) - 1))
        assert scores[words.index(word), 0] == pytest.approx(output.start_logits[0, first].item(), abs=0.1)
        if word.isascii():
            assert scores[words.index(word), 1] == pytest.approx(output.end_logits[0, last].item(), abs=0.1)
    left_out = slice(words.index("Nothing"), words.index("Zoë"))
    assert np.isneginf(scores[left_out]).all() and not read[left_out].any() and read.sum() == len(words) - 9
    assert len(row.lesson.load().question_states) == 8

    # The projection is linear and, at the full width, loses nothing: so near states stay near.
    places = [coded.char_to_token(int(start), sequence_index=1) for start in row.window.tokens.starts[:7]]
    own, kept = output.hidden_states[2][0, places], torch.tensor(states[:7]).float()
    assert np.corrcoef(torch.pdist(own), torch.pdist(kept))[0, 1] > 0.7


def test_states_have_a_mean_variance_of_one(tmp_path):
    states = np.concatenate([row.lesson.load().states for row in rows(runs.tiny_teacher(), tmp_path, state_dim=8)])
    variances = (STATE_STEP * states).var(0)
    assert variances.mean() == pytest.approx(1, abs=0.05) and variances[0] > variances[-1]


def test_a_stopped_run_goes_on_and_a_finished_one_needs_no_model(tmp_path, monkeypatch):
    monkeypatch.setattr(teacher_module, "_QUESTIONS_BETWEEN_SAVES", 8)
    unbroken = rows(runs.tiny_teacher(), tmp_path / "unbroken")
    label, counts = Labeller.label, []

    def label_until_stopped(self, pairs, projection):
        counts.append(len(pairs))
        if len(counts) == 2:
            raise KeyboardInterrupt
        return label(self, pairs, projection)

    monkeypatch.setattr(Labeller, "label", label_until_stopped)
    with pytest.raises(KeyboardInterrupt):
        rows(runs.tiny_teacher(), tmp_path)
    rows(runs.tiny_teacher(), tmp_path)
    assert counts == [8] * 4
    monkeypatch.setattr(teacher_module, "Labeller", None)
    for one, other in zip(unbroken, rows(runs.tiny_teacher(), tmp_path), strict=True):
        assert all(map(np.array_equal, one.lesson.load(), other.lesson.load()))


def test_another_model_in_the_same_folder_or_another_layer_is_asked_anew(tmp_path):
    lessons = [
        rows(write_teacher(tmp_path / "teacher", family), tmp_path, count=3)[0].lesson.load()
        for family in ("Roberta", "Bert")
    ]
    lower = rows(tmp_path / "teacher", tmp_path, count=3, layer=1)[0].lesson.load()
    assert not np.array_equal(lessons[0].scores, lessons[1].scores)
    assert np.array_equal(lower.scores, lessons[1].scores) and not np.array_equal(lower.states, lessons[1].states)


def test_an_earlier_run_on_other_questions_leaves_no_trace(tmp_path):
    rows(runs.tiny_teacher(), tmp_path, count=2)
    after, fresh = (rows(runs.tiny_teacher(), cache)[-1].lesson.load() for cache in (tmp_path, tmp_path / "fresh"))
    assert np.array_equal(after.states, fresh.states)


def test_a_further_file_costs_only_its_own_lessons(tmp_path, monkeypatch):
    first, more = (
        str(write_squad(tmp_path / f"{name}.json", part)) for name, part in (("a", DEV[:6]), ("b", DEV[4:9]))
    )
    rows(runs.tiny_teacher(), tmp_path, first)
    label, counts = Labeller.label, []
    monkeypatch.setattr(
        Labeller, "label", lambda self, pairs, *rest: counts.append(len(pairs)) or label(self, pairs, *rest)
    )
    assert all(row.lesson for row in rows(runs.tiny_teacher(), tmp_path, [first, more]))
    assert counts == [3]


@pytest.mark.parametrize("no_answer", [False, True])
def test_only_a_teacher_that_declines_reads_unanswerable_questions(no_answer, tmp_path):
    found = rows(runs.tiny_teacher(), tmp_path, runs.CASES / "datasets/squad2_impossible.json", no_answer=no_answer)
    assert {row.lesson is not None for row in found if not row.example.answers} == {no_answer}
    assert {np.isfinite(row.lesson.load().null_scores).all() for row in found if row.lesson} == {no_answer}


def test_the_path_for_a_gpu_gives_what_the_one_for_a_cpu_does():
    model = HubModel(str(runs.tiny_teacher()))
    inputs = inputs_of(model.tokenizer.encode_batch([(each.question, each.passage[:90]) for each in DEV[:3]]))
    quick, exact = in_int8(model, 2)(inputs), in_torch(model, 2, "cpu")(inputs)
    assert quick.keys() == exact.keys()
    assert all(quick[name].numpy() == pytest.approx(exact[name].numpy(), abs=0.25) for name in exact)


def test_a_question_too_long_for_the_teacher_keeps_its_gold_answer(tmp_path, caplog):
    long = Example("long", PASSAGE, "Who " * 240, AWKWARD.answers)
    found = rows(runs.tiny_teacher(), tmp_path, write_squad(tmp_path / "data.json", [AWKWARD, long]))
    assert [row.lesson is None for row in found] == [False, True]
    assert "1 questions are too long for the teacher" in caplog.text


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match="not trained to answer questions"):
        rows(write_teacher(tmp_path / "plain", head="Model"), tmp_path)
    with pytest.raises(InputError, match="has the layers 1 to 3, not 4"):
        rows(runs.tiny_teacher(), tmp_path, layer=4)
    with pytest.raises(InputError, match="states have 64 values, not 65"):
        rows(runs.tiny_teacher(), tmp_path, state_dim=65)
    with pytest.raises(InputError, match="reads at most 5 tokens"):
        rows(write_teacher(tmp_path / "short", max_tokens=5), tmp_path)
    with pytest.raises(InputError, match=r"has no config\.json"):
        rows(tmp_path, tmp_path)
    with pytest.raises(ConfigurationError, match="set both, or neither"):
        runs.train("fast_cnn", tmp_path / "run", {"model.distillation": None})
    with pytest.raises(ConfigurationError, match="state_dim is 64, and the teacher's 8"):
        runs.train("fast_cnn", tmp_path / "run", {"dataset_reader.teacher.state_dim": 8})


def test_a_damaged_cache_is_named(tmp_path):
    rows(runs.tiny_teacher(), tmp_path, count=2)
    (file,) = tmp_path.glob("*.sqlite")
    file.write_bytes(b"x" * 5000)
    with pytest.raises(InputError, match=f"{file.name}.*safe to delete"):
        rows(runs.tiny_teacher(), tmp_path, count=2)


def test_evaluating_an_archive_runs_no_teacher(trained, allennlp, tmp_path):
    teacher = {"model": str(runs.tiny_teacher()), "cache": str(tmp_path / "cache")}
    overrides = json.dumps({"validation_dataset_reader.teacher": teacher})
    printed = allennlp("evaluate", trained("fast_cnn") / "model.tar.gz", SAMPLE / "dev.json", "-o", overrides)
    assert "f1" in json.loads(printed) and not (tmp_path / "cache").exists()
