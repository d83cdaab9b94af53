// Parts that several configs use. None names its input's width: the model tells each part.
{
  glove(dim):: { type: 'word_vectors', embedding_dim: dim, pretrained_file: 'MC_VECTORS' },
  cnn(dropout):: { type: 'pipelined_cnn', dropout: dropout },
  bigru(hidden_size, dropout):: { type: 'bigru', hidden_size: hidden_size, dropout: dropout },
  bilstm(width, dropout):: { type: 'bilstm', hidden_size: width / 2, dropout: dropout },
  gated_self_attention(dropout):: { type: 'gated_self_attention', dropout: dropout },
  uniform(regex, bound):: [regex, { type: 'uniform', a: -bound, b: bound }],
  chain(encoders):: { type: 'chain', encoders: encoders },
  projection(width):: { type: 'projection', output_dim: width },
  projected_bilstm(width, dropout):: self.chain([self.projection(width), self.bilstm(width, dropout)]),
  convolutions(count, dropout):: { type: 'gated_convolutions', num_layers: count, dropout: dropout },
  // Self-attention between two runs of convolutions.
  around_attention(before, after, dropout):: [
    self.convolutions(before, dropout),
    { type: 'near_self_attention', slopes: [0.15, 0.06, 0.02, 0.005], dropout: dropout },
    self.convolutions(after, dropout),
  ],
}
