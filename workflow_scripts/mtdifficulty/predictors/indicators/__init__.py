"""Translatability indicators in source sentences, and the taggers that they need."""
