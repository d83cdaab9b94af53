// For self_attention: `none` keeps the second BiGRU, and so shows what the self-attention itself earns.
local attention(similarity) = { type: 'gated_self_attention', similarity: similarity, dropout: 0.1 };
{
  'model.attention.attended_layer': {
    choices: { multiplicative: attention('multiplicative'), additive: attention('additive'), none: null },
  },
}
