"""What the Snakefile is built from: the typed plan, and the records, lock and patches of a run."""
