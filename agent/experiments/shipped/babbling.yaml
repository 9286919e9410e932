description: >-
  Which way of babbling teaches the arm most? Every robot has worn gears, and is scored by the
  referee on the same open-loop reaches after the same numbers of postures.
seeds: 6
shared: foveation
until: exploration
set:
  body: {backlash_deg: 0.5, sag_deg: 1}
  review.every: null
  stages.foveation.pass: {success_rate: null, error_px: null, trials: {at_least: 3}}
  stages.exploration.pass: {error_mm: null, experience: {reaches: 38}}
evaluate:
  reach: {trials: 6, at_postures: [26, 38]}
conditions:
  uniform: {learning.babbling: uniform}
  goal: {learning.babbling: goal}
  curiosity: {learning.babbling: curiosity}
