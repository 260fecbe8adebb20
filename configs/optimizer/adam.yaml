defaults: [_common, _self_]
name: adam
lr: 0.001
beta1: 0.9
beta2: 0.999
epsilon: 1.0e-8
