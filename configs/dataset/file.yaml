# Your own .npz or .h5, with arrays named train, valid and test.
format: file
path: null
