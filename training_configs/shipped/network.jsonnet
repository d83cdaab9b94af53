// fast_cnn's network, exported to MC_READER, goes on to learn other kinds of text, and "no answer".
local slots = import '../lib/slots.json';

(import '../fast_cnn.jsonnet') + (import 'data.libsonnet') + {
  recipe+:: { epochs: 5, lr: 4e-3, matrix_lr: 0.01 },
  pieces:: 'MC_READER',
  dataset_reader+: {
    excerpt_size: 110,
    unrelated_share: 0.02,
    retrieved_share: 0.06,
    withheld_share: 0.08,
    variant_share: 0.1,
    heading_share: 0.15,
    teacher+: { no_answer: true },
  },
  model+: { [slot]: 'MC_READER:layer' for slot in slots } + { pretrained_file: $.pieces },
  data_loader+: { short_epochs: $.recipe.epochs - 1 },
}
