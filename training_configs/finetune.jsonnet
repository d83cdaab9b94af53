// Adapts the shipped reader, or the exported one in MC_READER, to a few hundred labelled questions or more.
local slots = import 'lib/slots.json';

(import 'quick_cnn.jsonnet') {
  recipe+:: { epochs: 4, batch_size: 16, lr: 2e-4, dropout: 0.15, weight_decay: 0 },
  // Unrelated passages keep the reader's "no answer" in practice.
  dataset_reader+: { distractor_share: 0.25, unrelated_share: 0.05, excerpt_size: null },
  // The layers are the reader's own, with this config's dropout.
  model+: { [slot]: 'MC_READER:layer' for slot in slots } + { pretrained_file: $.pieces, dropout: $.recipe.dropout },
  data_loader+: { max_batches: null },
  trainer+: { optimizer: { type: 'mc_adamw', lr: $.recipe.lr } },
}
