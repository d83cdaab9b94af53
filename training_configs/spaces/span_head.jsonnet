// For self_attention: the paper's ReLU layer against the Answer Pointer.
{ 'model.span_head': { choices: { relu: { type: 'pointwise', hidden_dim: 200 }, pointer: 'answer_pointer' } } }
