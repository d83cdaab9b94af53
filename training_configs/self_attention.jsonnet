// Yang's best model: gated self-attention over the attended question, then a second BiGRU.
local char_cnn = import 'char_cnn.jsonnet';
local layers = import 'lib/layers.libsonnet';

char_cnn {
  recipe+:: { batch_size: 50 },
  model+: {
    attention+: { attended_layer: { type: 'gated_self_attention', dropout: $.recipe.dropout } },
    modeling_layer: layers.bigru($.hidden_size, $.recipe.dropout),
  },
}
