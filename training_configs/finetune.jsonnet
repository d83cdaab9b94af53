// Adapts the shipped reader, or the exported one in MC_READER, to a few hundred labelled questions or more.
(import 'fast_cnn.jsonnet') {
  recipe+:: { epochs: 4, batch_size: 16, lr: 2e-4, dropout: 0.15, weight_decay: 0 },
  pieces:: 'MC_READER',
  // Unrelated passages keep the reader's "no answer" in practice.
  dataset_reader+: { unrelated_share: 0.05, excerpt_size: null },
  model+: { pretrained_file: $.pieces },
  trainer+: { optimizer: { type: 'mc_adamw', lr: $.recipe.lr } },
}
