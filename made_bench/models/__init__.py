"""Density estimators. Most are a network times an output distribution."""
