// A space for `allennlp sweep`, with one change to yang.jsonnet at a time.
local model = (import 'yang.jsonnet').model;
{
  model: { choices: {
    unchanged: model,
    // The second BiGRU stays, so this shows what the self-attention itself earns.
    no_self_attention: model { attention+: { attended_layer: null } },
    additive_attention: model { attention+: { attended_layer+: { similarity: 'additive' } } },
    answer_pointer: model { span_head: 'answer_pointer' },
  } },
}
