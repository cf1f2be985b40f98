# Snakemake applies this profile to every run, beside the one given with --profile.
__use_yte__: true
# Snakemake would expand a study's aliases without limit before it reads the Snakefile.
__definitions__:
  - from mtdifficulty.config.command_line import exit_on_bad_yaml
  - exit_on_bad_yaml()
cores: all
# Not `code`: a stage's version among its params says when a change of code changes results.
# `input` compares files by content, against the records in results/<name>/records/.
rerun-triggers: [mtime, input, params]
# The workflow holds a lock of its own, which a killed run does not leave behind.
nolock: true
show-failed-logs: true
scheduler: greedy
