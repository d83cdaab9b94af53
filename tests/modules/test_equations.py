"""Each module against its equation, written out position by position for one unpadded text."""

import math

import pytest
import torch
from allennlp.common import Lazy
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from mc_plugins.modules.attention.bidaf_attention import BidafAttention
from mc_plugins.modules.attention.dot_product_attention import DotProductAttention
from mc_plugins.modules.attention.matching_attention import MatchingAttention
from mc_plugins.modules.dropout import Dropout
from mc_plugins.modules.embedders.character_cnn import CharacterCnn
from mc_plugins.modules.encoded_text import EncodedText, masked
from mc_plugins.modules.encoders.gated_convolutions import GatedConvolutions
from mc_plugins.modules.encoders.gated_self_attention import GatedSelfAttention
from mc_plugins.modules.encoders.gru_steps import gru_states
from mc_plugins.modules.encoders.near_self_attention import NearSelfAttention
from mc_plugins.modules.encoders.pipelined_cnn import PipelinedCnn
from mc_plugins.modules.encoders.recurrent import BiGru, BiLstm
from mc_plugins.modules.gate import Gate
from mc_plugins.modules.passage_filter import RelevancyFilter
from mc_plugins.modules.span_heads import AnswerPointerHead, EncodedEndHead, PointwiseHead
from mc_plugins.modules.span_objectives import IndependentObjective, JointObjective

DIM = 6


def text(*lengths):
    mask = torch.arange(max(lengths) + 1) < torch.tensor(lengths).unsqueeze(1)
    return EncodedText(torch.randint(1, 4, mask.shape), mask, *torch.randn(2, *mask.shape, DIM))


def rows(batch):
    for row, length in enumerate(batch.mask.sum(1).tolist()):
        yield EncodedText(*(part[row, :length] for part in batch))


def assert_rows(actual, expected):
    for row, positions in zip(actual, expected, strict=True):
        assert_close(row[: len(positions)], torch.stack(list(positions)), atol=2e-5, rtol=1e-4)


def weighted(scores, values):
    total = sum(score.exp() for score in scores)
    return sum(score.exp() / total * value for score, value in zip(scores, values, strict=True))


def cosine(one, other):
    return one @ other / (one.norm() * other.norm())


def window(weight, inputs, at, before):
    places = [(j, at - before + j) for j in range(weight.shape[-1])]
    return [(weight[..., j], inputs[place]) for j, place in places if 0 <= place < len(inputs)]


def gated(gate, value):
    return torch.sigmoid(gate.linear.weight @ value) * value


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("norm", ["batch", "layer"])
@pytest.mark.parametrize("side", ["centred", "forward"])
def test_pipelined_cnn_and_its_gradients(side, norm, training):
    cnn = PipelinedCnn(DIM, 3, [2, 3, 4, 9], norm, side).double().train(training)
    for tensor in [*cnn.norms.parameters(), *(each for each in cnn.buffers() if each.dim())]:
        tensor.data.uniform_(0.5, 1.5)
    batch = text(7, 3, 1)
    batch = batch._replace(states=batch.states.double().requires_grad_())
    layers = [[list(row.states) for row in rows(batch)]]
    for weight, step in zip(cnn.weights, cnn.norms, strict=True):
        before = (weight.shape[-1] - 1) // 2 if side == "centred" else 0
        sums = [
            [sum(w @ x for w, x in window(weight, row, at, before)) for at in range(len(row))] for row in layers[-1]
        ]
        every = torch.stack([value for row in sums for value in row])

        def activate(value, step=step, every=every):
            if norm == "layer":
                mean, variance = value.mean(), value.var(correction=0)
            elif training:
                mean, variance = every.mean(0), every.var(0, correction=0)
            else:
                mean, variance = step.running_mean, step.running_var
            return torch.tanh(step.weight * (value - mean) / (variance + 1e-5).sqrt() + step.bias)

        layers.append([[activate(value) for value in row] for row in sums])
    expected = torch.stack([torch.cat(at) for row in zip(*layers[1:], strict=True) for at in zip(*row, strict=True)])
    actual = cnn(batch.states, batch.mask)[batch.mask]
    assert_close(actual, expected)
    direction, leaves = torch.randn_like(actual), [batch.states, *cnn.parameters()]
    assert_close(torch.autograd.grad(actual, leaves, direction), torch.autograd.grad(expected, leaves, direction))


