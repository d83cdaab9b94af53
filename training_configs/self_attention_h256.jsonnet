// Yang's best model with wider recurrent layers.
(import 'self_attention.jsonnet') { hidden_size:: 256 }
