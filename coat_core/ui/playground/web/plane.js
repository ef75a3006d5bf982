// One picture of a drawing. It also knows where each case was drawn, for the pointer.

import { regionsPicture } from "./regions.js";
import { fill, MARGIN, prepare, SIDE, stroke, traceContour, traceMarker, tracePath } from "./shapes.js";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const stamps = {}; // The small shapes of the last frame, kept until the size or the theme changes.

// A few cases get large markers with letters, as in the lesson.
export const isLettered = (cases) => cases.length <= LETTERS.length;
export const caseName = (cases, at) => isLettered(cases) ? LETTERS[at] : String(at + 1);

export class Plane {
  // A `rough` picture is for a frame in the middle of a movement.
  constructor(canvas, drawing, counts, rough) {
    Object.assign(this, { drawing, counts }, prepare(canvas));
    const { pen, size, theme } = this;
    this.unit = size / (SIDE + 2 * MARGIN);
    this.radius = isLettered(drawing.cases) ? Math.max(size / 40, 10.5) : Math.max(size / 104, 3.8);
    this.spots = this.fannedOut();

    pen.rect(0, 0, size, size);
    fill(pen, theme.paper);
    if (drawing.regions.length && counts.comparable) {
      pen.globalAlpha = 0.17;
      pen.drawImage(regionsPicture(drawing, counts, rough), 0, 0, size, size);
    }
    this.drawGrid();
    this.drawShares();
    if (drawing.anchor !== null) this.drawRoles();
    this.drawCases();
    if (drawing.star) this.drawStar();
  }

  toPixels({ x, y }) {
    return [(x + MARGIN) * this.unit, (SIDE + MARGIN - y) * this.unit];
  }

  toPlace([left, top]) {
    return { x: left / this.unit - MARGIN, y: SIDE + MARGIN - top / this.unit };
  }

  // The positions of the cases within `reach` pixels of their marker's edge, nearest first.
  casesNear([left, top], reach) {
    const gaps = this.spots.map(([x, y]) => Math.hypot(x - left, y - top) - this.radius);
    return [...gaps.keys()].filter((at) => gaps[at] <= reach).sort((one, other) => gaps[one] - gaps[other]);
  }

  // Cases on one spot stand in a circle round it.
  fannedOut() {
    const piles = new Map(this.drawing.cases.map(({ x, y }) => [`${x} ${y}`, []]));
    for (const each of this.drawing.cases) piles.get(`${each.x} ${each.y}`).push(each);
    this.piles = [...piles.values()].filter((pile) => pile.length > 1);
    return this.drawing.cases.map((each) => {
      const pile = piles.get(`${each.x} ${each.y}`);
      const [x, y] = this.toPixels(each);
      if (pile.length === 1) return [x, y];
      const reach = this.fanRadius(pile);
      const turn = 2 * Math.PI * pile.indexOf(each) / pile.length;
      const inside = (middle) => Math.min(Math.max(middle, reach + this.radius), this.size - reach - this.radius);
      return [inside(x) + reach * Math.sin(turn), inside(y) - reach * Math.cos(turn)];
    });
  }

  fanRadius(pile) {
    if (!isLettered(this.drawing.cases)) return this.radius;
    return Math.min(this.radius * Math.max(2.2, 0.65 * pile.length), 0.35 * this.size);
  }

  write(text, [x, y], { size = 12, colour = this.theme.ink, opacity = 0.6, weight = 400, align = "center" } = {}) {
    const font = `${weight} ${size}px ${this.theme.font}`;
    Object.assign(this.pen, { font, fillStyle: colour, globalAlpha: opacity, textAlign: align }).fillText(text, x, y);
  }

