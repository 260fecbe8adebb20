# Order-agnostic NADE with the paper's eight convolutional layers: these four, and their mirror image.
_target_: made_bench.models.conv_nade.ConvNADE
hidden: [64, 64, 64, 64]
kernels: [8, 4, 6, 7]  # they shrink to fit a smaller image
dense: []
input_mask: true
valid_masks: 10000
orderings: 16
