# A key's value comes from here or from its group, then the recipe, then the cell's preset, then
# the command line. The optimiser and trainer below are what a model without a recipe gets.
defaults:
  - _self_
  - model: null
  - dataset: null
  - optimizer: adam
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

recipe: paper  # tuned, for dataset=file
preset: true  # false: the recipe alone, without the setting that was chosen for the cell
seed: 0
trials: 0  # to choose model.ordering, optimizer.l1 and optimizer.lr on validation, unless typed

trainer:
  batch_size: 100
  updates_per_epoch: null  # null: one pass over the training rows
  max_epochs: null
  patience: 30  # epochs without a better validation loss
  tolerance: 0.0  # in nats: what those epochs must gain together for training to go on
  average: null  # the decay, per update, of a moving average of the weights, which is what is kept
  members: null  # train this many models one by one, and mix them
  refit: false  # train again with the validation rows too, as far as the best epoch's training loss

# The rest is no part of a run's identity.
results_dir: results
data_dir: ${oc.env:MADE_BENCH_DATA,null}  # null: the user's cache folder
mirror: ${oc.env:MADE_BENCH_MIRROR,null}  # a URL that serves the upstream files by name
device: auto
threads: null  # null: every core, or one for each parallel job
checkpoint_seconds: 15
rerun: false

hydra:
  output_subdir: null
