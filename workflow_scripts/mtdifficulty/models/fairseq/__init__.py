"""The fairseq engine, which runs in an environment of its own."""
