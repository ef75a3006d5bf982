// The class that a rule would predict at each place, as a picture. The rule scores each class on a grid, and the scores
// are interpolated, so that a coarse grid still gives smooth borders.

import { MARGIN, SIDE } from "./shapes.js";

// `pairs` is the number of places on the grid times the number of cases. A rough picture takes a few milliseconds.
const ROUGH = { pairs: 14_000, pixels: 160 };
const FINE = { pairs: 450_000, pixels: 560 };
const STRIPES = 48; // Across the picture, where the two rules disagree.

// `cost` is a rule's time for a pair, beside the paper's.
const RULES = {
  paper: { cost: 1, scores: (counts, place) => counts.addedInversions(place) },
  nearest: { cost: 0.2, scores: (counts, place) => counts.nearestDistances(place) },
};

// For each pixel, the position among `counts.present` of the class with the lowest score.
function predictions(rule, counts, { pairs, pixels }) {
  const width = counts.present.length;
  const cost = RULES[rule].cost * counts.cases.length * Math.max(width / 4, 1); // Only the lesson has over four classes.
  const cells = Math.min(Math.round(Math.sqrt(pairs / cost)), pixels / 4);
  const step = (SIDE + 2 * MARGIN) / cells;
  const grid = Array.from({ length: cells + 1 }, (_, row) => {
    const scores = new Float64Array((cells + 1) * width);
    for (let column = 0; column <= cells; column++) {
      scores.set(
        RULES[rule].scores(counts, { x: column * step - MARGIN, y: SIDE + MARGIN - row * step }),
        column * width,
      );
    }
    return scores;
  });
  const best = new Uint8Array(pixels * pixels);
  for (let top = 0; top < pixels; top++) {
    const row = (top + 0.5) * cells / pixels;
    const below = grid[Math.floor(row) + 1];
    const scores = grid[Math.floor(row)].map((above, at) => above + (below[at] - above) * (row % 1));
    for (let left = 0; left < pixels; left++) {
      const column = (left + 0.5) * cells / pixels;
      const first = Math.floor(column) * width;
      const share = column - Math.floor(column);
      let lowest = Infinity;
      for (let at = first; at < first + width; at++) {
        const score = scores[at] + (scores[at + width] - scores[at]) * share;
        if (score < lowest) {
          lowest = score;
          best[top * pixels + left] = at - first;
        }
      }
    }
  }
  return best;
}

// The last fine picture serves for as long as only the anchor, the star or the theme changes.
let kept = {};

export function regionsPicture(drawing, counts, rough) {
  const subject = JSON.stringify({ ...drawing, anchor: null, star: null });
  if (subject === kept.subject) return kept.picture;
  if (rough) return paintRegions(drawing, counts, ROUGH);
  kept = { subject, picture: paintRegions(drawing, counts, FINE) };
  return kept.picture;
}

function paintRegions(drawing, counts, effort) {
  const { pixels } = effort;
  const [one, other = one] = drawing.regions.map((rule) => predictions(rule, counts, effort));
  // The bytes of a pixel are red, green, blue and opacity, and a colour is written #rrggbb.
  const colours = counts.present.map((code) => {
    const bytes = `${drawing.classes[code].colour}ff`.match(/\w\w/g).map((digits) => parseInt(digits, 16));
    return new Uint32Array(Uint8Array.from(bytes).buffer)[0];
  });
  const image = new ImageData(pixels, pixels);
  const painted = new Uint32Array(image.data.buffer);
  for (let top = 0, at = 0; top < pixels; top++) {
    for (let left = 0; left < pixels; left++, at++) {
      painted[at] = colours[((top + left) * 2 * STRIPES / pixels & 1 ? other : one)[at]];
    }
  }
  const picture = new OffscreenCanvas(pixels, pixels);
  picture.getContext("2d").putImageData(image, 0, 0);
  return picture;
}
