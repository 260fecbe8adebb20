# The points that were searched for every committed cell. results/trials.csv has these, and the
# further points that single cells were given.

made:
  - model.hidden: [[500], [500, 500]]
    model.activation: [relu, softplus]
    optimizer.epsilon: [1.0e-5, 1.0e-7]

# On connect4, ocr_letters and web these ran for 20 epochs, and only the best to the end.
made_sampling:
  - model.masks: [8]
    model.conditioning: [false, true]
    optimizer.epsilon: [1.0e-5, 1.0e-7]
  - model.masks: [16, 32]
    optimizer.epsilon: [1.0e-5]
  - model.masks: [unlimited]
    model.valid_masks: [32]
    optimizer.epsilon: [1.0e-5, 1.0e-7]

nade:
  - optimizer.lr: [0.2, 0.1, 0.05, 0.02]
    optimizer.decrease: [0.0, 1.0e-4]

fvsbn:
  - optimizer.lr: [0.5, 0.15, 0.05, 0.015]
    optimizer.decrease: [0.0, 1.0e-4]

# At the length of the authors' example script. Each cell then had up to five longer runs.
deep_nade:
  - optimizer.lr: [0.016, 0.004, 0.001, 0.00025, 0.0000675]
    trainer.updates_per_epoch: [100]
  - dataset: [red_wine]
    optimizer.lr: [0.02]
    optimizer.weight_decay: [0.002, 0.0]
  - dataset: [white_wine, parkinsons]
    optimizer.lr: [0.02]
    optimizer.weight_decay: [0.0]

mob:
  - model.components: [32, 64, 128, 256, 512, 1024]
    model.alpha: [0.01, 0.3]

chow_liu:
  - model.alpha: [1.0e-20, 0.001, 0.01, 0.1]

# Each fold chooses among these. All but the sinh-arcsinh's 0.005 are points of the paper's grid.
rnade_fv: &single_mode
  - dataset: [red_wine]
    optimizer.lr: [0.05, 0.0125]
    optimizer.weight_decay: [0.1, 0.001]
  - optimizer.lr: [0.05, 0.0125]

rnade_gaussian: *single_mode

rnade_laplace: *single_mode

rnade_sas:
  - dataset: [red_wine]
    optimizer.lr: [0.0125, 0.005]
    optimizer.weight_decay: [0.1, 0.001]
  - optimizer.lr: [0.0125, 0.005]

rnade:
  - &red_wine
    dataset: [red_wine]
    model.components: [5, 10]
    optimizer.weight_decay: [0.1, 0.001]
  - optimizer.lr: [0.05]
    model.components: [10, 20]

rnade_mol:
  - *red_wine
  - model.components: [5, 10]
