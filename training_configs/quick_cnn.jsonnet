// A convolutional reader on a frozen word-piece table, for the most F1 from a few minutes of CPU time.
local layers = import 'lib/layers.libsonnet';

(import 'lib/pieces.libsonnet') {
  recipe+:: { epochs: 2, batch_size: 64, lr: 1e-2, matrix_lr: 0.025 },
  width:: 64,
  dataset_reader+: { excerpt_size: 64 },
  model+: {
    local convolutions(count) = layers.convolutions(count, $.recipe.dropout),
    local self_attention = { type: 'near_self_attention', dropout: $.recipe.dropout },
    phrase_layer: layers.chain([layers.projection($.width), convolutions(1)]),
    attention: { type: 'matching', by_sentence: true, question_layer: layers.chain([convolutions(1), self_attention]) },
    modeling_layer: layers.chain([convolutions(2), self_attention, convolutions(2)]),
  },
  // The first epoch reads little but the answer's sentence.
  data_loader+: { phases: [{ epochs: 1, settings: { excerpt_size: 32, distractor_share: 0, unrelated_share: 0 } }] },
}
