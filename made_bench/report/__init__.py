"""From result rows to the papers' tables and figures. No module here imports torch."""
