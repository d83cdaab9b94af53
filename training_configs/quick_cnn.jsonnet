// A convolutional reader on a frozen word-piece table, for the most F1 from a few minutes of CPU time.
local base = import 'lib/base.libsonnet';
local layers = import 'lib/layers.libsonnet';

base {
  recipe+:: { epochs: 2, batch_size: 64, lr: 1e-2, matrix_lr: 0.025, weight_decay: 0.02 },
  width:: 96,
  // The shipped reader has MiniLM's tokenizer and table, which no training changes, so nothing is downloaded.
  pieces:: 'MC_READER',
  text+:: {
    word_pieces: $.pieces,
    token_indexers: { tokens: 'mc_pieces', word_shapes: 'mc_shapes' },
    lexical_weight: 0.5,
  },
  dataset_reader+: { distractor_share: 0.05, unrelated_share: 0.02, excerpt_size: 72 },
  model+: {
    local dropout = $.recipe.dropout,
    text_field_embedder: { token_embedders: {
      tokens: { type: 'piece_vectors', embedding_dim: 192, pretrained_file: $.pieces },
      word_shapes: 'word_shapes',
    } },
    phrase_layer: layers.chain([layers.projection($.width), layers.convolutions(2, dropout)]),
    attention: 'matching',
    modeling_layer: layers.chain([
      layers.convolutions(2, dropout),
      { type: 'near_self_attention', dropout: dropout },
      layers.convolutions(2, dropout),
    ]),
    span_head: 'pointwise',
    objective: 'joint',
  },
  data_loader+: { max_batches: 1050 },
  trainer+: { optimizer+: { type: 'mc_muon', matrix_lr: $.recipe.matrix_lr }, grad_norm: 1.0 },
}
