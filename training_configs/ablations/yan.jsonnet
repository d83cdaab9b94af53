// cnn_bidaf on one pass's worth of questions, the last quarter with whole paragraphs. See yan_changes.jsonnet.
(import '../cnn_bidaf.jsonnet') { data_loader+: { max_batches: 325, short_epochs: 3 } }
