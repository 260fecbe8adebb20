defaults: [nade, _self_]
hidden: [50]
activation: relu
rescale: true
distribution: mog
