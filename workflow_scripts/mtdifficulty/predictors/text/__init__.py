"""Similarity that is measured on the study's own text."""
