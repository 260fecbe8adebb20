# How the papers trained each model; docs/reproduction.md lists the departures.
# Keys under `binary` or `real` apply to such data, and those under a data set's name to that set.

made: &made
  optimizer: adadelta
  trainer.patience: 30
  mnist:
    model.hidden: [8000]
    optimizer: adagrad

made_sampling:
  <<: *made
  mnist:
    model.hidden: [8000]
    model.masks: 32
    optimizer: adagrad

nade: &nade
  optimizer: sgd
  optimizer.lr: 0.05
  optimizer.schedule: inverse
  trainer.max_epochs: 500
  trainer.patience: 10
  mnist:
    model.activation: relu
    # Chosen on validation: results/image_trials.csv
    optimizer.lr: 0.01
    optimizer.schedule: linear
    trainer.max_epochs: 30
  real: &rnade
    optimizer: sgd
    optimizer.lr: 0.025
    optimizer.schedule: linear
    optimizer.clip: 5.0
    optimizer.weight_decay: 0.001
    trainer.updates_per_epoch: 10
    trainer.max_epochs: 500
    trainer.patience: null
    model.ordering: natural
  bsds300: &patches
    model.hidden: [512]
    optimizer.lr: 0.001
    optimizer.clip: null
    optimizer.momentum_delay: 1
    trainer.batch_size: 25
    trainer.updates_per_epoch: 1000
    trainer.max_epochs: 1000

fvsbn:
  <<: *nade
  mnist: {}
  bsds300: {}

rnade: &any_rnade
  <<: *rnade
  red_wine:
    trainer.patience: 100  # it overfits early in the schedule
  bsds300: *patches

rnade_mol: *any_rnade

rnade_fv: *any_rnade

rnade_gaussian: *any_rnade

rnade_laplace: *any_rnade

rnade_sas:
  <<: *any_rnade
  optimizer.lr: 0.005
  bsds300:
    <<: *patches
    optimizer.lr: 0.00005
    trainer.max_epochs: 2000

deep_nade:
  optimizer: sgd
  optimizer.lr: 0.004
  optimizer.schedule: linear
  optimizer.nesterov: true
  optimizer.momentum_delay: 1
  trainer.updates_per_epoch: 1000
  trainer.max_epochs: 100
  trainer.patience: null
  real:
    model.hidden: [50]
    optimizer.lr: 0.005
    optimizer.weight_decay: 0.002
    optimizer.clip: 5.0
    trainer.updates_per_epoch: 100
  red_wine: &uci
    model.pretrain_epochs: 20
    trainer.updates_per_epoch: 1000  # as on the binary sets, since the paper gives no length
  white_wine: *uci
  parkinsons: *uci
  nips:
    trainer.patience: 10  # an iteration is 250 passes over its rows, and it overfits within a few
  mnist:
    model.orderings: 128
    model.pretrain_epochs: 20
    optimizer.lr: 0.001
    trainer.batch_size: 1000
    trainer.max_epochs: 200
  bsds300:
    model.hidden: [1000]
    model.components: 10
    model.pretrain_epochs: 50
    optimizer.lr: 0.001
    optimizer.weight_decay: 0.0
    trainer.batch_size: 1000
    trainer.updates_per_epoch: 1000
    trainer.max_epochs: 2000

conv_nade: &conv_nade
  optimizer: adam
  optimizer.lr: 0.0001
  trainer.patience: 10
  mnist:
    model.orderings: estimate  # an exact ordering costs about a PFLOP

conv_deep_nade: *conv_nade

mob:
  optimizer: none
  trainer.max_epochs: 500
  trainer.patience: 10

gaussian: &closed_form
  optimizer: none
  trainer.max_epochs: 1

chow_liu:
  <<: *closed_form
  mnist:
    model.alpha: 0.1  # chosen on validation: results/image_trials.csv
