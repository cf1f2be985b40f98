# A real study, small enough for a laptop: `make demo`.
name: demo
languages: [da, nl, en, fi, fr, it, sv, pt]

corpus:
  format: homeassistant
  source: pypi:homeassistant==2026.12.4
  sha256: 6ae7df2b2a90bae19524e4b20333c69bc7823c8c89f63f9a9c76f37e4eaff586
  pool: [da, nl, en, fi, fr, it, sv, pt, ja, ko]
  valid: 100
  test: 400

subwords:
  vocabulary: 1000

model:
  encoder_layers: 1
  decoder_layers: 1
  width: 128
  feed_forward: 128
  heads: 4
  norm: pre
  tie_output: true
  dropout: 0

training:
  optimizer: muon
  learning_rate: 0.008
  embedding_rate: 0.016
  betas: [0.9, 0.98]
  schedule: linear
  warmup_updates: 20
  label_smoothing: 0
  batch_tokens: 750
  max_length: 64
  min_epochs: 3
  max_epochs: 3

scoring:
  bleu_threshold: 5
  early_epoch: 1
  late_epoch: 3
  bertscore: { rows: 100 }

predictors:
  word_order: { runs: 2, samplers: 1 }

report:
  note: >-
    This is a demonstration. Its models have one small layer a side and saw some 6,500 short interface strings,
    all first written in English and translated by volunteers. It can show that the workflow runs, that the models
    learn more than copying, and how the analysis reads. It cannot show how hard these languages are to translate
    in general: models this small gain much from shared spelling, there is one seed and one narrow domain, and
    English is the original of every row. Do not cite its scores as findings about the languages.
