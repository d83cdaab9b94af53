"""Stock components that current torch, transformers, NLTK or Python would break. One test for each patch."""

import json
import pickle

import pytest
import torch
from allennlp.common import Params, Registrable, cached_transformers
from allennlp.common.checks import ConfigurationError, check_for_gpu
from allennlp.common.file_utils import LocalCacheResource, TensorCache
from allennlp.data import DatasetReader, Token, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.data_loaders.data_collator import LanguageModelingDataCollator
from allennlp.data.token_indexers import PretrainedTransformerIndexer
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.models import Model
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder
from allennlp.modules.transformer import TransformerEmbeddings
from allennlp.training import Checkpointer, gradient_descent_trainer
from allennlp.training.learning_rate_schedulers import CosineWithRestarts
from safetensors.torch import load_file

from tests import runs
from tests.teachers import write_teacher


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return str(write_teacher(tmp_path_factory.mktemp("bert"), "Bert", head="Model"))


def test_a_transformers_tokenizer_gives_pieces_with_their_places_also_in_a_worker(bert):
    tokenizer, text = pickle.loads(pickle.dumps(PretrainedTransformerTokenizer(bert))), "Who built Orwick?"
    first, *pieces, last = tokenizer.tokenize(text)
    assert (first.text, last.text) == ("[CLS]", "[SEP]")
    assert "".join(text[piece.idx : piece.idx_end] for piece in pieces) == text.replace(" ", "")


def test_each_fold_of_a_long_text_gets_its_special_tokens(bert):
    tokens = [Token(text_id=number) for number in (2, 11, 12, 13, 14, 15, 3)]
    indexed = PretrainedTransformerIndexer(bert, max_length=5).tokens_to_indices(tokens, Vocabulary())
    assert indexed["token_ids"] == [2, 11, 12, 13, 3, 2, 14, 15, 3]


def test_the_language_model_collator_masks_the_share_that_it_is_given(few_words):
    batch = {"source": {"tokens": {"token_ids": torch.full((20, 100), 6)}}}
    labels = LanguageModelingDataCollator(few_words, mlm_probability=0.4).process_tokens(batch)["source"]["tokens"][
        "labels"
    ]
    assert (labels == 6).float().mean() == pytest.approx(0.4, abs=0.05)


def test_reinit_modules_draws_new_weights_for_those_layers_alone(bert):
    kept, drawn = (cached_transformers.get(bert, True, reinit_modules=count).encoder.layer for count in (None, 1))
    same = [torch.equal(a.output.dense.weight, b.output.dense.weight) for a, b in zip(kept, drawn, strict=True)]
    assert same == [True, True, False]


def test_a_model_saved_in_half_precision_is_loaded_in_full(bert, tmp_path):
    cached_transformers.get(bert, True).half().save_pretrained(tmp_path)
    for load_weights in (True, False):
        cached_transformers._clear_caches()
        assert cached_transformers.get(str(tmp_path), False, load_weights=load_weights).dtype == torch.float32


def test_the_transformer_toolkit_reads_safetensors(bert):
    loaded = TransformerEmbeddings.from_pretrained_module(bert).embeddings.word_embeddings.weight
    assert torch.equal(loaded, load_file(f"{bert}/model.safetensors")["embeddings.word_embeddings.weight"])


def test_weights_with_the_constants_that_transformers_4_saved_still_load(bert):
    model = Model(Vocabulary())
    model.embedder = PretrainedTransformerEmbedder(bert)
    former = {"embedder.transformer_model.embeddings.position_ids": torch.arange(512), "other": torch.ones(1)}
    assert model.load_state_dict(model.state_dict() | former, strict=False).unexpected_keys == ["other"]


