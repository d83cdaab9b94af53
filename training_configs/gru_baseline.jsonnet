// Yang's baseline: a shared BiGRU, dot-product attention to the question, and a ReLU layer.
local base = import 'lib/base.libsonnet';
local layers = import 'lib/layers.libsonnet';

base {
  recipe+:: { epochs: 15, batch_size: 96, lr: 6e-3, matrix_lr: 0.02, dropout: 0.12, whiten: true },
  hidden_size:: 200,
  glove_dim:: 100,
  model+: {
    text_field_embedder: { token_embedders: { tokens: layers.glove($.glove_dim) { whiten: $.recipe.whiten } } },
    phrase_layer: layers.bigru($.hidden_size, $.recipe.dropout),
    attention: { type: 'dot_product', dropout: $.recipe.dropout },
    span_head: { type: 'pointwise', hidden_dim: $.hidden_size },
    // Larger than torch's, so that the attention finds a question's words in the passage from the start.
    initializer: { regexes: [layers.uniform('phrase_layer.*weight_ih', 1.7 / std.sqrt($.hidden_size))] },
  },
  data_loader+: { share_passages: true },
  trainer+: { optimizer+: { type: 'mc_muon', matrix_lr: $.recipe.matrix_lr }, grad_norm: 1.0 },
}
