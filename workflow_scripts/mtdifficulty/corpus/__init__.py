"""From raw text to the train, valid and test sets."""
