import numpy as np
import pytest
import torch

from mc_plugins.data.rows import Row
from mc_plugins.training.calibration import calibrate
from mc_plugins.training.optimizers import Muon, orthogonalized
from mc_plugins.training.precision import trains_in_bf16
from mc_plugins.training.schedule import TrapezoidSchedule
from mc_plugins.training.trainer import ReaderTrainer
from mc_reader.datasets.example import Example, Span
from mc_reader.reading.ranking import Calibration
from mc_reader.text.tokenizer import Tokenizer
from mc_reader.text.windows import Windowing
from tests import runs


def test_the_schedule_rises_holds_and_falls():
    optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=4.0)
    schedule, rates = TrapezoidSchedule(optimizer, 2, 5, warmup=0.2, decay=0.4), []
    for step in range(1, 11):
        schedule.step_batch(step)
        rates.append(optimizer.param_groups[0]["lr"])
    assert rates == [2, 4, 4, 4, 4, 4, 4, 3, 2, 1]


@pytest.mark.parametrize("shape", [(2, 16, 40), (2, 40, 16)])
@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 1e-3), (True, 0.05)])
def test_orthogonalizing_keeps_the_directions_and_evens_their_sizes(shape, bf16, tolerance):
    matrices = torch.randn(shape)
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    with torch.autocast("cpu", torch.bfloat16, bf16):
        evened = orthogonalized(matrices)
    sizes = left.mT @ evened.float() @ right.mT
    diagonal = sizes.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(sizes, diagonal.diag_embed(), atol=tolerance, rtol=0)
    assert diagonal.min() > 0.65 and diagonal.max() < 1.25


def test_muon_fits_weights_and_biases():
    student, teacher, inputs = torch.nn.Linear(16, 16), torch.nn.Linear(16, 16), torch.randn(200, 16)
    optimizer = Muon(list(student.named_parameters()), lr=0.01, matrix_lr=0.01)
    for _ in range(200):
        optimizer.zero_grad()
        (student(inputs) - teacher(inputs).detach()).square().mean().backward()
        optimizer.step()
    torch.testing.assert_close(student.state_dict(), teacher.state_dict(), atol=0.03, rtol=0)


def scored(gaps, golds):
    """Two-word passages, where the first word's score leads by `gap` and the span of both is ruled out."""
    (window,) = Windowing()(Tokenizer.for_words()(["oak elm"])[0])
    answers = {"oak": (Span("oak", 0),), "elm": (Span("elm", 4),), "": ()}
    rows = [
        Row(example=Example(str(n), "oak elm", "?", answers[gold]), window=window, version_2=True)
        for n, gold in enumerate(golds)
    ]
    return [(rows, np.array([[gap - 50, 0] for gap in gaps]), np.array([[50.0, 0]] * len(gaps)))]


def test_calibration_finds_the_temperature_that_made_the_labels():
    chance = np.random.default_rng(0)
    gaps = chance.uniform(0, 6, 3000)
    golds = np.where(chance.random(3000) < 1 / (1 + np.exp(-gaps / 2)), "oak", "elm")
    assert calibrate(scored(gaps, golds), Calibration()).temperature == pytest.approx(2, abs=0.2)


def test_the_null_score_separates_the_unanswerable_questions():
    batches = scored([1.0] * 100 + [3.0] * 200, [""] * 100 + ["oak"] * 200)
    assert 1 < calibrate(batches, Calibration(null_score=0)).null_score < 3
    assert calibrate(batches, Calibration()).null_score is None


@pytest.mark.parametrize("cost", [0.05, 0.2])
def test_no_answer_may_cost_the_questions_with_an_answer_a_chosen_share_of_their_f1(cost):
    batches = scored([*np.linspace(1, 11, 1000), *[2.0] * 500], ["oak"] * 1000 + [""] * 500)
    assert calibrate(batches, Calibration(null_score=0), cost).null_score == pytest.approx(1 + 10 * cost, abs=0.05)


def test_a_small_holdout_leaves_the_calibration_as_it_is():
    assert calibrate(scored([1.0] * 9, ["elm"] * 9), Calibration(1.3, -2)) is None


@pytest.mark.parametrize(("short_epochs", "best"), [(1, 1), (6, 2)])
def test_the_best_epoch_is_not_a_short_one(tmp_path, short_epochs, best):
    """Nothing is learnt, so all epochs tie, and the first that may win does."""
    overrides = {"trainer.optimizer.lr": 0, "trainer.optimizer.matrix_lr": 0, "trainer.num_epochs": 3}
    folder = runs.train(
        "quick_cnn", tmp_path / "run", overrides | {"data_loader.short_epochs": short_epochs, "data_loader.phases": []}
    )
    assert runs.metrics(folder)["best_epoch"] == best


def test_calibration_gets_the_scores_of_the_weights_that_are_kept(tmp_path, monkeypatch):
    reused = ReaderTrainer.holdout_scores
    best_epochs = []

    def compared(trainer):
        batches = reused(trainer)
        for (_, *found), (_, *fresh) in zip(batches, trainer.scores(trainer._validation_data_loader, ""), strict=True):
            assert np.array_equal(found, fresh)
        best_epochs.append(trainer._metric_tracker.best_epoch)
        return batches

    monkeypatch.setattr(ReaderTrainer, "holdout_scores", compared)
    for sign in "+-":
        runs.train("cnn_bidaf", tmp_path / sign, {"trainer.validation_metric": f"{sign}loss"})
    assert sorted(best_epochs) == [0, 1]


@pytest.mark.parametrize(
    ("precision", "device", "layer", "in_hardware", "expected"),
    [
        ("auto", "cpu", torch.nn.GRU, True, True),
        ("auto", "cpu", torch.nn.GRU, False, False),
        ("fp32", "cpu", torch.nn.Linear, True, False),
        ("bf16", "cpu", torch.nn.Linear, False, True),
        ("auto", "cuda", torch.nn.Linear, True, True),
        ("auto", "cuda", torch.nn.Linear, False, False),
        ("auto", "cuda", torch.nn.LSTM, True, False),
    ],
)
def test_bf16_is_taken_only_where_it_is_fast_and_safe(precision, device, layer, in_hardware, expected, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: in_hardware)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: in_hardware or including_emulation)
    assert trains_in_bf16(precision, torch.device(device), torch.nn.Sequential(layer(2, 2))) == expected
