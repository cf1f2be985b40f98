"""What the Snakefile adds to Snakemake, so that no kill, failure or second run leaves a stale result."""
