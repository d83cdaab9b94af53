// self_attention at half its width on one pass's worth of questions, the last third with whole paragraphs.
// See yang_changes.jsonnet.
(import '../self_attention.jsonnet') {
  recipe+:: { epochs: 3, batch_size: 64, matrix_lr: 0.03, dropout: 0 },
  hidden_size:: 100,
  data_loader+: { max_batches: 430 },
}
