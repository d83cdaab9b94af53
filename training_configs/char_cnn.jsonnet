// Yang's baseline with a character CNN beside the word vectors.
(import 'gru_baseline.jsonnet') {
  text+:: { token_indexers+: { token_characters: 'mc_characters' } },
  model+: { text_field_embedder+: { token_embedders+: { token_characters: { type: 'character_cnn' } } } },
}