  // Draw a small shape once, and return a function that copies it to a spot. That is far quicker than a path for each.
  stamp(name, draw) {
    const half = Math.ceil((1.5 * this.radius + 4) * devicePixelRatio);
    const look = JSON.stringify([this.radius, devicePixelRatio, this.theme]);
    if (stamps.look !== look) Object.assign(stamps, { look, bitmaps: {} });
    if (!stamps.bitmaps[name]) {
      const picture = new OffscreenCanvas(2 * half, 2 * half);
      const pen = picture.getContext("2d");
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, half, half);
      pen.lineJoin = "round";
      draw(pen);
      stamps.bitmaps[name] = picture.transferToImageBitmap();
    }
    const bitmap = stamps.bitmaps[name];
    const { a: scale } = this.pen.getTransform();
    return (spot) => {
      const [left, top] = spot.map((at) => (Math.round(at * scale) - half) / scale);
      this.pen.globalAlpha = 1;
      this.pen.drawImage(bitmap, left, top, 2 * half / scale, 2 * half / scale);
    };
  }

  drawGrid() {
    const { pen, theme, size } = this;
    const edge = MARGIN * this.unit / 2;
    for (let tick = 0; tick <= SIDE; tick += 2) {
      const [x, y] = this.toPixels({ x: tick, y: tick });
      Object.assign(pen, { fillStyle: theme.ink, globalAlpha: 0.06 });
      pen.fillRect(Math.round(x), 0, 1, size);
      pen.fillRect(0, Math.round(y), size, 1);
      this.write(tick, [x, size - edge], { size: 11, opacity: 0.45 });
      this.write(tick, [edge, y], { size: 11, opacity: 0.45 });
    }
    const [across, up] = this.drawing.axes;
    this.write(`${across} →`, [size - 2.4 * edge, size - 2 * edge - 10], { size: 13, align: "right" });
    this.write(`↑ ${up}`, [2.4 * edge, edge], { size: 13, align: "left" });
  }

  // A halo's area shows the case's inversions. Its scale is fixed by the bound, so all halos shrink as Γ falls.
  drawShares() {
    const { pen, drawing, counts, radius } = this;
    const fullest = Math.max(counts.bound / drawing.cases.length, ...counts.perCase);
    const widest = radius * (isLettered(drawing.cases) ? 3.6 : 5);
    drawing.cases.forEach(({ code }, at) => {
      if (!counts.perCase[at]) return;
      traceMarker(pen, 0, this.spots[at], Math.hypot(1.2 * radius, widest * Math.sqrt(counts.perCase[at] / fullest)));
      fill(pen, drawing.classes[code].colour, 0.2);
    });
  }

  // The measure's contour round the anchor reaches its farthest displaced case, so all intruders are inside it.
  drawRoles() {
    const { pen, theme, drawing, counts, radius, spots } = this;
    const { cases, anchor, pair } = drawing;
    this.roles = counts.rolesAround(anchor);
    const { intruders, displaced } = pair ? { intruders: [pair[0]], displaced: [pair[1]] } : this.roles;
    const classmates = counts.lines[anchor].order.filter((at) => cases[at].code === cases[anchor].code);
    const reach = counts.distance(cases[anchor], cases[displaced.at(-1) ?? classmates.at(-1)]) * this.unit;
    const few = isLettered(cases);
    for (const share of few ? [1] : [0.25, 0.5, 0.75, 1]) {
      traceContour(pen, drawing, this.toPixels(cases[anchor]), share * reach);
      if (share < 1) stroke(pen, theme.ink, 1, 0.16);
      else stroke(pen, theme.ink, 1.5, 0.55, [5, 6]);
    }
    for (const at of intruders) {
      tracePath(pen, [spots[anchor], spots[at]], false);
      stroke(pen, theme.alarm, few ? 2.5 : 1, few ? 0.9 : 0.45);
    }
    const ring = this.stamp("ring", (pen) => {
      traceMarker(pen, 0, [0, 0], 1.28 * radius + 2.5);
      stroke(pen, theme.ink, few ? 2 : 1, few ? 0.75 : 0.55);
    });
    for (const at of displaced) ring(spots[at]);
  }

  drawCases() {
    const { pen, theme, drawing, radius, spots } = this;
    const { cases, classes, anchor } = drawing;
    for (const pile of isLettered(cases) ? this.piles : []) {
      for (const each of pile) {
        tracePath(pen, [this.toPixels(each), spots[cases.indexOf(each)]], false);
        stroke(pen, theme.ink, 1, 0.4);
      }
      const [x, y] = this.toPixels(pile[0]);
      const below = y + this.fanRadius(pile) + 4.4 * radius;
      this.write(`${pile.length} cases on one spot`, [x, below < this.size - 10 ? below : 2 * y - below]);
    }
    const markers = classes.map(({ shape, colour }) =>
      this.stamp(`${shape} ${colour}`, (pen) => {
        traceMarker(pen, shape, [0, 0], radius);
        stroke(pen, theme.paper, 2);
        fill(pen, colour);
      })
    );
    const drawCase = (at) => {
      const { name } = classes[cases[at].code];
      const [x, y] = spots[at];
      markers[cases[at].code](spots[at]);
      if (!isLettered(cases)) return;
      this.write(LETTERS[at], [x, y + 1], { size: 1.15 * radius, colour: "white", opacity: 1, weight: 700 });
      // A number stands above its case or, in the lower half of a pile, below it.
      const side = y > this.toPixels(cases[at])[1] + 1 ? 1 : -1;
      if (drawing.grades) this.write(name, [x, y + side * (1.3 * radius + 13)], { opacity: 0.9, weight: 600 });
    };
    cases.forEach((_, at) => at === anchor || drawCase(at));
    if (anchor === null) return;
    traceMarker(pen, 0, spots[anchor], 1.28 * radius + 5);
    fill(pen, theme.paper, 0.85);
    stroke(pen, theme.alarm, 3);
    drawCase(anchor);
  }

  // The lesson's new case, in the colour of the class that the paper's rule gives it.
  drawStar() {
    const { pen, theme, drawing, counts } = this;
    const [x, y] = this.toPixels(drawing.star);
    const added = counts.addedInversions(drawing.star);
    const tips = Array.from({ length: 10 }, (_, at) => {
      const reach = this.radius * (at % 2 ? 0.75 : 1.7);
      return [x + reach * Math.sin(at * Math.PI / 5), y - reach * Math.cos(at * Math.PI / 5)];
    });
    tracePath(pen, tips);
    fill(pen, drawing.classes[counts.present[added.indexOf(Math.min(...added))]].colour);
    stroke(pen, theme.ink, 2);
  }
}
