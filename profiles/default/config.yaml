# Snakemake applies this profile to every run, beside the one given with --profile.
cores: all
# Not `code`: a stage's version among its params says when a change of code changes results.
rerun-triggers: [mtime, input, params]
# Inputs up to this size are compared by content, so a file rewritten unchanged retrains nothing.
max-checksum-file-size: 2GB
rerun-incomplete: true
# The workflow holds a lock of its own, which a killed run does not leave behind.
nolock: true
show-failed-logs: true
scheduler: greedy
