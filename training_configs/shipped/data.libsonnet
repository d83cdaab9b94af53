// What the shipped reader learns from, as an overlay. Its model card says where each file in `more` comes from.
{
  more:: 'more-train',
  invented_weight:: 0.16,
  local file(name) = { path: '%s/%s#fit' % [$.more, name] },
  // Other passages of these files often answer a question too, and their titles are no headings.
  local by_itself = { settings: { distractor_share: 0, retrieved_share: 0, withheld_share: 0, heading_share: 0 } },
  local untitled = { settings: { heading_share: 0 } },
  train_data_path: [
    { path: 'MC_DATA:fit', max_questions: 42000 },
    file('natural-questions.json.gz') + untitled + { weight: 1.5 },
    file('tydiqa.json.gz') + untitled + { weight: 1.5 },
    file('fairytaleqa.json.gz') + { settings: { retrieved_share: 0 } },
    file('qamr.json.gz') + by_itself + { max_questions: 4000, weight: 0.5 },
    file('squad2-back-translated.json.gz') + { max_questions: 50000 },
    file('invented.json') + by_itself + { weight: $.invented_weight, taught: false, settings+: { unrelated_share: 0, excerpt_size: null } },
  ],
  validation_dataset_reader+: { max_instances: 2000 },
}
