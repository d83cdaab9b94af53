// The papers' own training settings, as overlays:
//   (import 'cnn_bidaf.jsonnet') + (import 'lib/paper_recipes.libsonnet').yan
local plain_adam = {
  trainer+: { optimizer: { type: 'adam', lr: $.recipe.lr }, learning_rate_scheduler: null, moving_average: null },
  data_loader+: { max_tokens: 100 * 512, share_passages: false },
};
{
  yan: plain_adam { recipe+:: { epochs: 10, batch_size: 100, lr: 1e-4, dropout: 0.2 } },
  // The paper states only its batch sizes. The learning rate, dropout and epochs stay the config's.
  yang(batch_size):: plain_adam { recipe+:: { batch_size: batch_size } },
}
