"""Entry points for work on the checkout. Run them from its root, as `python -m scripts.NAME`."""
