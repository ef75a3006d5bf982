// Γ and ΔΓ of a drawing, quickly enough to follow the pointer. Python is the authority, and a test compares the two.

const MOST_CASES = 512; // A distance's key and a case's position then fit in one float, which sorts natively.
const float = new Float64Array(1);
const floatHalves = new Uint32Array(float.buffer);

// Ties are decided as in measures/keys.py: a key keeps 32 bits of the mantissa, rounded to nearest.
function keyOf(separation) {
  float[0] = separation;
  return floatHalves[1] * 4096 + Math.floor((floatHalves[0] + 0x80000) / 0x100000);
}

// A number that rises with Minkowski's distance, and saves taking its root.
function separation(along, across, p) {
  if (p === 2) return along * along + across * across;
  if (p === 1) return Math.abs(along) + Math.abs(across);
  if (p === Infinity) return Math.max(Math.abs(along), Math.abs(across));
  return Math.abs(along) ** p + Math.abs(across) ** p;
}

export function length(along, across, p) {
  return separation(along, across, p) ** (p === Infinity ? 1 : 1 / p);
}

// Count the pairs on a line in which the less alike case is at least as near. `grades` has each class's rank by its
// difference from the anchor's outcome, and is 0 for the anchor's own.
function inversionsOn({ keys, codes }, grades) {
  const lessAlike = new Array(grades.length).fill(0); // For each grade, the cases so far that have a higher one.
  let strict = 0;
  let all = 0;
  let onTheSpot = 0;
  for (let start = 0, end = 0; start < keys.length; start = end) {
    while (end < keys.length && keys[end] === keys[start]) end++;
    for (let at = start; at < end; at++) strict += lessAlike[grades[codes[at]]];
    for (let at = start; at < end; at++) {
      for (let grade = 0; grade < grades[codes[at]]; grade++) lessAlike[grade]++;
    }
    for (let at = start; at < end; at++) all += lessAlike[grades[codes[at]]];
    if (keys[start] === 0) onTheSpot = lessAlike[0];
  }
  return { all, strict, onTheSpot, lessAlike };
}

