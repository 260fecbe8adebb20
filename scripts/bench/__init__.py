"""The product, timed beside plain PyTorch, zuko and Pyro."""
