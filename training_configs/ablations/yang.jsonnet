// self_attention at half its width on nearly half of the questions, the last third with whole paragraphs.
// See yang_changes.jsonnet.
(import '../self_attention.jsonnet') {
  recipe+:: { epochs: 3, batch_size: 64, matrix_lr: 0.03, dropout: 0 },
  hidden_size:: 100,
  data_loader+: { max_batches: 200 },
}
