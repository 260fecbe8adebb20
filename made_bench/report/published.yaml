# The papers' tables. `nll` is the published test NLL in nats, in the order of `datasets`; a table
# of sign -1 prints log-likelihoods. Runs of `model` with that `scoring` fill a row, if they were
# trained with its `settings` and the table's `common` ones; a row with no model is published only.
# `if_empty` says why a column has no figures of ours, and `section` names the file of its rows.
# A table with `searched` keys holds means over ten folds, each of which chose their values.
tables:
  - name: made_table4
    source: MADE Table 4
    title: Negative log-likelihood on the binary UCI sets (Germain et al. 2015, Table 4)
    section: binary_uci
    datasets: [adult, connect4, dna, mushrooms, nips, ocr_letters, rcv1, web]
    if_empty: &if_empty
      rcv1: No copy of rcv1 could be had when the committed rows were computed.
    rows:
      - label: MoBernoullis
        model: mob
        note: &smoothed Ours is smoothed, which lets many more components pay.
        nll: [20.44, 23.41, 98.19, 14.46, 290.02, 40.56, 47.59, 30.16]
      - label: RBM
        nll: [16.26, 22.66, 96.74, 15.15, 277.37, 43.05, 48.88, 29.38]
      - label: FVSBN
        model: fvsbn
        nll: [13.17, 12.39, 83.64, 10.27, 276.88, 39.30, 49.84, 29.35]
      - label: NADE (fixed order)
        model: nade
        nll: [13.19, 11.99, 84.81, 9.81, 273.08, 27.22, 46.66, 28.39]
      - label: EoNADE 1hl (16 ord.)
        model: deep_nade
        scoring: {orderings: 16}
        nll: [13.19, 12.58, 82.31, 9.69, 272.39, 27.32, 46.12, 27.87]
      - label: DARN
        nll: [13.19, 11.91, 81.04, 9.55, 274.68, 28.17, 46.10, 28.83]
        notes: {ocr_letters: &darn DARN's figure is a sampling estimate., rcv1: *darn, web: *darn}
      - label: MADE
        model: made
        nll: [13.12, 11.90, 83.63, 9.68, 280.25, 28.34, 47.10, 28.53]
      - label: MADE mask sampling
        model: made_sampling
        scoring: {test_masks: 1000}
        nll: [13.13, 11.90, 79.66, 9.69, 277.28, 30.04, 46.74, 28.25]
        notes: &supplement {nips: The MADE paper's supplement prints 275.92 for mask sampling on nips.}

  - name: nade_table2
    source: NADE Table 2
    title: Log-likelihood on the binary UCI sets (Uria et al. 2016, Table 2)
    section: binary_uci
    sign: -1
    datasets: [adult, connect4, dna, mushrooms, nips, ocr_letters, rcv1, web]
    if_empty: *if_empty
    rows:
      - label: MoB
        model: mob
        note: *smoothed
        nll: [20.44, 23.41, 98.19, 14.46, 290.02, 40.56, 47.59, 30.16]
      - label: RBM
        nll: [16.26, 22.66, 96.74, 15.15, 277.37, 43.05, 48.88, 29.38]
      - label: FVSBN
        model: fvsbn
        nll: [13.17, 12.39, 83.64, 10.27, 276.88, 39.30, 49.84, 29.35]
      - label: NADE
        model: nade
        nll: [13.19, 11.99, 84.81, 9.81, 273.08, 27.22, 46.66, 28.39]
      - label: Chow-Liu
        model: chow_liu
        nll: [18.51, 20.57, 87.72, 20.99, 281.01, 48.87, 55.60, 33.92]
      - label: MADE
        model: made
        nll: [13.12, 11.90, 83.63, 9.68, 280.25, 28.34, 47.10, 28.53]
      - label: MADE-E
        model: made_sampling
        scoring: {test_masks: 1000}
        nll: [13.13, 11.90, 79.66, 9.69, 277.28, 30.04, 46.74, 28.25]
        notes: *supplement
      - label: NADE-E
        model: deep_nade
        scoring: {orderings: 16}
        nll: [13.19, 12.58, 82.31, 9.69, 272.39, 27.32, 46.12, 27.87]

  - name: made_table6
    source: MADE Table 6
    title: Negative log-likelihood on binarized MNIST (Germain et al. 2015, Table 6)
    section: images
    recipes: [paper, short]
    datasets: [mnist]
    rows:
      - label: "RBM (500 h, 25 CD steps)"
        notes: &estimate {mnist: The published figure is an estimate.}
        nll: [86.34]
      - label: DBM 2hl
        notes: *estimate
        nll: [84.62]
      - label: DBN 2hl
        notes: *estimate
        nll: [84.55]
      - label: DARN nh=500
        notes: *estimate
        nll: [84.71]
      - label: "DARN nh=500, adaNoise"
        notes: *estimate
        nll: [84.13]
      - label: MoBernoullis K=10
        model: mob
        settings: {model.components: 10}
        nll: [168.95]
      - label: MoBernoullis K=500
        model: mob
        settings: {model.components: 500}
        nll: [137.64]
      - label: NADE 1hl (fixed order)
        model: nade
        nll: [88.33]
      - label: EoNADE 1hl (128 orderings)
        model: deep_nade
        scoring: {orderings: 128}
        nll: [87.71]
      - label: EoNADE 2hl (128 orderings)
        model: deep_nade
        settings: {model.hidden: [500, 500]}
        scoring: {orderings: 128}
        nll: [85.10]
      - label: MADE 1hl (1 mask)
        model: made
        nll: [88.40]
      - label: MADE 2hl (1 mask)
        model: made
        settings: {model.hidden: [8000, 8000]}
        nll: [89.59]
      - label: MADE 1hl (32 masks)
        model: made_sampling
        nll: [88.04]
      - label: MADE 2hl (32 masks)
        model: made_sampling
        settings: {model.hidden: [8000, 8000]}
        nll: [86.64]

  - name: nade_table3
    source: NADE Table 3
    title: Negative log-likelihood on binarized MNIST (Uria et al. 2016, Table 3)
    section: images
    recipes: [paper, short]
    datasets: [mnist]
    rows:
      - label: MoBernoullis K=10
        model: mob
        settings: {model.components: 10}
        nll: [168.95]
      - label: MoBernoullis K=500
        model: mob
        settings: {model.components: 500}
        nll: [137.64]
      - label: "RBM (500 h, 25 CD steps)"
        notes: *estimate
        nll: [86.34]
      - label: DBN 2hl
        notes: *estimate
        nll: [84.55]
      - label: Chow-Liu tree
        model: chow_liu
        nll: [134.99]
      - label: MADE 2hl (32 masks)
        model: made_sampling
        settings: {model.hidden: [8000, 8000]}
        nll: [86.64]
      - label: DARN nh=500
        notes: *estimate
        nll: [84.71]
      - label: DARN nh=500 (adaNoise)
        notes: *estimate
        nll: [84.13]
      - label: NADE (fixed order)
        model: nade
        nll: [88.33]
      - label: DeepNADE 1hl (no input masks)
        model: deep_nade
        settings: {model.input_mask: false}
        scoring: {orderings: single}
        nll: [99.37]
      - label: DeepNADE 2hl (no input masks)
        model: deep_nade
        settings: {model.hidden: [500, 500], model.input_mask: false}
        scoring: {orderings: single}
        nll: [95.33]
      - label: DeepNADE 1hl
        model: deep_nade
        scoring: {orderings: single}
        nll: [92.17]
      - label: DeepNADE 2hl
        model: deep_nade
        settings: {model.hidden: [500, 500]}
        scoring: {orderings: single}
        nll: [89.17]
      - label: DeepNADE 3hl
        model: deep_nade
        settings: {model.hidden: [500, 500, 500]}
        scoring: {orderings: single}
        nll: [89.38]
      - label: DeepNADE 4hl
        model: deep_nade
        settings: {model.hidden: [500, 500, 500, 500]}
        scoring: {orderings: single}
        nll: [89.60]
      - label: EoNADE 1hl (2 orderings)
        model: deep_nade
        scoring: {orderings: 2}
        nll: [90.69]
      - label: EoNADE 1hl (128 orderings)
        model: deep_nade
        scoring: {orderings: 128}
        nll: [87.71]
      - label: EoNADE 2hl (2 orderings)
        model: deep_nade
        settings: {model.hidden: [500, 500]}
        scoring: {orderings: 2}
        nll: [87.96]
      - label: EoNADE 2hl (128 orderings)
        model: deep_nade
        settings: {model.hidden: [500, 500]}
        scoring: {orderings: 128}
        nll: [85.10]

  - name: nade_table4
    source: NADE Table 4
    title: Negative log-likelihood on binarized MNIST; ConvNADE mixes 128 orderings (Uria et al. 2016, Table 4)
    section: images
    recipes: [paper, short]
    datasets: [mnist]
    rows:
      - label: DRAW (without attention)
        notes: &bound {mnist: The published figure is an upper bound.}
        nll: [87.40]
      - label: DRAW
        notes: *bound
        nll: [80.97]
      - label: Pixel RNN
        nll: [79.20]
      - label: ConvNADE+DeepNADE (no input masks)
        model: conv_deep_nade
        settings: {model.input_mask: false}
        scoring: {orderings: 128}
        nll: [85.25]
      - label: ConvNADE
        model: conv_nade
        scoring: {orderings: 128}
        nll: [81.30]
      - label: ConvNADE+DeepNADE
        model: conv_deep_nade
        scoring: {orderings: 128}
        nll: [80.82]

  - name: made_figure2
    source: MADE Figure 2
    title: Negative log-likelihood on binarized MNIST with 500 units; published figures are read from the plot (Germain et al. 2015, Figure 2)
    section: images
    recipes: [paper, short]
    datasets: [mnist]
    extendable: false
    common: {model.hidden: [500], optimizer.lr: 0.05}
    rows:
      - {label: 1 mask, model: made, settings: {model.masks: 1}, nll: [94.71]}
      - {label: 2 masks, model: made, settings: {model.masks: 2}, nll: [93.88]}
      - {label: 3 masks, model: made, settings: {model.masks: 3}, nll: [93.50]}
      - {label: 4 masks, model: made, settings: {model.masks: 4}, nll: [93.42]}
      - {label: 5 masks, model: made, settings: {model.masks: 5}, nll: [93.35]}
      - {label: 6 masks, model: made, settings: {model.masks: 6}, nll: [93.16]}
      - {label: 7 masks, model: made, settings: {model.masks: 7}, nll: [93.16]}
      - {label: 8 masks, model: made, settings: {model.masks: 8}, nll: [93.26]}
      - {label: 9 masks, model: made, settings: {model.masks: 9}, nll: [93.43]}
      - {label: 10 masks, model: made, settings: {model.masks: 10}, nll: [93.44]}
      - {label: 11 masks, model: made, settings: {model.masks: 11}, nll: [93.89]}
      - {label: 12 masks, model: made, settings: {model.masks: 12}, nll: [93.78]}
      - {label: 13 masks, model: made, settings: {model.masks: 13}, nll: [93.91]}
      - {label: 14 masks, model: made, settings: {model.masks: 14}, nll: [94.07]}
      - {label: 15 masks, model: made, settings: {model.masks: 15}, nll: [94.09]}
      - {label: 16 masks, model: made, settings: {model.masks: 16}, nll: [94.19]}
      - {label: 18 masks, model: made, settings: {model.masks: 18}, nll: [94.33]}
      - {label: 20 masks, model: made, settings: {model.masks: 20}, nll: [94.67]}
      - {label: 22 masks, model: made, settings: {model.masks: 22}, nll: [94.64]}
      - {label: 24 masks, model: made, settings: {model.masks: 24}, nll: [94.94]}
      - {label: 26 masks, model: made, settings: {model.masks: 26}, nll: [95.11]}
      - {label: 28 masks, model: made, settings: {model.masks: 28}, nll: [95.15]}
      - {label: 30 masks, model: made, settings: {model.masks: 30}, nll: [95.34]}
      - {label: 32 masks, model: made, settings: {model.masks: 32}, nll: [95.46]}
      - {label: 36 masks, model: made, settings: {model.masks: 36}, nll: [95.62]}
      - {label: 40 masks, model: made, settings: {model.masks: 40}, nll: [95.85]}
      - {label: 44 masks, model: made, settings: {model.masks: 44}, nll: [96.06]}
      - {label: 48 masks, model: made, settings: {model.masks: 48}, nll: [96.16]}
      - {label: 52 masks, model: made, settings: {model.masks: 52}, nll: [96.27]}
      - {label: 56 masks, model: made, settings: {model.masks: 56}, nll: [96.51]}
      - {label: 60 masks, model: made, settings: {model.masks: 60}, nll: [96.60]}
      - {label: 64 masks, model: made, settings: {model.masks: 64}, nll: [96.74]}

  - name: nade_table6
    source: NADE Table 6, mean of ten folds
    title: Log-likelihood on the real-valued UCI sets (Uria et al. 2016, Table 6)
    section: real_uci
    sign: -1
    datasets: [red_wine, white_wine, parkinsons]
    searched: &searched [optimizer.lr, optimizer.weight_decay, model.components]
    rows:
      - label: Gaussian
        model: gaussian
        nll: [13.18, 13.20, 10.85]
      - label: MFA
        nll: [10.19, 10.73, 1.99]
      - label: RNADE-FV
        model: rnade_fv
        nll: [12.29, 12.50, 8.87]
      - label: RNADE-Gaussian
        model: rnade_gaussian
        nll: [11.99, 12.20, 3.47]
      - label: RNADE-SAS
        model: rnade_sas
        nll: [9.86, 11.22, 3.07]
      - label: RNADE-MoG
        model: rnade
        note: &outlier With Gaussian tails one outlying test row can dominate a fold, as in the committed white_wine cell.
        nll: [9.36, 10.23, 0.90]
      - label: RNADE-MoL
        model: rnade_mol
        nll: [9.46, 10.38, 2.63]

  - name: nade2014_table3
    source: Uria et al. 2014 Table 3, mean of ten folds
    title: Log-likelihood on the real-valued UCI sets, with order-agnostic RNADE (Uria et al. 2014, Table 3)
    section: real_uci
    recipes: [paper, short]
    sign: -1
    datasets: [red_wine, white_wine, parkinsons]
    searched: *searched
    rows:
      - label: Gaussian
        model: gaussian
        nll: [13.18, 13.20, 10.85]
      - label: MFA
        nll: [10.19, 10.73, 1.99]
      - label: RNADE (fixed)
        model: rnade
        note: *outlier
        nll: [9.36, 10.23, 0.90]
      - label: RNADE 1hl
        model: deep_nade
        scoring: {orderings: single}
        nll: [9.49, 10.35, 2.67]
      - label: RNADE 2hl
        model: deep_nade
        settings: {model.hidden: [50, 50]}
        scoring: {orderings: single}
        nll: [9.63, 10.23, 2.19]
      - label: RNADE 3hl
        model: deep_nade
        settings: {model.hidden: [50, 50, 50]}
        scoring: {orderings: single}
        nll: [9.54, 10.21, 2.13]
      - label: RNADE 1hl 2 ord.
        model: deep_nade
        scoring: {orderings: 2}
        nll: [9.07, 10.03, 1.97]
      - label: RNADE 2hl 2 ord.
        model: deep_nade
        settings: {model.hidden: [50, 50]}
        scoring: {orderings: 2}
        nll: [9.13, 9.84, 1.42]
      - label: RNADE 3hl 2 ord.
        model: deep_nade
        settings: {model.hidden: [50, 50, 50]}
        scoring: {orderings: 2}
        nll: [8.93, 9.79, 1.39]
      - label: RNADE 1hl 16 ord.
        model: deep_nade
        scoring: {orderings: 16}
        nll: [8.95, 9.94, 1.73]
      - label: RNADE 2hl 16 ord.
        model: deep_nade
        settings: {model.hidden: [50, 50]}
        scoring: {orderings: 16}
        nll: [8.98, 9.69, 1.16]
      - label: RNADE 3hl 16 ord.
        model: deep_nade
        settings: {model.hidden: [50, 50, 50]}
        scoring: {orderings: 16}
        nll: [8.76, 9.67, 1.13]

  - name: nade_table7
    source: NADE Table 7
    title: Log-likelihood on 8 x 8 patches of BSDS300 (Uria et al. 2016, Table 7)
    section: patches
    recipes: [paper, short]
    sign: -1
    datasets: [bsds300]
    rows:
      - label: MoG K=200 (Zoran and Weiss)
        notes: &all_images {bsds300: Trained on all 200 images.}
        nll: [-152.80]
      - label: MoG K=100
        nll: [-144.70]
      - label: MoG K=200
        nll: [-150.40]
      - label: MoG K=300
        nll: [-150.40]
      - label: RNADE-FV h=512
        model: rnade_fv
        settings: {model.hidden: [512]}
        nll: [-100.30]
      - label: RNADE-Gaussian h=512
        model: rnade_gaussian
        settings: {model.hidden: [512]}
        nll: [-143.90]
      - label: RNADE-Laplace h=512
        model: rnade_laplace
        settings: {model.hidden: [512]}
        nll: [-145.90]
      - label: RNADE-SAS h=512
        model: rnade_sas
        settings: {model.hidden: [512]}
        nll: [-148.50]
      - label: RNADE-MoG K=2 h=512
        model: rnade
        settings: {model.components: 2, model.hidden: [512]}
        nll: [-149.50]
      - label: RNADE-MoG K=2 h=1024
        model: rnade
        settings: {model.components: 2, model.hidden: [1024]}
        nll: [-150.30]
      - label: RNADE-MoG K=5 h=512
        model: rnade
        settings: {model.components: 5, model.hidden: [512]}
        nll: [-152.40]
      - label: RNADE-MoG K=5 h=1024
        model: rnade
        settings: {model.components: 5, model.hidden: [1024]}
        nll: [-152.70]
      - label: RNADE-MoG K=10 h=512
        model: rnade
        settings: {model.components: 10, model.hidden: [512]}
        nll: [-153.50]
      - label: RNADE-MoG K=10 h=1024
        model: rnade
        settings: {model.components: 10, model.hidden: [1024]}
        nll: [-153.70]
      - label: RNADE-MoL K=2 h=512
        model: rnade_mol
        settings: {model.components: 2, model.hidden: [512]}
        nll: [-149.30]
      - label: RNADE-MoL K=2 h=1024
        model: rnade_mol
        settings: {model.components: 2, model.hidden: [1024]}
        nll: [-150.10]
      - label: RNADE-MoL K=5 h=512
        model: rnade_mol
        settings: {model.components: 5, model.hidden: [512]}
        nll: [-151.50]
      - label: RNADE-MoL K=5 h=1024
        model: rnade_mol
        settings: {model.components: 5, model.hidden: [1024]}
        nll: [-151.40]
      - label: RNADE-MoL K=10 h=512
        model: rnade_mol
        settings: {model.components: 10, model.hidden: [512]}
        nll: [-152.30]
      - label: RNADE-MoL K=10 h=1024
        model: rnade_mol
        settings: {model.components: 10, model.hidden: [1024]}
        nll: [-152.50]

  - name: nade2014_table4
    source: Uria et al. 2014 Table 4
    title: Log-likelihood on 8 x 8 patches of BSDS300, with order-agnostic RNADE (Uria et al. 2014, Table 4)
    section: patches
    recipes: [paper, short]
    sign: -1
    datasets: [bsds300]
    rows:
      - label: MoG K=200 (Zoran and Weiss)
        notes: *all_images
        nll: [-152.80]
      - label: RNADE 1hl (fixed order)
        model: rnade
        nll: [-152.10]
      - label: RNADE 1hl
        model: deep_nade
        scoring: {orderings: single}
        nll: [-143.20]
      - label: RNADE 2hl
        model: deep_nade
        settings: {model.hidden: [1000, 1000]}
        scoring: {orderings: single}
        nll: [-149.20]
      - label: RNADE 3hl
        model: deep_nade
        settings: {model.hidden: [1000, 1000, 1000]}
        scoring: {orderings: single}
        nll: [-152.00]
      - label: RNADE 4hl
        model: deep_nade
        settings: {model.hidden: [1000, 1000, 1000, 1000]}
        scoring: {orderings: single}
        nll: [-153.60]
      - label: RNADE 5hl
        model: deep_nade
        settings: {model.hidden: [1000, 1000, 1000, 1000, 1000]}
        scoring: {orderings: single}
        nll: [-154.70]
      - label: RNADE 6hl
        model: deep_nade
        settings: {model.hidden: [1000, 1000, 1000, 1000, 1000, 1000]}
        scoring: {orderings: single}
        nll: [-155.20]
      - label: EoRNADE 6hl 2 ord.
        model: deep_nade
        settings: {model.hidden: [1000, 1000, 1000, 1000, 1000, 1000]}
        scoring: {orderings: 2}
        nll: [-156.00]
      - label: EoRNADE 6hl 32 ord.
        model: deep_nade
        settings: {model.hidden: [1000, 1000, 1000, 1000, 1000, 1000]}
        scoring: {orderings: 32}
        nll: [-157.00]

  # These are ours alone.
  - name: mnist_estimates
    title: Stochastic estimates of a single ordering's NLL, which do not compare with ensembles
    section: images
    recipes: [paper, short]
    datasets: [mnist]
    extendable: false
    rows:
      - label: DeepNADE 2hl (estimate)
        model: deep_nade
        settings: {model.hidden: [500, 500]}
        scoring: {orderings: estimate}
      - label: ConvNADE (estimate)
        model: conv_nade
        scoring: {orderings: estimate}
      - label: ConvNADE+DeepNADE (estimate)
        model: conv_deep_nade
        scoring: {orderings: estimate}

  - name: conv_nade_ocr
    title: Exact negative log-likelihood of the small ConvNADE
    section: images
    recipes: [paper, short]
    datasets: [ocr_letters]
    extendable: false
    rows:
      - label: ConvNADE (one ordering)
        model: conv_nade
        scoring: {orderings: single}
      - label: ConvNADE (2 orderings)
        model: conv_nade
        scoring: {orderings: 2}
      - label: ConvNADE (16 orderings)
        model: conv_nade
        scoring: {orderings: 16}

  - name: tuned
    source: the best figure that we could confirm in a paper
    title: Exact negative log-likelihood with recipe=tuned, beside the best figure that we could confirm in any paper
    section: tuned
    recipes: [tuned]
    datasets: [adult, connect4, dna, mushrooms, nips, ocr_letters, web]
    extendable: false
    rows:
      - label: MADE (tuned)
        model: made
        nll: [13.12, 11.68, 79.66, 9.40, 271.11, 26.43, 27.87]
        notes:
          adult: MADE (Germain et al. 2015, Table 4).
          connect4: &rws RWS-NADE, a sampling estimate (Bornschein et al. 2016, Table 1).
          dna: MADE with mask sampling (Germain et al. 2015, Table 4).
          mushrooms: BiHM, a sampling estimate (Bornschein et al. 2016, Table 1).
          nips: *rws
          ocr_letters: *rws
          web: EoNADE (Uria et al. 2014).
  - name: tuned_mnist
    source: the best NADE without convolutions
    title: Exact negative log-likelihood on binarized MNIST with recipe=tuned, beside the best published NADE without convolutions
    section: tuned
    recipes: [tuned]
    datasets: [mnist]
    extendable: false
    rows:
      - label: MADE (tuned)
        model: made
        nll: [85.10]
        notes: &eonade
          mnist: EoNADE 2hl with 128 orderings (Uria et al. 2016, Table 3). The best published MADE is 86.64.
      - label: NADE (tuned)
        model: nade
        nll: [85.10]
        notes: *eonade
