// For cnn_bidaf: with and without the relevancy filter, and centred against forward windows in the phrase layer.
{
  'model.passage_filter': { choices: { relevancy: 'relevancy', none: null } },
  'model.phrase_layer.window': ['centred', 'forward'],
}
