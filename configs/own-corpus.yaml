# A study of your own corpus, in which each row has the same sentence in every language.
# `mtdifficulty init` writes a copy to edit. docs/tutorial.md walks through it, and docs/settings.md has every key.
name: mystudy # everything goes to results/<name>/
languages: [da, sv, fi] # every ordered pair is a direction. Testing all nine predictors takes six languages or more

corpus:
  format: lines # a folder with one file per language, such as da.txt; or table: a CSV or TSV with one column each
  source: data/mycorpus # a path or URL. `mtdifficulty check data/mycorpus` says what it finds there
  valid: 200 # rows to hold out; leave these two out where the corpus has splits of its own
  test: 400
  added: [] # a language that you add to a finished study goes here too, so that nothing is trained again
  credit: null # a line for the report

seeds: [1] # one model per direction and seed; more can be added later

decoding:
  beams: [5] # other sizes retrain nothing

predictors:
  tables: [] # CSV files with predictors of your own: source,target,measure,value

# What this file leaves out is as in Ploeger et al. (2025), whose models want a GPU.
# For a laptop, `mtdifficulty init --small` adds the settings of small ones.
