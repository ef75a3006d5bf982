// A drawing as the parameters of a link. experiments/playground/link.py describes the format.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const MEASURE = { stretch: 1, angle: 0, p: 2 };
const AXES = ["x", "y"];

export function writeLink(drawing, settings) {
  const link = new URLSearchParams();
  if (drawing.challenge) link.set("challenge", drawing.challenge);
  for (const [key, plain] of Object.entries(MEASURE)) {
    if (drawing[key] !== plain) link.set(key, drawing[key] === Infinity ? "inf" : drawing[key]);
  }
  const addList = (key, values, plain) => {
    if (values.some((value, at) => value !== plain[at])) values.forEach((value) => link.append(key, value));
  };
  addList("regions", drawing.regions, []);
  addList("classes", drawing.classes.map(({ name }) => name), settings.classes.map(({ name }) => name));
  addList("axes", drawing.axes, AXES);
  if (drawing.anchor !== null) link.set("anchor", drawing.anchor + 1);
  if (drawing.private) link.set("private", "true");
  const packed = drawing.cases.map(({ x, y, code }) => {
    const number = Math.round(100 * x) << 14 | Math.round(100 * y) << 4 | code;
    return [18, 12, 6, 0].map((shift) => DIGITS[number >> shift & 63]).join("");
  });
  link.set("drawing", `1.${packed.length}.${packed.join("")}`);
  return link.toString();
}

// The drawing, or null if any part of the link is wrong.
export function readLink(text, settings) {
  const link = new URLSearchParams(text);
  const [, size, packed] = /^1\.(\d+)\.([\w-]*)$/.exec(link.get("drawing")) ?? [];
  if (packed?.length !== 4 * size || size > settings.mostCases) return null;
  const cases = (packed.match(/.{4}/g) ?? []).map((digits) => {
    const number = [...digits].reduce((sum, digit) => sum * 64 + DIGITS.indexOf(digit), 0);
    return { x: (number >> 14) / 100, y: (number >> 4 & 1023) / 100, code: number & 15 };
  });
  const number = (key) => link.get(key) === "inf" ? Infinity : Number(link.get(key) ?? MEASURE[key]);
  const names = link.getAll("classes");
  const drawing = {
    cases,
    stretch: number("stretch"),
    angle: number("angle"),
    p: number("p"),
    classes: settings.classes.map((look, code) => ({ ...look, name: names[code] ?? look.name })),
    axes: AXES.map((name, at) => link.getAll("axes")[at] ?? name),
    anchor: link.has("anchor") ? number("anchor") - 1 : null,
    regions: link.getAll("regions"),
    challenge: link.get("challenge"),
    private: link.has("private"),
  };
  const valid = [
    cases.every(({ x, y, code }) => x <= 10 && y <= 10 && code < settings.classes.length),
    drawing.stretch >= 1 && drawing.stretch <= settings.mostStretch,
    drawing.angle >= 0 && drawing.angle <= 180,
    drawing.p >= 1 && (drawing.p <= settings.mostPower || drawing.p === Infinity),
    drawing.anchor === null || drawing.anchor in cases,
    drawing.regions.every((rule) => ["paper", "nearest"].includes(rule)),
    drawing.challenge === null || Object.hasOwn(settings.challenges, drawing.challenge),
  ];
  return valid.every(Boolean) ? drawing : null;
}
