"""Finding, fetching, checking and splitting data. No module here imports torch."""
