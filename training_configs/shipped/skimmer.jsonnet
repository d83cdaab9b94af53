// The shipped reader's last step: the network, exported to MC_READER, gets its skimmer and its calibration.
(import '../add_skimmer.jsonnet') + (import 'data.libsonnet') + {
  no_answer_cost: 0.03,
  model+: { skimmer: { type: 'matching', least_probability: 0.005 } },
}
