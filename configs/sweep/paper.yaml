# The papers' full grids on the UCI sets. Each model has a list of grids; a data set that some of
# them name takes only those.

made:
  - &made
    model.hidden: [[500], [500, 500]]
    model.activation: [relu, softplus]
    model.conditioning: [false, true]
    optimizer.epsilon: [1.0e-5, 1.0e-7, 1.0e-9]

made_sampling:
  - <<: *made
    model.masks: [8, 16, 32, unlimited]

# The paper's rates r and decrease constants g are per example. For batches of 100 with momentum
# 0.9 they become 10 r and 100 g.
nade: &nade
  - optimizer.lr: [0.5, 0.05, 0.005]
    optimizer.decrease: [0.0, 1.0e-4, 0.1]

fvsbn: *nade

# The table's row has one hidden layer. The paper also tried two and three, with pretraining:
# add model.hidden=[500,500],[500,500,500] model.pretrain_epochs=20.
deep_nade:
  - optimizer.lr: [0.016, 0.004, 0.001, 0.00025, 0.0000675]
  - dataset: [red_wine, white_wine, parkinsons]
    optimizer.lr: [0.02, 0.005, 0.002, 0.0005]
    optimizer.weight_decay: [0.02, 0.002, 0.0]

mob:
  - model.components: [32, 64, 128, 256, 512, 1024]

chow_liu:
  - model.alpha: [1.0e-20, 0.001, 0.01, 0.1]

rnade_fv: &single_mode
  - &rnade
    optimizer.lr: [0.1, 0.05, 0.025, 0.0125]
    optimizer.weight_decay: [2.0, 1.0, 0.1, 0.01, 0.001, 0.0]

rnade_gaussian: *single_mode

rnade_laplace: *single_mode

rnade_sas: *single_mode

rnade: &mixture
  - <<: *rnade
    model.components: [2, 5, 10, 20]

rnade_mol: *mixture
