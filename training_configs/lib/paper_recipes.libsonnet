// The papers' own training settings, as overlays:
//   (import 'cnn_bidaf.jsonnet') + (import 'lib/paper_recipes.libsonnet').yan
local plain_adam = {
  trainer+: { optimizer: { type: 'adam', lr: $.recipe.lr }, learning_rate_scheduler: null, grad_norm: 5.0, moving_average: null },
  data_loader+: { max_tokens: 100 * 512, share_passages: false, max_batches: null, short_epochs: 0 },
};
{
  yan: plain_adam { recipe+:: { epochs: 10, batch_size: 100, lr: 1e-4, dropout: 0.2 } },
  // The paper states only its batch sizes, 100 and, with self-attention, 50. The other numbers are ours.
  yang(batch_size):: plain_adam {
    recipe+:: { epochs: 5, batch_size: batch_size, lr: 2e-3, dropout: 0.1, whiten: false, sharpness: 1, output_scale: 1 },
    model+: { initializer: null },
  },
}
