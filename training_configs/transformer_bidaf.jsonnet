// Our model on a pretrained transformer, which `recipe.model` names, in place of word vectors.
local base = import 'lib/base.libsonnet';
local layers = import 'lib/layers.libsonnet';

base {
  recipe+:: { model: 'google-bert/bert-base-cased', epochs: 2, batch_size: 16, lr: 1e-3, transformer_lr: 3e-5, dropout: 0.1 },
  // Indexer and embedder take the same settings. A word's vector is the mean of its pieces', and long texts are folded.
  local transformer = { type: 'pretrained_transformer_mismatched', model_name: $.recipe.model, max_length: 512 },
  text+:: { token_indexers: { transformer: transformer } },
  model+: {
    text_field_embedder: { token_embedders: { transformer: transformer } },
    phrase_layer: layers.projection(128),
    attention: 'bidaf',
    modeling_layer: layers.projected_bilstm(128, $.recipe.dropout),
    span_head: 'pointwise',
  },
  datasets_for_vocab_creation: [],
  trainer+: {
    optimizer: { type: 'adamw', lr: $.recipe.lr, parameter_groups: [[['transformer_model'], { lr: $.recipe.transformer_lr }]] },
    no_grad: ['pooler'],
    grad_norm: 1.0,
  },
}
