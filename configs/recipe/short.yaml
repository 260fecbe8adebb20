# The papers' models on cheaper schedules.
extends: paper

fvsbn: &impatient
  trainer.max_epochs: 200
  trainer.patience: 10

made:
  <<: *impatient
  mnist: &averaged
    trainer.average: 0.995
    trainer.max_epochs: 20
    trainer.patience: 3

made_sampling:
  <<: *impatient
  mnist: *averaged
  model.valid_masks: 16

nade:
  <<: *impatient
  mnist:
    trainer.max_epochs: 10
  bsds300: &patches
    model.scale_mean_gradient: false
    optimizer: adam
    optimizer.lr: 0.008
    optimizer.schedule: linear
    trainer.batch_size: 128
    trainer.max_epochs: 20

rnade: &rnade
  trainer.max_epochs: 100
  bsds300: *patches

rnade_mol: *rnade

rnade_fv: *rnade

rnade_gaussian: *rnade

rnade_laplace: *rnade

rnade_sas: *rnade

conv_nade: &conv_nade
  optimizer.lr: 0.001
  optimizer.schedule: linear
  trainer.max_epochs: 40
  trainer.patience: null
  ocr_letters: &muon
    optimizer: muon
    optimizer.lr: 0.002
    optimizer.schedule: linear
    trainer.batch_size: 32
    trainer.max_epochs: 15
  mnist:
    <<: *muon
    trainer.updates_per_epoch: 900
    trainer.max_epochs: 8

conv_deep_nade: *conv_nade

deep_nade:
  trainer.batch_size: 100
  trainer.updates_per_epoch: 100
  trainer.max_epochs: 100
  red_wine: &uci
    model.components: 10
    model.he_start: true
    model.pretrain_epochs: 0
    optimizer.lr: 0.02
    optimizer.weight_decay: 0.0
    trainer.updates_per_epoch: 500
    trainer.max_epochs: 16
  white_wine: &longer
    <<: *uci
    trainer.max_epochs: 40
  parkinsons: *longer
  mnist:
    model.centred: true
    model.he_start: true
    model.pretrain_epochs: 0
    optimizer: adam
    optimizer.lr: 0.003
    optimizer.l1: 8.0
    optimizer.l1_scale: 0.3
    optimizer.schedule: linear
    trainer.average: 0.995
    trainer.batch_size: 500
    trainer.updates_per_epoch: 300
    trainer.max_epochs: 200
