# constant, inverse (lr / (1 + decrease * update)) or linear (to zero at trainer.max_epochs)
schedule: constant
decrease: 0.0
weight_decay: 0.0
l1: 0.0  # the penalty on the weights, beside the loss summed over the training rows
l1_scale: null  # s: the penalty is s log(1 + |w| / s), which spares weights beyond s
clip: null  # the greatest length of the whole gradient
