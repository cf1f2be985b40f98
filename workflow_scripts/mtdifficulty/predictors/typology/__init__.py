"""Similarity from typological databases: URIEL, Grambank and Glottolog."""
