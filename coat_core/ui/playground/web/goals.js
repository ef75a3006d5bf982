// A challenge's goals, checked as in experiments/playground/challenges.py.

export function goalsMet({ goals, start, startGamma }, drawing, counts) {
  const longer = drawing.cases.length > start.cases.length ? drawing.cases : start.cases;
  const changed = (...keys) =>
    longer.filter((_, at) => keys.some((key) => drawing.cases[at]?.[key] !== start.cases[at]?.[key])).length;
  const numbers = {
    cases: drawing.cases.length,
    smallest_class: drawing.cases.length && Math.min(...counts.sizes.filter(Boolean)),
    moved: changed("x", "y"),
    relabelled: changed("code"),
    bent: Number(drawing.stretch !== 1 || drawing.p !== 2),
  };
  if (counts.comparable) {
    numbers.gamma = counts.gamma;
    numbers.of_start = counts.gamma / Math.max(startGamma, 1);
    numbers.of_theorem_2 = counts.gamma / counts.gammaCls;
    numbers.rate = counts.rate;
    numbers.nearest = counts.nearestScore();
  }
  return goals.map(({ number, low, high }) => low <= numbers[number] && numbers[number] <= high);
}
