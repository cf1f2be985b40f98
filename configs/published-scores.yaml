# Analysing scores made elsewhere, with no corpus and no training: Table 2 of Ploeger et al. gives their Table 4.
# Paths start at the folder where you run it. Outside a checkout, `mtdifficulty init --like` brings the tables.
name: published-scores
languages: [da, nl, en, fi, fr, it, sv, pt] # without this line, all that the table has

systems:
  ploeger: { kind: scores, source: reference/ploeger-scores.csv }

predictors:
  uriel_fill: true # as lang2vec's published distances have it
  tables: [reference/ploeger-similarity.csv] # supplies the two measures that need the text
