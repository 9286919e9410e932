description: The experiments of the two papers, each on the same few robots.
seeds: {from: 700, to: 707}
until: exploration
shared: exploration

conditions:
  fig2:
    protocols:
      static_map: {samples: 150, fewer: [25], trials: 10}
  fig4:
    protocols:
      perturbation:
        trials: 2
        estimators:
          - analytic
          - broyden_offline
          - correlation_offline
          - direct_inverse_offline
          - broyden_online
          - correlation_online
          - direct_inverse_online
          - chain
          - analytic_miscalibrated
          - broyden_online_slight
  fig5:
    protocols:
      conditioning:
        trials: 2
        laws: [sequence, at_once, classical, chain, sequence_hasty, classical_hasty]
  fig7:
    protocols:
      open_loop: {samples: 150, fewer: [25], trials: 6}
      closing: {trials: 3}
  task:
    protocols:
      task_replay: {swaps: 1, shifts: 1}
  table1:
    protocols:
      joint_errors: {trials: 30}
  imitation:
    protocols:
      imitation: {trials: 7}
