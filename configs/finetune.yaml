# The study of Kim and Komachi (2021): 8 comparisons with 3 seeds, 48 models. See docs/finetuning.md.
# It needs GPUs, the extra `pretokenize`, Juman++, and three corpora in data/.
name: finetune
languages: [en, fr, ja, ko]

systems:
  jabart:
    kind: finetuned
    pretrained: ku-nlp/bart-base-japanese # the successor of the paper's model, which is a fairseq pickle
    language: ja
    directions: [[ko, ja], [ja, ko], [en, ja], [ja, en]]
    # The JPO Patent Corpus is licensed. Each folder holds train, dev and test files, as in train.ko.
    corpora:
      ko: { format: lines, source: data/jpo-ko-ja }
      en: { format: lines, source: data/jpo-en-ja }
    pretokenizers: { ja: jumanpp, ko: mecab-ko, en: moses }
    dropout: 0.1
    batches_per_update: 8
  enbart:
    kind: finetuned
    pretrained: facebook/bart-base
    language: en
    directions: [[fr, en], [en, fr], [ja, en], [en, ja]]
    corpora:
      # The two files of Europarl v7's fr-en.tgz, unpacked.
      fr: { format: lines, source: data/europarl-fr-en, valid: 2000, test: 2000 }
      ja: { format: lines, source: data/jpo-en-ja }
    train_rows: 1000000
    pretokenizers: { fr: moses, ja: jumanpp }
    dropout: 0.1
    batches_per_update: 8

subwords:
  vocabulary: 32000

seeds: [1, 2, 3]

# Table 2, and the authors' scripts for what it leaves out. The sizes come from each pretrained model.
training:
  optimizer: adam
  learning_rate: 0.0005
  betas: [0.9, 0.98]
  schedule: inverse_sqrt
  warmup_updates: 4000
  label_smoothing: 0.1
  batch_tokens: 4098
  patience: 10
  min_epochs: 1
  max_epochs: 45 # the authors stop at 50,000 updates; this is an estimate of that

scoring:
  metrics: [bleu, chrf]

predictors:
  measures: [syntactic]

indicators:
  tagger: none

analysis:
  metric: bleu
  regression: []
