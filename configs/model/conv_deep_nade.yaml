# ConvNADE+DeepNADE: the two networks' logits are summed.
defaults: [conv_nade, _self_]
dense: [500, 500]
