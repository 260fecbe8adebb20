# The papers' models on cheaper schedules.
extends: paper

made: &impatient
  trainer.max_epochs: 200
  trainer.patience: 10

made_sampling:
  <<: *impatient
  model.valid_masks: 16

nade: *impatient

fvsbn: *impatient

rnade:
  trainer.max_epochs: 100

conv_nade: &conv_nade
  optimizer.lr: 0.001
  optimizer.schedule: linear
  trainer.max_epochs: 40
  trainer.patience: null

conv_deep_nade: *conv_nade

deep_nade:
  trainer.batch_size: 100
  trainer.updates_per_epoch: 100
  trainer.max_epochs: 100
