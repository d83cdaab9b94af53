// Yan's model: BiDAF with a pipelined CNN in place of each recurrent layer.
local base = import 'lib/base.libsonnet';
local layers = import 'lib/layers.libsonnet';

base {
  recipe+:: { epochs: 4, batch_size: 64, lr: 5e-3 },
  model+: {
    text_field_embedder: { token_embedders: { tokens: layers.glove(100) } },
    passage_filter: 'relevancy',
    phrase_layer: layers.cnn($.recipe.dropout),
    attention: 'bidaf',
    modeling_layer: layers.cnn($.recipe.dropout),
    span_head: { type: 'encoded_end', end_layer: layers.cnn($.recipe.dropout) },
  },
}
