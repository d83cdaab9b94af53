// Yang's best model: gated self-attention over the attended question, then a second BiGRU.
local char_cnn = import 'char_cnn.jsonnet';
local layers = import 'lib/layers.libsonnet';

char_cnn {
  recipe+:: { epochs: 11, sharpness: 0.3, output_scale: 8 },
  model+: {
    attention+: {
      attended_layer: layers.gated_self_attention($.recipe.dropout) {
        sharpness: $.recipe.sharpness,
        output_scale: $.recipe.output_scale,
      },
    },
    modeling_layer: layers.bigru($.hidden_size, $.recipe.dropout),
  },
  // An epoch is two thirds of SQuAD.
  data_loader+: { max_batches: 570, short_epochs: $.recipe.epochs - 1, short_size: 56 },
}
