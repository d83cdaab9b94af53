// Stock parts that BiDAF and QANet share.
{
  // Bytes need no vocabulary. 259 and 260 mark where a word starts and ends.
  bytes:: {
    type: 'characters',
    character_tokenizer: { byte_encoding: 'utf-8', start_tokens: [259], end_tokens: [260] },
    min_padding_length: 5,
  },
  byte_cnn(dim, filters):: {
    type: 'character_encoding',
    embedding: { num_embeddings: 262, embedding_dim: dim },
    encoder: { type: 'cnn', embedding_dim: dim, num_filters: filters, ngram_filter_sizes: [5] },
  },
  trilinear(dim):: { type: 'linear', combination: 'x,y,x*y', tensor_1_dim: dim, tensor_2_dim: dim },
}
