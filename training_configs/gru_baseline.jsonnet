// Yang's baseline: a shared BiGRU, dot-product attention to the question, and a ReLU layer.
local base = import 'lib/base.libsonnet';
local layers = import 'lib/layers.libsonnet';

base {
  recipe+:: { epochs: 5, lr: 2e-3, dropout: 0.1 },
  hidden_size:: 200,
  glove_dim:: 100,
  model+: {
    text_field_embedder: { token_embedders: { tokens: layers.glove($.glove_dim) } },
    phrase_layer: layers.bigru($.hidden_size, $.recipe.dropout),
    attention: { type: 'dot_product', dropout: $.recipe.dropout },
    span_head: { type: 'pointwise', hidden_dim: $.hidden_size },
  },
  data_loader+: { share_passages: true },
}
