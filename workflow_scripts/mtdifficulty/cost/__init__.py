"""What a study will cost, from its corpus and short measurements on this machine."""
