defaults: [_common, _self_]
name: adagrad
lr: 0.01
epsilon: 1.0e-6  # inside the square root, as in MADE's code
