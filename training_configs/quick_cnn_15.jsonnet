// The most F1 from a quarter of an hour, still with no teacher: quick_cnn's parts, with two rounds of attention.
local layers = import 'lib/layers.libsonnet';

(import 'lib/pieces.libsonnet') {
  recipe+:: { epochs: 4, batch_size: 96, lr: 8e-3, matrix_lr: 0.02, weight_decay: 0.04 },
  width:: 96,
  dataset_reader+: { excerpt_size: 104 },
  model+: {
    local block = layers.chain(layers.around_attention(1, 1, $.recipe.dropout)),
    phrase_layer: layers.chain([layers.projection($.width), layers.convolutions(2, $.recipe.dropout)]),
    attention: { type: 'repeated', attention: 'matching', between: block },
    modeling_layer: block,
    dropout: 0.1,
  },
  data_loader+: { short_epochs: $.recipe.epochs - 1 },
}
