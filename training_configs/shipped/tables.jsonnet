// The network of network.jsonnet, exported to MC_READER, has one gentle epoch more, with more tables, lists and forms.
(import 'network.jsonnet') {
  recipe+:: { epochs: 1, lr: 1e-3, matrix_lr: 0.002 },
  invented_weight:: 0.75,
  // An exported reader lacks the layers that guess the teacher's states.
  model+: {
    initializer: { regexes: [['^distillation', { type: 'pretrained', weights_file_path: 'runs/reader/network/best.th' }]] },
  },
}
