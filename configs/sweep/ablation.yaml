# The tuned MADE with four members, then without one ingredient at a time: see docs/tuned.md.
made:
  - &whole {trainer.members: [4]}
  - {<<: *whole, optimizer.l1: [0.0]}
  - {<<: *whole, optimizer.l1_scale: [null]}
  - {<<: *whole, model.ordering: [random]}
  - {<<: *whole, trainer.members: [null]}
  - {<<: *whole, trainer.average: [null]}
  - {<<: *whole, model.centred: [false]}
  - {<<: *whole, model.even_degrees: [false]}
  - {<<: *whole, model.dropout: [0.0]}
