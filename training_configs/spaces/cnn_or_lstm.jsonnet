// For cnn_bidaf: a pipelined CNN against a BiLSTM, in each of the three places.
local layers = import '../lib/layers.libsonnet';
local cnn_or(lstm) = { choices: { cnn: layers.cnn(0), lstm: lstm } };
{
  'model.phrase_layer': cnn_or(layers.bilstm(200, 0)),
  'model.modeling_layer': cnn_or(layers.projected_bilstm(200, 0)),
  'model.span_head.end_layer': cnn_or(layers.bilstm(200, 0)),
}
