"""What a study can show, before it runs."""
