// What the convolutional readers on a frozen word-piece table share. Each adds its own layers and recipe.
(import 'base.libsonnet') {
  recipe+:: { weight_decay: 0.02 },
  // The shipped reader has MiniLM's tokenizer and table, which no training changes, so nothing is downloaded.
  pieces:: 'MC_READER',
  text+:: {
    word_pieces: $.pieces,
    token_indexers: { tokens: 'mc_pieces', word_shapes: 'mc_shapes' },
    lexical_weight: 0.5,
  },
  dataset_reader+: { distractor_share: 0.05, unrelated_share: 0.02 },
  model+: {
    text_field_embedder: { token_embedders: {
      tokens: { type: 'piece_vectors', embedding_dim: 192, pretrained_file: $.pieces },
      word_shapes: 'word_shapes',
    } },
    span_head: 'pointwise',
    objective: 'joint',
  },
  trainer+: { optimizer+: { type: 'mc_muon', matrix_lr: $.recipe.matrix_lr }, grad_norm: 1.0 },
}
