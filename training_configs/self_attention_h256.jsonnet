// Yang's best model with wider recurrent layers, and fewer examples, so that it trains about as long.
(import 'self_attention.jsonnet') {
  recipe+:: { epochs: 8 },
  hidden_size:: 256,
  data_loader+: { max_batches: 530 },
}
