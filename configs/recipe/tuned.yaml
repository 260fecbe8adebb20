# The default for dataset=file: see docs/tuned.md. The settings were chosen on validation.

rnade_fv: &adam
  optimizer: adam
  optimizer.lr: 0.003
  trainer.average: 0.99
  trainer.max_epochs: 500
  trainer.patience: 20

rnade_gaussian: *adam

rnade_laplace: *adam

rnade_sas: *adam

rnade_mol: *adam

nade: &fixed_order
  <<: *adam
  model.distribution: logistic

made:
  <<: *fixed_order
  model.centred: true
  model.even_degrees: true
  optimizer.lr: 0.01
  optimizer.l1: 3.0
  optimizer.l1_scale: 0.3
  trainer.patience: 5
  trainer.tolerance: 0.005
  trainer.members: 6
  trials: 10

made_sampling:
  <<: *fixed_order
  model.masks: 16

rnade: *fixed_order

fvsbn: *fixed_order

deep_nade:
  <<: *fixed_order
  model.hidden: [256]
  model.components: 10
  model.valid_masks: 2000
  trainer.batch_size: 256
  trainer.updates_per_epoch: 25
  trainer.max_epochs: 1000
  binary:  # on the mixed tables that were tried, none of these gained
    model.centred: true
    model.he_start: true  # small weights would fall to the penalty before they had learned
    optimizer.lr: 0.005
    optimizer.l1: 0.25
    optimizer.l1_scale: 0.3
    trainer.average: 0.998
    trainer.tolerance: 0.01
    trials: 4

conv_nade: &conv_nade
  optimizer: adam
  trainer.average: 0.99
  trainer.max_epochs: 500
  trainer.patience: 20

conv_deep_nade: *conv_nade

mob:
  optimizer: none
  trainer.max_epochs: 500
  trainer.patience: 10

chow_liu: &closed_form
  optimizer: none
  trainer.max_epochs: 1

gaussian: *closed_form
