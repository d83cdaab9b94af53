// A baseline: allennlp-models' TransformerQA, which fine-tunes the transformer that `recipe.model` names.
local base = import 'lib/base.libsonnet';

base {
  recipe+:: { model: 'google-bert/bert-base-cased', epochs: 2, batch_size: 16, lr: 3e-5, weight_decay: 0.01 },
  text+:: {
    word_pieces: $.recipe.model,
    token_indexers: { tokens: 'mc_pieces', shapes: 'mc_shapes' },
    window_size: 384,
    window_overlap: 64,
  },
  model: { type: 'mc_transformer_qa', model_name: $.recipe.model },
  trainer+: {
    optimizer+: { betas: [0.9, 0.999] },
    learning_rate_scheduler+: { warmup: 0.1, decay: 0.9 },
    grad_norm: 1.0,
  },
}
