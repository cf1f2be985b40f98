"""Properties of target languages (Hirak et al.)."""
