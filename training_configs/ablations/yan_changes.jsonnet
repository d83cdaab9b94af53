// A space for `allennlp sweep`, with one change to yan.jsonnet at a time.
local layers = import '../lib/layers.libsonnet';
local model = (import 'yan.jsonnet').model;
local forward = { window: 'forward' };
{
  model: { choices: {
    unchanged: model,
    lstm_phrase_layer: model { phrase_layer: layers.bilstm(200, 0) },
    lstm_modeling_layer: model { modeling_layer: layers.projected_bilstm(200, 0) },
    lstm_end_layer: model { span_head+: { end_layer: layers.bilstm(200, 0) } },
    no_relevancy_filter: model { passage_filter: null },
    forward_windows: model { phrase_layer+: forward, modeling_layer+: forward, span_head+: { end_layer+: forward } },
  } },
}
