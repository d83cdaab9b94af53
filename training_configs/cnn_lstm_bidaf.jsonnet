// CNN phrase layer, recurrent modeling layer: Yan's "BiLSTM" model.
local cnn = import 'cnn_bidaf.jsonnet';
local layers = import 'lib/layers.libsonnet';

cnn {
  recipe+:: { epochs: 15 },
  model+: { modeling_layer: layers.projected_bilstm(200, $.recipe.dropout) },
}