// The first position whose key is not below this one.
function positionOf(keys, key) {
  let low = 0;
  let high = keys.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keys[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Counts {
  // A drawing has `grades` only if its outcomes are numbers. Classes are equal or not.
  constructor({ cases, classes, grades, stretch, angle, p }) {
    Object.assign(this, { cases, stretch, p });
    this.cosine = Math.cos(angle * (Math.PI / 180));
    this.sine = Math.sin(angle * (Math.PI / 180));
    this.grades = grades ?? classes.map((_, one) => classes.map((_, other) => Number(one !== other)));
    this.sizes = classes.map((_, code) => cases.filter((each) => each.code === code).length);
    this.present = [...classes.keys()].filter((code) => this.sizes[code]);
    this.points = cases.map((each) => this.bent(each));
    this.words = new Float64Array(cases.length);
    this.lines = cases.map((each) => this.lineFrom(each));

    const totals = { gamma: 0, bound: 0, wrong: 0, comparable: 0 };
    this.perCase = cases.map(({ code }, anchor) => {
      const grades = this.grades[code];
      const { all, strict, onTheSpot, lessAlike } = inversionsOn(this.lines[anchor], grades);
      const bound = this.sizes.reduce((sum, size, other) => sum + size * lessAlike[grades[other]], 0);
      totals.gamma += all;
      totals.bound += bound;
      // The rate counts a tie as half, and leaves out the pairs that hold the anchor itself.
      totals.wrong += (strict + all - onTheSpot) / 2;
      totals.comparable += bound - lessAlike[0];
      return all;
    });
    Object.assign(this, totals);
    this.rate = totals.wrong / totals.comparable;
    this.gammaMax = cases.length ** 2 * Math.max(cases.length - 1, 0) / 2;
    this.gammaCls = cases.length ** 3 / 4;
  }

  // Coordinates along and across the unit circle, in which the measure is a plain Minkowski distance.
  bent({ x, y }) {
    return { along: (x * this.cosine + y * this.sine) / this.stretch, across: y * this.cosine - x * this.sine };
  }

  distance(one, other) {
    const { along, across } = this.bent({ x: one.x - other.x, y: one.y - other.y });
    return length(along, across, this.p);
  }

  // The cases by rising distance from a place: their positions, keys and classes.
  lineFrom(place) {
    const { along, across } = this.bent(place);
    const { points, words, cases, p } = this;
    for (let at = 0; at < words.length; at++) {
      words[at] = keyOf(separation(points[at].along - along, points[at].across - across, p)) * MOST_CASES + at;
    }
    words.sort();
    const line = { order: new Array(words.length), keys: new Array(words.length), codes: new Array(words.length) };
    for (let at = 0; at < words.length; at++) {
      line.keys[at] = Math.floor(words[at] / MOST_CASES);
      line.order[at] = words[at] - line.keys[at] * MOST_CASES;
      line.codes[at] = cases[line.order[at]].code;
    }
    return line;
  }

  // The anchor's intruders and displaced cases, nearest first.
  rolesAround(anchor) {
    const { order, keys, codes } = this.lines[anchor];
    const grades = codes.map((code) => this.grades[this.cases[anchor].code][code]);
    // For each grade, the keys of its nearest and its farthest case.
    const ends = [...new Set(grades)].map((grade) => {
      return { grade, nearest: keys[grades.indexOf(grade)], farthest: keys[grades.lastIndexOf(grade)] };
    });
    const intrudes = (at) => ends.some(({ grade, farthest }) => grade < grades[at] && keys[at] <= farthest);
    const isDisplaced = (at) => ends.some(({ grade, nearest }) => grade > grades[at] && nearest <= keys[at]);
    return {
      intruders: order.filter((_, at) => intrudes(at)),
      displaced: order.filter((each, at) => each !== anchor && isDisplaced(at)),
    };
  }

  // The share of the cases whose nearest other case has their class. Equally near cases vote, and a draw is shared.
  nearestScore() {
    const credits = this.lines.map(({ order, keys, codes }, anchor) => {
      const votes = this.sizes.map(() => 0);
      for (let at = 0; at < keys.length && keys[at] <= keys[1]; at++) {
        if (order[at] !== anchor) votes[codes[at]]++;
      }
      const most = Math.max(...votes);
      return votes[this.cases[anchor].code] === most ? 1 / votes.filter((each) => each === most).length : 0;
    });
    return credits.reduce((sum, credit) => sum + credit, 0) / credits.length;
  }

  // For each class that is present, the distance from a place to its nearest case.
  nearestDistances(place) {
    const { along, across } = this.bent(place);
    const least = this.sizes.map(() => Infinity);
    this.points.forEach((point, at) => {
      const { code } = this.cases[at];
      least[code] = Math.min(least[code], separation(point.along - along, point.across - across, this.p));
    });
    return this.present.map((code) => least[code] ** (this.p === Infinity ? 1 : 1 / this.p));
  }

  // ΔΓ: for each class that is present, the inversions that a new case of that class would add at a place.
  addedInversions(place) {
    const { displaces, intruders } = this.roleTables ??= this.countRoles();
    const line = this.lineFrom(place);
    const added = this.present.map((code) => {
      const { all, onTheSpot } = inversionsOn(line, this.grades[code]);
      return all + onTheSpot;
    });
    const positions = this.cases.length + 1;
    for (let at = 0; at < line.order.length; at++) {
      // On the anchor's line, the new case ties with the cases from `first` to before `past`.
      const anchor = line.order[at];
      const { keys } = this.lines[anchor];
      const first = positionOf(keys, line.keys[at]);
      let past = first;
      while (past < keys.length && keys[past] === line.keys[at]) past++;
      for (let column = 0; column < added.length; column++) {
        const row = (anchor * added.length + column) * positions;
        added[column] += displaces[row + first] + intruders[row + past];
      }
    }
    return added;
  }

  // Two tables of anchors × classes × positions on the anchor's line. For a new case of that class at that position,
  // they count the cases from there on that it would displace, and those before there that would be its intruders.
  countRoles() {
    const { cases, present } = this;
    const positions = cases.length + 1;
    const displaces = new Uint16Array(cases.length * present.length * positions);
    const intruders = new Uint16Array(displaces.length);
    for (let row = 0; row < cases.length * present.length; row++) {
      const anchor = Math.floor(row / present.length);
      const { codes } = this.lines[anchor];
      const grades = this.grades[cases[anchor].code];
      const grade = grades[present[row % present.length]];
      const start = row * positions;
      for (let at = 0, back = cases.length - 1; back >= 0; at++, back--) {
        intruders[start + at + 1] = intruders[start + at] + (grades[codes[at]] > grade ? 1 : 0);
        displaces[start + back] = displaces[start + back + 1] + (grades[codes[back]] < grade ? 1 : 0);
      }
    }
    return { displaces, intruders };
  }
}
