// Gives the shipped reader, or the exported one in MC_READER, a skimmer. The rest of the network stays as it is.
local slots = import 'lib/slots.json';

(import 'lib/pieces.libsonnet') {
  recipe+:: { epochs: 1, batch_size: 32, lr: 6e-3, matrix_lr: 0.015 },
  dataset_reader+: { distractor_share: 0, unrelated_share: 0, variant_share: 0.15 },
  model+: { [slot]: 'MC_READER:layer' for slot in slots } + { pretrained_file: $.pieces, skimmer: 'matching' },
  data_loader+: { share_passages: true },
  trainer+: { no_grad: ['^(?!skimmer)'] },
}
