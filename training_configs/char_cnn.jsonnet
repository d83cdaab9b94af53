// Yang's baseline with a character CNN beside the word vectors.
local layers = import 'lib/layers.libsonnet';

(import 'gru_baseline.jsonnet') {
  text+:: { token_indexers+: { token_characters: 'mc_characters' } },
  model+: {
    text_field_embedder+: { token_embedders+: { token_characters: { type: 'character_cnn' } } },
    // Smaller than torch's, or the characters would drown the word vectors at the start.
    initializer+: { regexes+: [layers.uniform('token_characters.convolution', 0.03)] },
  },
}
