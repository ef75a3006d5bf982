// The square's extent, the classes' markers and the measure's unit circle, on any canvas.

import { length } from "./counts.js";

export const SIDE = 10;
export const MARGIN = 0.55; // Round the square, so that a case on its edge is whole.

// The corners of the diamond, the square and the triangle, with about the area of a circle of radius 1.
const CORNERS = [
  null,
  [[0, -1.28], [1.28, 0], [0, 1.28], [-1.28, 0]],
  [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  [[0, -1.45], [1.3, 0.85], [-1.3, 0.85]],
];
const OUTLINE_POINTS = 96; // A multiple of 8, so that the corners of Manhattan and Chebyshev are among them.

// Clear a square canvas, with a pixel for each of the screen's. Return its context, its size and the theme's colours.
export function prepare(canvas, size = canvas.clientWidth) {
  const pixels = Math.round(size * devicePixelRatio);
  if (canvas.width !== pixels || canvas.height !== pixels) canvas.width = canvas.height = pixels;
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(pixels / size, pixels / size);
  pen.lineJoin = pen.lineCap = "round";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas);
  const [paper, accent, alarm] = ["--paper", "--accent", "--alarm"].map((name) => style.getPropertyValue(name));
  return { pen, size, theme: { paper, accent, alarm, ink: style.color, font: style.fontFamily } };
}

export function tracePath(pen, points, closed = true) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  if (closed) pen.closePath();
}

export function traceMarker(pen, shape, [x, y], radius) {
  if (CORNERS[shape]) return tracePath(pen, CORNERS[shape].map(([dx, dy]) => [x + dx * radius, y + dy * radius]));
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

// The places at one distance from a centre. `width` is the distance, in pixels across the unit circle.
export function traceContour(pen, { stretch, angle, p }, [x, y], width) {
  const cosine = Math.cos(angle * Math.PI / 180);
  const sine = Math.sin(angle * Math.PI / 180);
  const outline = Array.from({ length: OUTLINE_POINTS }, (_, at) => {
    const turn = 2 * Math.PI * at / OUTLINE_POINTS;
    const reach = width / length(Math.cos(turn), Math.sin(turn), p);
    const along = reach * Math.cos(turn) * stretch;
    const across = reach * Math.sin(turn);
    return [x + along * cosine - across * sine, y - along * sine - across * cosine];
  });
  tracePath(pen, outline);
}

export function fill(pen, colour, opacity = 1) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: opacity }).fill();
}

export function stroke(pen, colour, width, opacity = 1, dashes = []) {
  pen.setLineDash(dashes);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity }).stroke();
}
