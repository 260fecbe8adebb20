defaults: [_common, _self_]
name: adadelta
lr: 1.0
decay: 0.95
epsilon: 1.0e-7
