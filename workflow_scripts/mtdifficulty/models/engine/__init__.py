"""The built-in engine: the Transformer, its training and its beam search."""
