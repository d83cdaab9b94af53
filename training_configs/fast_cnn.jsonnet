// quick_cnn's parts in a deeper network, which learns a transformer reader's scores and states. See also shipped/.
local layers = import 'lib/layers.libsonnet';

(import 'lib/pieces.libsonnet') {
  recipe+:: { epochs: 8, batch_size: 96, lr: 6e-3, matrix_lr: 0.015 },
  width:: 128,
  pieces:: 'sentence-transformers/all-MiniLM-L6-v2',
  dataset_reader+: {
    distractor_share: 0.25,
    unrelated_share: 0.05,
    excerpt_size: 120,
    teacher: { model: 'deepset/tinyroberta-squad2' },
  },
  model+: {
    local block(before) = layers.around_attention(before, 1, $.recipe.dropout),
    phrase_layer: layers.chain([layers.projection($.width)] + block(2)),
    attention: { type: 'repeated', attention: 'matching', between: layers.chain(block(1)) },
    modeling_layer: layers.chain(block(1)),
    distillation: {},
  },
  data_loader+: { short_epochs: $.recipe.epochs - 2 },
}
