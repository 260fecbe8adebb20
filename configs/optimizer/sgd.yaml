defaults: [_common, _self_]
name: sgd
lr: 0.01
momentum: 0.9
nesterov: false
momentum_delay: 0  # epochs without momentum at the start of each stage
