// The shipped reader's network: fast_cnn, trained on many kinds of text and on "no answer", in batches for a GPU.
(import '../fast_cnn.jsonnet') + (import 'data.libsonnet') + {
  recipe+:: { epochs: 6, batch_size: 384, lr: 5e-3, matrix_lr: 0.012 },
  pieces:: 'MC_READER',
  train_data_path+: [{ path: $.more + '/written.json', labelled: false, settings: { heading_share: 0 } }],
  dataset_reader+: {
    retrieved_share: 0.06,
    withheld_share: 0.08,
    variant_share: 0.08,
    heading_share: 0.15,
    teacher+: { no_answer: true, excerpt_size: 256 },
  },
  data_loader+: { short_epochs: 0, max_tokens: 65536 },
}
