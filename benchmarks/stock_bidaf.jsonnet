// The peer: allennlp-models' BiDAF at its published size, for timing. It has no GloVe file to read, which only helps it.
local bilstm(width, layers=1) = {
  type: 'lstm', bidirectional: true, input_size: width, hidden_size: 100, num_layers: layers,
  dropout: if layers > 1 then 0.2 else 0,
};
local characters = { byte_encoding: 'utf-8', start_tokens: [259], end_tokens: [260] };
local spacy = std.extVar('SPACY_FOLDER');
{
  dataset_reader: {
    type: 'squad1',
    tokenizer: if spacy == '' then 'letters_digits' else { type: 'spacy', language: spacy },
    token_indexers: {
      tokens: { type: 'single_id', lowercase_tokens: true },
      token_characters: { type: 'characters', character_tokenizer: characters, min_padding_length: 5 },
    },
  },
  train_data_path: std.extVar('TRAIN_FILE'),
  model: {
    type: 'bidaf',
    text_field_embedder: { token_embedders: {
      tokens: { type: 'embedding', embedding_dim: 100, trainable: false },
      token_characters: {
        type: 'character_encoding',
        embedding: { num_embeddings: 262, embedding_dim: 16 },
        encoder: { type: 'cnn', embedding_dim: 16, num_filters: 100, ngram_filter_sizes: [5] },
        dropout: 0.2,
      },
    } },
    num_highway_layers: 2,
    phrase_layer: bilstm(200),
    matrix_attention: { type: 'linear', combination: 'x,y,x*y', tensor_1_dim: 200, tensor_2_dim: 200 },
    modeling_layer: bilstm(800, layers=2),
    span_end_encoder: bilstm(1400),
    dropout: 0.2,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 40, sorting_keys: ['passage'] } },
  trainer: { num_epochs: 1, grad_norm: 5, optimizer: { type: 'adam', betas: [0.9, 0.9] }, run_confidence_checks: false },
}
