# 50 languages on a laptop: 300 small models on MASSIVE's requests to a voice assistant.
name: massive
languages:
  [
    af, am, ar, az, bn, cy, da, de, el, en, es, fa, fi, fr, he, hi, hu, hy, id, is, it, ja, jv, ka, km,
    kn, ko, lv, ml, mn, ms, my, nb, nl, pl, pt, ro, ru, sl, sq, sv, sw, ta, te, th, tl, tr, ur, vi, zh-TW,
  ]
directions: { partners: 6 }

corpus:
  name: massive # with `source`, a local copy
  resplit: true
  train: 8000
  valid: 100
  test: 500

subwords:
  vocabulary: 1000

model:
  encoder_layers: 1
  decoder_layers: 1
  width: 96
  feed_forward: 96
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
  batch_tokens: 800
  max_epochs: 3

decoding:
  beams: [2]

scoring:
  metrics: [chrf, bleu, xmi]
  early_epoch: 1
  late_epoch: 3

predictors:
  measures: [geographic, genetic, syntactic, grambank, subword_overlap, lexical_xmi]

report:
  note: >-
    The models have one small layer on each side and saw 8,000 short requests, all first written in English. The
    findings hold for such models and such text. Names and places were sometimes replaced by local ones.
