// Recurrent phrase and modeling layers: Yan's "regular BiLSTM" model.
local cnn_lstm = import 'cnn_lstm_bidaf.jsonnet';
local layers = import 'lib/layers.libsonnet';

cnn_lstm {
  recipe+:: { epochs: 7 },
  model+: { phrase_layer: layers.bilstm(200, $.recipe.dropout) },
}
