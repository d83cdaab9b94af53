// A baseline: allennlp-models' QANet (Yu et al. 2018) with its published sizes and recipe.
local base = import 'lib/base.libsonnet';
local baselines = import 'lib/baselines.libsonnet';
local layers = import 'lib/layers.libsonnet';

base {
  recipe+:: { epochs: 50, batch_size: 25, lr: 1e-3, dropout: 0.1 },
  text+:: { token_indexers+: { token_characters: baselines.bytes } },
  local width = 128,
  local blocks(count, convolutions, kernel) = {
    type: 'qanet_encoder',
    input_dim: width,
    hidden_dim: width,
    attention_projection_dim: width,
    feedforward_hidden_dim: width,
    num_blocks: count,
    num_convs_per_block: convolutions,
    conv_kernel_size: kernel,
    num_attention_heads: 8,
    dropout_prob: $.recipe.dropout,
    layer_dropout_undecayed_prob: 0.1,
    attention_dropout_prob: 0,
  },
  model: {
    type: 'mc_baseline',
    network: {
      type: 'qanet',
      text_field_embedder: { token_embedders: { tokens: layers.glove(300), token_characters: baselines.byte_cnn(64, 200) } },
      num_highway_layers: 2,
      phrase_layer: blocks(1, 4, 7),
      matrix_attention_layer: baselines.trilinear(width),
      modeling_layer: blocks(7, 2, 5),
      dropout_prob: $.recipe.dropout,
    },
    regularizer: { regexes: [['.*', { type: 'l2', alpha: 1e-7 }]] },
  },
  datasets_for_vocab_creation: [],
  trainer+: {
    optimizer: { type: 'adam', lr: $.recipe.lr, betas: [0.8, 0.999], eps: 1e-7 },
    learning_rate_scheduler: null,
    moving_average: { type: 'exponential', decay: 0.9999 },
    patience: 10,
  },
}