def test_running_statistics_come_from_real_tokens():
    cnn, batch = PipelinedCnn(DIM, 3, [1]), text(5, 2)
    for _ in range(150):
        cnn(batch.states, batch.mask)
    real = batch.states[batch.mask] @ cnn.weights[0][:, :, 0].T
    assert_close(cnn.norms[0].running_mean, real.mean(0))
    assert_close(cnn.norms[0].running_var, real.var(0, correction=0))


def test_relevancy_filter():
    passages, questions = text(5, 2), text(1, 3)
    expected = [
        [max(cosine(word, asked) for asked in question.vectors) * word for word in passage.vectors]
        for passage, question in zip(rows(passages), rows(questions), strict=True)
    ]
    assert_rows(RelevancyFilter()(passages.vectors, questions.vectors, questions.mask), expected)


def test_bidaf_attention():
    attention, passages, questions, expected = BidafAttention(DIM), text(5, 2), text(1, 3), []
    for passage, question in zip(rows(passages), rows(questions), strict=True):
        scores = [
            [attention.weight.flatten() @ torch.cat([c, q, c * q]) for q in question.states] for c in passage.states
        ]
        summary = weighted([max(row) for row in scores], passage.states)
        attended = [weighted(row, question.states) for row in scores]
        expected.append([torch.cat([c, u, c * u, c * summary]) for c, u in zip(passage.states, attended, strict=True)])
    assert_rows(attention(passages, questions), expected)


def test_dot_product_attention_and_gate():
    attention, passages, questions = DotProductAttention(DIM, Lazy(Gate)), text(5, 2), text(1, 3)
    expected = [
        [
            torch.cat([c, gated(attention.attended_layer, weighted([c @ q for q in question.states], question.states))])
            for c in passage.states
        ]
        for passage, question in zip(rows(passages), rows(questions), strict=True)
    ]
    assert_rows(attention(passages, questions), expected)


@pytest.mark.parametrize("similarity", ["multiplicative", "additive"])
def test_gated_self_attention(similarity):
    layer, batch, expected = (
        GatedSelfAttention(DIM, similarity, hidden_dim=4, chunk_size=2, output_scale=3),
        text(5, 2),
        [],
    )
    inner = layer.attention
    inner.query.weight.data.normal_()

    def score(own, other):
        if similarity == "additive":
            return inner.score.weight[0] @ torch.tanh(inner.key.weight @ other + inner.query.weight @ own)
        return other @ inner.query.weight @ own

    for row in rows(batch):
        states = [gated(layer.input_gate, x) for x in row.states]
        attended = [weighted([score(h, g) for g in states], states) for h in states]
        expected.append([3 * gated(layer.output_gate, each) for each in attended])
    assert_rows(layer(batch.states, batch.mask), expected)


@pytest.mark.parametrize(("encoder", "cell"), [(BiGru, torch.nn.GRUCell), (BiLstm, torch.nn.LSTMCell)])
def test_recurrent_encoders(encoder, cell):
    layer, batch, expected = encoder(DIM, 4, num_layers=2), text(5, 2), []

    def walk(recurrent, inputs):
        step, state = cell(recurrent.input_size, 4), None
        step.load_state_dict({name.removesuffix("_l0"): value for name, value in recurrent.state_dict().items()})
        for x in inputs:
            state = step(x, state)
            yield state[0] if isinstance(state, tuple) else state

    for row in rows(batch):
        states = list(row.states)
        for forward, backward in zip(layer.forwards, layer.backwards, strict=True):
            both = zip(walk(forward, states), list(walk(backward, states[::-1]))[::-1], strict=True)
            states = [torch.cat(pair) for pair in both]
        expected.append(states)
    assert_rows(layer(batch.states, batch.mask), expected)


@given(st.integers(1, 6), st.integers(1, 3), st.integers(1, 4))
def test_the_grus_own_backward_pass_gives_torchs_gradients(length, batch, size):
    gru = torch.nn.GRU(DIM, size).double()
    inputs = torch.randn(length, batch, DIM, dtype=torch.double, requires_grad=True)
    outputs, gradient = (gru_states(gru, inputs), gru(inputs)[0]), torch.randn(length, batch, size).double()
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(each, [inputs, *gru.parameters()], gradient) for each in outputs))


def test_the_grus_rounding_in_bf16_does_not_build_up_over_a_long_passage():
    gru, inputs, gradient = torch.nn.GRU(DIM, 16), torch.randn(400, 2, DIM), torch.randn(400, 2, 16)
    with torch.autocast("cpu", torch.bfloat16):
        rounded = gru_states(gru, inputs)
    assert rounded.dtype == torch.bfloat16
    results = (
        [each, *torch.autograd.grad(each, list(gru.parameters()), gradient)] for each in (rounded, gru(inputs)[0])
    )
    for found, exact in zip(*results, strict=True):
        assert (found - exact).norm() < 0.03 * exact.norm()


