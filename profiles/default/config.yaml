# Snakemake applies this profile to every run, beside the one given with --profile.
cores: all
# Not `code`: a stage's version among its params says when a change of code changes results.
# `input` compares files by content, against the records in results/<name>/records/.
rerun-triggers: [mtime, input, params]
# The workflow holds a lock of its own, which a killed run does not leave behind.
nolock: true
show-failed-logs: true
scheduler: greedy
