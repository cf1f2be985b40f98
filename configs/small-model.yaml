# Small models: one layer a side, which a CPU trains in seconds on some 10,000 short sentences.
# Without these four sections a study has the paper's models. Changing them trains every model again.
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

scoring:
  metrics: [chrf, chrf_order2, chrf++, bleu, xmi, delta_loss, epochs_to_bleu] # bertscore would download 700 MB
  bleu_threshold: 5
  early_epoch: 1
  late_epoch: 3
