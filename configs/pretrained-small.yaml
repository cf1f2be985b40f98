# A pretrained model on real text, small enough for a laptop. It downloads 320 MB.
# It needs the extras `pretrained` and `properties`.
name: pretrained-small
languages: [en, de, fr, ro]
sources: [en]

corpus:
  format: homeassistant
  source: pypi:homeassistant==2026.12.4
  sha256: 6ae7df2b2a90bae19524e4b20333c69bc7823c8c89f63f9a9c76f37e4eaff586
  valid: 1
  test: 150

systems:
  t5:
    kind: hub
    model: google-t5/t5-small
    max_length: 128

decoding:
  beams: [1, 3, 5, 7]

scoring:
  metrics: [chrf++, bleu]

predictors:
  measures: [geographic, genetic, syntactic, featural, inventory, phonological]

indicators:
  tagger: none

properties: {}

analysis:
  beam: 5
  regression: [genetic]

report:
  note: >-
    This is a demonstration. T5-small translates from English into three languages, and the text is short
    interface strings. It shows what a wider beam does to this model's scores and probabilities. Three targets
    cannot show which properties of a language make it hard.
