// The shipped reader: quick_cnn's network made wider, and trained for longer and against more distractors.
(import 'quick_cnn.jsonnet') {
  recipe+:: { epochs: 4, matrix_lr: 0.02, weight_decay: 0.04 },
  width:: 128,
  pieces:: 'sentence-transformers/all-MiniLM-L6-v2',
  dataset_reader+: { distractor_share: 0.25, unrelated_share: 0.04, excerpt_size: 88 },
  model+: { dropout: 0.1 },
  data_loader+: { max_batches: null },
}
