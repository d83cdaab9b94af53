// Yang's best model with wider word vectors and narrower recurrent layers.
(import 'self_attention.jsonnet') { hidden_size:: 150, glove_dim:: 300 }