@pytest.fixture
def few_words(tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nAda\nmill\n##ed\na\nb\n")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    return str(tmp_path)


def test_the_srl_reader_splits_words_into_pieces(few_words):
    reader = DatasetReader.from_params(Params({"type": "srl", "bert_model_name": few_words}))
    tokens = reader.text_to_instance([Token("Ada"), Token("milled")], [0, 1])["tokens"].tokens
    assert [(token.text, token.text_id) for token in tokens[1:-1]] == [("Ada", 5), ("mill", 6), ("##ed", 7)]


def test_bart_decodes_step_by_step_as_it_does_at_once(bert, tmp_path):
    from transformers import BartConfig, BartForConditionalGeneration

    sizes = {
        f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads", "ffn_dim")
    }
    BartForConditionalGeneration(BartConfig(vocab_size=20, d_model=8, init_std=1.0, **sizes)).save_pretrained(tmp_path)
    config = {"type": "bart", "model_name": str(tmp_path), "indexer": {"model_name": bert}}
    model = Model.from_params(Params(config), vocab=Vocabulary()).eval()
    source, target = torch.tensor([[5, 6, 7]]), torch.tensor([[2, 8, 9]])
    state = {"input_ids": source, "input_mask": source > 0}
    for step, expected in enumerate(model.bart(source, decoder_input_ids=target).logits[0].log_softmax(-1)):
        log_probabilities, state = model.take_step(target[:, step], state, step)
        assert torch.allclose(log_probabilities[0], expected, atol=1e-4)


def test_a_tensor_cache_reads_what_it_wrote(tmp_path):
    cache = TensorCache(tmp_path / "cache", map_size=2**20)
    cache["key"] = torch.arange(3)
    cache.cache_cache.clear()
    assert cache["key"].tolist() == [0, 1, 2]


def test_a_cached_resource_is_written_under_its_lock(tmp_path):
    with LocalCacheResource("name", "1", str(tmp_path)) as resource, resource.writer() as file:
        file.write("kept")
    with LocalCacheResource("name", "1", str(tmp_path)) as resource, resource.reader() as file:
        assert file.read() == "kept"


def test_a_checkpoint_may_hold_a_schedulers_numpy_numbers_but_no_code(tmp_path):
    optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=0.5)
    schedule = CosineWithRestarts(optimizer, t_initial=4)
    for _ in range(2):
        schedule.step()
    torch.save({}, tmp_path / "model_state_e1_b0.th")
    torch.save(optimizer.state_dict(), tmp_path / "training_state_e1_b0.th")
    assert 0 < Checkpointer(tmp_path).load_checkpoint().trainer_state["param_groups"][0]["lr"] < 0.5
    with pytest.raises(pickle.UnpicklingError):
        torch.load(tmp_path / "training_state_e1_b0.th")
    torch.save(print, tmp_path / "training_state_e1_b0.th")
    with pytest.raises(pickle.UnpicklingError):
        Checkpointer(tmp_path).load_checkpoint()


def test_sparse_gradients_are_clipped_as_dense_ones_are():
    gradients = []
    for sparse, clip in ((True, gradient_descent_trainer.clip_grad_norm_), (False, torch.nn.utils.clip_grad_norm_)):
        table, scale = torch.nn.Embedding.from_pretrained(torch.eye(4), False, sparse=sparse), torch.ones(1)
        (table(torch.tensor([1, 1, 3])) * scale.requires_grad_()).sum().backward()
        norm = clip([table.weight, scale], 0.5)
        gradients.append(torch.cat([table.weight.grad.to_dense().flatten(), scale.grad, norm.view(1)]))
    assert torch.allclose(*gradients)


def test_asking_for_a_gpu_that_is_not_there_says_what_to_set():
    with pytest.raises(ConfigurationError, match="cuda_device=-1"):
        check_for_gpu(0)


def test_a_tree_bank_is_read_from_any_folder_which_nltk_then_forgets(tmp_path):
    import nltk

    (tmp_path / "trees.txt").write_text("(S (NP (NNP Ada)) (VP (VBD came)))\n")
    folders = nltk.data.path[:]
    (instance,) = DatasetReader.from_params(Params({"type": "ptb_trees"})).read(str(tmp_path / "trees.txt"))
    assert [token.text for token in instance["tokens"]] == ["Ada", "came"]
    assert nltk.data.path == folders


def test_the_stock_loader_can_spawn_its_workers(tmp_path):
    (tmp_path / "texts.jsonl").write_text(json.dumps({"text": "Ada came", "label": "yes"}))
    reader = DatasetReader.from_params(Params({"type": "text_classification_json", "tokenizer": "whitespace"}))
    loader = MultiProcessDataLoader(reader, tmp_path / "texts.jsonl", batch_size=1, num_workers=1, start_method="spawn")
    assert [instance["label"].label for instance in loader.iter_instances()] == ["yes"]


def test_a_base_class_with_no_implementations_is_said_to_have_none():
    class Lonely(Registrable):
        pass

    with pytest.raises(ConfigurationError, match="no registered concrete types"):
        Lonely.from_params("any")


def test_the_matched_transformer_indexer_is_refused_for_whole_words(bert, tmp_path):
    indexer = {"dataset_reader.token_indexers.tokens": {"type": "pretrained_transformer", "model_name": bert}}
    with pytest.raises(ConfigurationError, match="use 'pretrained_transformer_mismatched'"):
        runs.train("cnn_bidaf", tmp_path / "run", indexer)
