"""A trained model at work: scoring, sampling and imputing, for commands and Python alike."""
