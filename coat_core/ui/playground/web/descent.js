// The search for the measure with the lowest Γ, as in experiments/playground/descent.py, which supplies its settings.

import { Counts } from "./counts.js";

// Yields each measure that it tries, with its Γ, so that the caller can show the progress and stop the search.
export function* search(drawing, { stretches, powers, scan, stepSizes }) {
  let best = { gamma: Infinity };

  function* tryAll(points) {
    for (const point of points) {
      const measure = { stretch: stretches[point[0]], angle: point[1], p: powers[point[2]] ?? Infinity };
      const { gamma } = new Counts({ ...drawing, ...measure });
      if (gamma < best.gamma) best = { gamma, point };
      yield { gamma, measure };
    }
  }

  yield* tryAll(scan);
  for (const size of stepSizes) {
    let before;
    while (before !== best) {
      before = best;
      const [stretch, angle, power] = best.point;
      yield* tryAll([
        [Math.max(stretch - size, 0), angle, power],
        [Math.min(stretch + size, stretches.length - 1), angle, power],
        [stretch, (angle - size + 180) % 180, power],
        [stretch, (angle + size) % 180, power],
        [stretch, angle, Math.max(power - size, 0)],
        [stretch, angle, Math.min(power + size, powers.length - 1)],
      ]);
    }
  }
}

// The measure that is this share of the way from one to another, turning the shorter way round.
export function between(from, to, share) {
  const turn = (to.angle - from.angle + 270) % 180 - 90;
  return {
    stretch: Math.round(100 * from.stretch * (to.stretch / from.stretch) ** share) / 100,
    angle: Math.round(from.angle + share * turn + 180) % 180,
    p: powerAt(1 - (1 - share) / from.p - share / to.p),
  };
}

// The power at a position of the slider, from 0 for Manhattan to 1 for Chebyshev. It goes in steps of a twentieth.
export function powerAt(position) {
  return Math.round(100 * 20 / Math.round(20 * (1 - position) + 1e-9)) / 100;
}
