"""Scoring: from a run's translations to the study's tables."""
