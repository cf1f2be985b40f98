"""What each language brings by itself, and what that predicts for directions with no score."""
