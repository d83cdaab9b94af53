// A baseline: allennlp-models' BiDAF (Seo et al. 2017) with its published sizes and recipe.
local base = import 'lib/base.libsonnet';
local baselines = import 'lib/baselines.libsonnet';
local layers = import 'lib/layers.libsonnet';

base {
  recipe+:: { epochs: 20, batch_size: 40, lr: 1e-3, dropout: 0.2 },
  text+:: { token_indexers+: { token_characters: baselines.bytes } },
  local dropout = $.recipe.dropout,
  local bilstm(width) = { type: 'lstm', bidirectional: true, input_size: width, hidden_size: 100 },
  model: { type: 'mc_baseline', network: {
    type: 'bidaf',
    text_field_embedder: { token_embedders: {
      tokens: layers.glove(100),
      token_characters: baselines.byte_cnn(16, 100) { dropout: dropout },
    } },
    num_highway_layers: 2,
    phrase_layer: bilstm(200),
    matrix_attention: baselines.trilinear(200),
    modeling_layer: bilstm(800) { num_layers: 2, dropout: dropout },
    span_end_encoder: bilstm(1400),
    dropout: dropout,
  } },
  datasets_for_vocab_creation: [],
  trainer+: {
    optimizer: { type: 'adam', lr: $.recipe.lr, betas: [0.9, 0.9] },
    learning_rate_scheduler: { type: 'reduce_on_plateau', mode: 'max', factor: 0.5, patience: 2 },
    patience: 10,
  },
}
