# Order-agnostic NADE, scored as an ensemble (EoNADE).
_target_: made_bench.models.deep_nade.DeepNADE
hidden: [500]
activation: relu
input_mask: true
pretrain_epochs: 0  # for each hidden layer, if there are several
he_start: false
centred: false
valid_masks: 10000
orderings: 16
distribution: mog  # for real values
components: 20
scale_mean_gradient: true
