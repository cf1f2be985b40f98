# The study of Ploeger et al. (2025), and the defaults of every other study.
# A study file replaces name, languages, corpus and systems whole; its other sections merge with these.
# docs/settings.md explains each setting.

name: ploeger # everything goes to results/<name>/
languages: [da, nl, en, fi, fr, it, sv, pt]
sources: null # a part of the languages; null means all
targets: null
directions: null # a list such as [[da, sv], [fi, en]], or { partners: 6 }; null means all

corpus:
  format: costep
  source: http://pub.cl.uzh.ch/corpora/costep/costep_1.0.1.tar.gz # or a local archive or folder
  valid: 800
  test: 1600
  pool: [] # languages that you may add later; adding any other changes the rows, and so retrains every model

systems:
  transformer: { kind: scratch, engine: builtin }

preparation:
  seed: 1 # decides which rows go to which split
  aligner: builtin # or hunalign, from PATH

subwords:
  vocabulary: 8000
  character_coverage: 1.0

model:
  encoder_layers: 6
  decoder_layers: 6
  width: 512
  feed_forward: 2048
  heads: 8
  norm: post # or pre
  tie_output: false # share the decoder's input and output embeddings
  dropout: 0.2

seeds: [1]

training:
  optimizer: adam # or muon: Muon for the layers' matrices, Adam for the rest
  learning_rate: 0.0001
  embedding_rate: null # null means learning_rate
  muon_rate: 0.015
  betas: [0.9, 0.999]
  schedule: fixed # or inverse_sqrt, or linear (to zero at max_epochs)
  warmup_updates: 0
  label_smoothing: 0.2
  batch_tokens: 4000
  max_length: 1024 # in subwords; longer training pairs are dropped and counted
  patience: 5
  min_epochs: 25 # raised to scoring.late_epoch where that is later
  max_epochs: 200
  validation_beam: 1

decoding:
  beams: [5]

device: auto # or cpu, cuda
precision: auto # or fp32, bf16; auto takes bf16 where the hardware has it

scoring:
  metrics: [chrf, chrf_order2, chrf++, bleu, bertscore, xmi, delta_loss, epochs_to_bleu]
  resamples: 1000 # of the test sentences, for intervals
  bleu_threshold: 15
  early_epoch: 5
  late_epoch: 25
  bertscore:
    model: google-bert/bert-base-multilingual-cased # or a local folder
    layer: null # null means the model's layer in bert-score's table, here 9
    rows: null # a sample of the test rows; null means all

predictors:
  measures:
    [geographic, genetic, syntactic, featural, inventory, phonological, grambank, word_order, subword_overlap]
  uriel_fill: false # true gives a language with no data lang2vec's all-ones vector
  grambank_source: null # your own CLDF copy; null means the installed data
  word_order: { runs: 5, samplers: 3 }
  tables: [] # CSV files with predictors of your own

indicators:
  tagger: spacy # or trankit, none
  models: {} # language: a spaCy model's folder; English needs none
  conllu: {} # language: the test sentences, tagged by you
  min_sentences: 30 # fewer sentences with an indicator get a mark

properties: null # the analysis of Hirak et al.; see configs/pretrained.yaml

analysis:
  metric: null # the primary metric; null means chrf, or else the first there is
  system: null # null means the first system
  beam: null # null means the first of decoding.beams
  alpha: 0.05
  permutations: null # the most per test: 50,000, and down to 5,000 in tables of over 4,000 directions
  seed: 1
  regression: null  # all measures that can be used; with under 100 directions three, the paper's if possible
  easier: {} # imported metric: higher or lower, as in {mqm: lower}

report:
  note: null # a paragraph of your own at the top
  published: true # show the paper's figures beside yours where the languages are the paper's

cache: null # downloads; null means $MTDIFFICULTY_CACHE, or else your user cache folder
