"""Tiny Hugging Face QA models with random weights."""

import tokenizers
import torch

from mc_plugins.locations import SAMPLE


def write_teacher(folder, family="Roberta", max_tokens=200, head="ForQuestionAnswering"):
    """Its tokenizer is unlike the student's: cased, and for RoBERTa made of bytes."""
    import transformers

    text = [(SAMPLE / "dev.json").read_text(encoding="utf-8")]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    if family == "Roberta":
        backend = tokenizers.ByteLevelBPETokenizer()
        processor = tokenizers.processors.RobertaProcessing(("[SEP]", 3), ("[CLS]", 2), add_prefix_space=False)
    else:
        backend = tokenizers.BertWordPieceTokenizer(lowercase=False)
        processor = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    backend.train_from_iterator(text, vocab_size=700, special_tokens=special, show_progress=False)
    backend.post_processor = processor
    names = ["input_ids", "attention_mask", *(["token_type_ids"] if family == "Bert" else [])]
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(backend.to_str()),
        model_max_length=max_tokens,
        model_input_names=names,
        pad_token="[PAD]",
    ).save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = getattr(transformers, f"{family}Config")(vocab_size=700, pad_token_id=0, initializer_range=0.1, **sizes)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        getattr(transformers, f"{family}{head}")(config).save_pretrained(folder)
    return folder


def write_question_writer(folder):
    """A text-to-text model that knows the sample's words."""
    import transformers

    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trainer = tokenizers.trainers.WordLevelTrainer(vocab_size=500, special_tokens=["<pad>", "</s>", "<unk>"])
    backend.train_from_iterator([(SAMPLE / "dev.json").read_text(encoding="utf-8")], trainer)
    backend.post_processor = tokenizers.processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend).save_pretrained(folder)
    sizes = {"d_model": 64, "d_ff": 64, "d_kv": 16, "num_layers": 1, "num_heads": 2, "dropout_rate": 0.0}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = transformers.T5Config(vocab_size=500, decoder_start_token_id=0, **sizes)
        transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    return folder
