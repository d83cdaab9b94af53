// What all configs share. `recipe` holds the settings that differ most; change it with `+ { recipe+:: {...} }`.
// The MC_ names stand for the environment variables: see docs/training.md.
{
  recipe:: { epochs: error 'set recipe.epochs', batch_size: 32, lr: 1e-3, weight_decay: 0.05, dropout: 0.0 },
  text:: { type: 'mc_squad', token_indexers: { tokens: 'mc_words' } },

  type: 'mc_run',
  dataset_reader: $.text { max_windows: 4 },
  validation_dataset_reader: $.text,
  train_data_path: 'MC_DATA:fit',
  validation_data_path: 'MC_DATA:holdout',
  test_data_path: 'MC_DATA:dev',
  evaluate_on_test: true,
  datasets_for_vocab_creation: ['train'],
  model: { type: 'mc_bidaf' },
  data_loader: { type: 'mc_bucketed', batch_size: $.recipe.batch_size, shuffle: true },
  validation_data_loader: { type: 'mc_bucketed', batch_size: 48, max_tokens: 8192 },
  trainer: {
    type: 'mc_trainer',
    num_epochs: $.recipe.epochs,
    optimizer: { type: 'mc_adamw', lr: $.recipe.lr, weight_decay: $.recipe.weight_decay },
    learning_rate_scheduler: { type: 'mc_trapezoid' },
    checkpointer: { type: 'mc_atomic' },
    enable_default_callbacks: false,
    run_confidence_checks: false,
    grad_norm: 5.0,
    validation_metric: '+f1',
  },
}