def test_character_cnn_in_chunks_and_for_words_shorter_than_its_kernel():
    cnn = CharacterCnn(embedding_dim=3, num_filters=4, chunk_size=2)
    words = [[7], [7, 8, 9], list(range(1, 17)), [5] * 11, [9, 9], [7, 8, 9], [7]]
    weight, expected = cnn.convolution.weight[:, :, 0], []
    for word in words:
        vectors = [cnn.embedding.weight[character] for character in word]
        sums = [sum(w @ x for w, x in window(weight, vectors, at, 0)) for at in range(min(len(word), 12))]
        expected.append((torch.stack(sums) + cnn.convolution.bias).amax(0).relu())
    assert_rows(cnn(torch.tensor([[word + [0] * (16 - len(word)) for word in words]])), [expected])


def test_characters_can_start_from_a_file(tmp_path):
    (tmp_path / "characters.txt").write_text("a 1 2 3\nword 0 0 0\né 4 5 6\n", encoding="utf-8")
    cnn = CharacterCnn(embedding_dim=3, pretrained_file=str(tmp_path / "characters.txt"))
    assert cnn.embedding.weight[[ord("a"), ord("é")]].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert cnn.embedding.weight.requires_grad


def test_gated_convolutions():
    layer, batch, expected = GatedConvolutions(DIM, kernel_size=3), text(5, 1), []
    block = layer.blocks[0]
    for row in rows(batch):
        normed = [block.norm(x) for x in row.states]
        gates = [block.gate.weight @ h for h in normed]
        taps = [window(block.convolution.weight[:, 0], gates, at, 1) for at in range(len(gates))]
        mixed = [block.convolution.bias + sum(w * x for w, x in each) for each in taps]
        parts = zip(row.states, mixed, normed, strict=True)
        expected.append([x + block.output.weight @ (m * m.sigmoid() * (block.value.weight @ h)) for x, m, h in parts])
    assert_rows(layer(batch.states, batch.mask), expected)


def test_near_self_attention():
    layer, batch, expected = NearSelfAttention(DIM, [0.5, 0.1]), text(5, 2), []
    for row in rows(batch):
        q, k, v = (part(layer.norm(row.states)).view(-1, 2, 3) for part in (layer.query, layer.key, layer.value))
        places = range(len(q))
        heads = [
            [
                weighted([q[i, h] @ k[j, h] / math.sqrt(3) - slope * abs(i - j) for j in places], v[:, h])
                for h, slope in enumerate([0.5, 0.1])
            ]
            for i in places
        ]
        expected.append([x + layer.output.weight @ torch.cat(both) for x, both in zip(row.states, heads, strict=True)])
    assert_rows(layer(batch.states, batch.mask), expected)


@pytest.mark.parametrize(("by_sentence", "question_layer"), [(False, None), (True, Lazy(Gate))])
def test_matching_attention(by_sentence, question_layer):
    attention, passages, questions, expected = (
        MatchingAttention(DIM, by_sentence, question_layer),
        text(7, 2),
        text(4, 3),
        [],
    )
    for passage, question in zip(rows(passages), rows(questions), strict=True):
        p, q = passage.ids.tolist(), question.ids.tolist()

        def features(i, j, p=p, q=q, passage=passage, question=question):
            same = p[i] == q[j]
            left = same and i > 0 and j > 0 and p[i - 1] == q[j - 1]
            right = same and i + 1 < len(p) and j + 1 < len(q) and p[i + 1] == q[j + 1]
            similarity = max(cosine(passage.vectors[i], question.vectors[j]), 0)
            return torch.tensor([similarity, same, same / p.count(p[i]), left, right])

        table = torch.stack([torch.stack([features(i, j) for j in range(len(q))]) for i in range(len(p))])
        asked = torch.stack([gated(attention.question_layer, x) if question_layer else x for x in question.states])
        asked = attention.question_norm(asked + attention.question_features(2 * table.amax(0)))
        summary, positions = weighted([attention.pool.weight[0] @ each for each in asked], asked), []

        def near(i, weight, passage=passage, table=table, asked=asked):
            marks = (passage.vectors[:, -1] > 0).tolist()
            sentence = [k for k in range(len(marks)) if not any(marks[min(i, k) + 1 : max(i, k) + 1])]
            found = sum(weight(k - i) * table[k, :, 0] ** 3 for k in sentence)
            return weighted([attention.importance.weight[0] @ each for each in asked], found.clamp(max=1))

        for i, (state, vector) in enumerate(zip(passage.states, passage.vectors, strict=True)):
            own = list(2 * table[i].amax(0))
            if by_sentence:
                whole = [near(k, lambda _: 1) for k in range(len(p))]
                sides = [
                    near(i, lambda ahead, side=side: (side * ahead > 0) * math.exp(-abs(ahead) / 8)) for side in (-1, 1)
                ]
                own += [4 * each for each in (whole[i], whole[i] - max(whole), *sides)]
            state = state + attention.passage_features(torch.stack(own))
            normed = attention.passage_norm(state)
            pairs = zip(asked, question.vectors, strict=True)
            u = weighted([normed @ attention.key(a) / math.sqrt(DIM) + 4 * cosine(vector, v) for a, v in pairs], asked)
            positions.append(state + attention.merge(torch.cat([u, normed * u, normed * summary])))
        expected.append(positions)
    assert_rows(attention(passages, questions), expected)


