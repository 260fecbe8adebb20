"""Runs: planning them, training and scoring them, and the folders that hold them."""
