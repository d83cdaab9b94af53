// Adapts the shipped reader, or the exported one in MC_READER, to 50 labelled questions or more.
local slots = import 'lib/slots.json';

(import 'lib/pieces.libsonnet') {
  // Every label is trained on. Cross-validation takes the place of a holdout, which would have a handful of questions.
  train_data_path: 'MC_DATA:train',
  validation_data_path:: null,
  folds: 5,
  recipe+:: { epochs: 12, batch_size: 4, lr: 2e-4, dropout: 0.15, weight_decay: 0 },
  // Unrelated passages keep the reader's "no answer" in practice.
  dataset_reader+: { distractor_share: 0.25, unrelated_share: 0.05, as_blocks: true, max_windows: 8 },
  // The layers are the reader's own, with this config's dropout.
  model+: { [slot]: 'MC_READER:layer' for slot in slots } + { pretrained_file: $.pieces, dropout: $.recipe.dropout },
  trainer+: { optimizer: { type: 'mc_adamw', lr: $.recipe.lr } },
}