def both_scores(head, batch):
    return torch.stack(head(batch.states, batch.mask), dim=-1)


def test_encoded_end_head():
    head, batch = EncodedEndHead(DIM, Lazy(Gate)), text(4, 2)
    expected = [[torch.cat([head.start(x), head.end(gated(head.end_layer, x))]) for x in r.states] for r in rows(batch)]
    assert_rows(both_scores(head, batch), expected)


def test_pointwise_head():
    head, batch = PointwiseHead(DIM, hidden_dim=5), text(4, 2)
    hidden, scores = head.hidden[0], head.scores
    expected = [
        [scores.weight @ (hidden.weight @ x + hidden.bias).clamp(min=0) + scores.bias for x in row.states]
        for row in rows(batch)
    ]
    assert_rows(both_scores(head, batch), expected)


def test_answer_pointer_is_one_step_of_an_lstm():
    head, batch, expected = AnswerPointerHead(DIM, hidden_dim=4), text(4, 2), []
    lstm = torch.nn.LSTMCell(DIM, 4)
    lstm.bias_hh.data.zero_()
    for ours, theirs in ((head.lstm_gates.weight, lstm.weight_ih), (head.lstm_gates.bias, lstm.bias_ih)):
        theirs.data[:4], theirs.data[8:] = ours[:4], ours[4:]
    for row in rows(batch):
        starts = [head.score(torch.tanh(head.key(x))) for x in row.states]
        hidden, _ = lstm(weighted(starts, row.states))
        ends = [head.score(torch.tanh(head.key(x) + head.query.weight @ hidden)) for x in row.states]
        expected.append([torch.cat(pair) for pair in zip(starts, ends, strict=True)])
    assert_rows(both_scores(head, batch), expected)


@pytest.mark.parametrize("null", [0.0, -math.inf])
@pytest.mark.parametrize("objective", [IndependentObjective(), JointObjective(length_penalty=0.3)])
def test_windows_of_one_question_share_the_normaliser(objective, null):
    lengths, (start, end) = [4, 2, 3], torch.randn(2, 3, 4)
    mask = torch.arange(4) < torch.tensor(lengths).unsqueeze(1)
    gold = torch.tensor([[1, 3], [-2, -2], [-1, -1]])
    scores = (masked(each, mask) for each in objective.scores(start, end))
    losses = objective.losses(*scores, gold, torch.tensor([0, 0, 1]), torch.tensor(null))

    def normaliser(windows):
        if isinstance(objective, JointObjective):
            spans = [(w, i, j) for w in windows for i in range(lengths[w]) for j in range(i, lengths[w])]
            return math.log(math.exp(null) + sum((start[w, i] + end[w, j] - 0.3 * (j - i)).exp() for w, i, j in spans))
        sums = [sum(side[w, i].exp() for w in windows for i in range(lengths[w])) for side in (start, end)]
        return sum(math.log(math.exp(null) + each) for each in sums)

    gold_score = start[0, 1] + end[0, 3] - 2 * getattr(objective, "length_penalty", 0)
    assert losses[[0, 2]].tolist() == pytest.approx([float(normaliser([0, 1]) - gold_score), normaliser([2])], abs=1e-5)


def test_dropout_drops_its_share_at_every_byte_of_a_draw_and_keeps_the_mean():
    outputs = Dropout(0.2)(torch.ones(50_001, 8))
    assert (outputs == 0).float().mean(0).tolist() == pytest.approx([0.2] * 8, abs=0.01)
    assert float(outputs.mean()) == pytest.approx(1, abs=0.005)
    assert Dropout(0.2).eval()(outputs) is outputs
