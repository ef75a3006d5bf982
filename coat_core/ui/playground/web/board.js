// The canvas with its tools: it changes a drawing by mouse, touch or keyboard, and can undo each change.

import { Counts } from "./counts.js";
import { caseName, isLettered, Plane } from "./plane.js";
import { fill, prepare, SIDE, traceMarker } from "./shapes.js";

const MOST_UNDOS = 200;
const CLASS_BUTTONS = 4;
// In pixels from a marker's edge. A finger is less exact than a mouse.
const REACH = { mouse: 7, pen: 7, touch: 16 };
const BRUSH = { cases: 6, spread: 0.45, spacing: 0.12 }; // The cases of one dab; then two lengths, in the square's units.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const HINTS = {
  move: "Drag any case. It becomes the anchor.",
  add: "Click or tap to add a case of the chosen class.",
  paint: "Drag to paint a cloud of the chosen class.",
  relabel: "Drag over cases to give them the chosen class.",
  erase: "Drag over cases to erase them.",
};
const KEYS = "N and P choose a case, the arrows move it, and 1 to 4 relabel it. " +
  "A adds a case, C paints a cloud, Delete erases and Ctrl+Z undoes.";

export const inFull = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${inFull(count)} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Put each text into the elements with that `data-text`.
export function showTexts(root, texts) {
  for (const [name, text] of Object.entries(texts)) {
    for (const target of root.querySelectorAll(`[data-text="${name}"]`)) {
      if (target.textContent !== text) target.textContent = text;
    }
  }
}

// What Undo restores. The anchor and the regions only change the view.
const contentOf = ({ cases, classes, stretch, angle, p, challenge }) =>
  JSON.stringify([cases.map(({ x, y, code }) => [x, y, classes[code].name]), stretch, angle, p, challenge]);

export class Board {
  // `onDraw` hears of each frame, and `onCommit` of each change that the visitor has finished.
  constructor(root, { fewestCases, mostCases, keepsAnchor, onDraw, onCommit }) {
    Object.assign(this, { root, fewestCases, mostCases, keepsAnchor, onDraw, onCommit, undos: [], code: 0 });
    const canvas = this.canvas = root.querySelector("[role=application]");
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.slide(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    // A finger that has hold of nothing still scrolls the page.
    canvas.addEventListener("touchstart", (event) => this.gesture && event.preventDefault(), { passive: false });
    canvas.onfocus = () => canvas.matches(":focus-visible") && this.say(KEYS);
    canvas.onkeydown = (event) => this.type(event);
    canvas.onkeyup = canvas.onblur = () => this.typed && this.commit();
    root.onkeydown = (event) => {
      if ((event.ctrlKey || event.metaKey) && event.key === "z") this.undo();
    };
    for (const button of root.querySelectorAll("[data-tool]")) {
      button.onclick = () => this.chooseTool(button.dataset.tool);
    }
    root.querySelector(".undo").onclick = () => this.undo();
    root.querySelector(".picture").onclick = () =>
      element("a", { href: canvas.toDataURL(), download: "plane.png" }).click();
    this.chooseTool("move");
    this.watcher = new ResizeObserver(() => this.redraw());
    this.watcher.observe(canvas);
  }

  // Show another drawing. Undo brings back the last one, unless this is a `fresh` start.
  load(drawing, fresh = false) {
    const newClasses = JSON.stringify(drawing.classes) !== JSON.stringify(this.drawing?.classes);
    this.drawing = structuredClone(drawing);
    this.gesture = null;
    if (fresh) Object.assign(this, { undos: [], saved: null });
    this.save();
    if (newClasses) this.showClasses();
  }

  save() {
    if (this.saved && contentOf(this.saved) !== contentOf(this.drawing)) {
      this.undos = [...this.undos, this.saved].slice(-MOST_UNDOS);
    }
    this.saved = structuredClone(this.drawing);
    this.root.querySelector(".undo").disabled = !this.undos.length;
    this.moving = this.typed = false;
    this.redraw();
  }

  // Show a change that is still going on.
  change(changes = {}) {
    Object.assign(this.drawing, changes);
    this.moving = true;
    this.redraw();
  }

  commit() {
    this.save();
    this.onCommit(this.drawing);
  }

  undo() {
    if (!this.undos.length) return;
    this.saved = null;
    this.load(this.undos.pop());
    this.commit();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    if (!this.drawing || !this.canvas.clientWidth) return;
    this.counts = new Counts(this.drawing);
    this.plane = new Plane(this.canvas, this.drawing, this.counts, this.moving);
    const { gamma, bound, rate, comparable } = this.counts;
    showTexts(this.root, { gamma: inFull(gamma), bound: inFull(bound), rate: comparable ? rate.toFixed(3) : "–" });
    this.onDraw(this.drawing, this.counts);
    if (!this.moving) showTexts(this.root, { spoken: `Γ is ${gamma}. ${this.anchorSentence()}` });
  }

  anchorSentence() {
    const { cases, anchor } = this.drawing;
    if (anchor === null) return "Choose a case to see its intruders.";
    const own = this.counts.perCase[anchor];
    const subject = `Case ${caseName(cases, anchor)} has ${counted(own, "inversion")}`;
    if (!own) return `${subject}: no case of another class comes before one of its own.`;
    const { intruders, displaced } = this.plane.roles;
    const share = (100 * own / this.counts.gamma).toFixed(1).replace(/^0\.0/, "under 0.1");
    const roles = `${counted(intruders.length, "intruder")} and ${counted(displaced.length, "displaced case")}`;
    return `${subject}, ${share}% of Γ, from ${roles}.`;
  }

  close() {
    this.watcher.disconnect();
  }

  say(hint) {
    showTexts(this.root, { hint });
  }

  chooseTool(tool) {
    this.tool = tool;
    for (const button of this.root.querySelectorAll("[data-tool]")) button.ariaPressed = button.dataset.tool === tool;
    this.say(HINTS[tool]);
  }

  chooseClass(code) {
    this.code = code;
    [...this.root.querySelector(".classes").children].forEach((button, at) => button.ariaPressed = at === code);
  }

  showClasses() {
    const buttons = this.drawing.classes.slice(0, CLASS_BUTTONS).map(({ name, colour, shape }, code) => {
      const icon = element("canvas", {});
      const { pen } = prepare(icon, 18);
      traceMarker(pen, shape, [9, shape === 3 ? 11 : 9], 6.5);
      fill(pen, colour);
      const onclick = () => {
        this.chooseClass(code);
        if (["move", "erase"].includes(this.tool)) this.chooseTool("add");
      };
      return element("button", { type: "button", title: name, onclick }, icon, element("span", {}, name));
    });
    this.root.querySelector(".classes").replaceChildren(...buttons);
    this.chooseClass(this.code < buttons.length ? this.code : 0);
  }

  // Editing

  // A few cases go on tenths, so that their distances can tie. More go on hundredths, which a link can hold.
  snapped({ x, y }) {
    const steps = isLettered(this.drawing.cases) ? 10 : 100;
    const snap = (value) => Math.round(Math.min(Math.max(value, 0), SIDE) * steps) / steps;
    return { x: snap(x), y: snap(y) };
  }

  add(place) {
    const { cases } = this.drawing;
    if (cases.length < this.mostCases) return cases.push({ ...this.snapped(place), code: this.code }) - 1;
    this.say(`The canvas takes up to ${this.mostCases} cases. Erase some to add more.`);
    return null;
  }

  paint({ x, y }, count) {
    for (let made = 0; made < count; made++) {
      // Box and Muller's way to draw from a normal distribution.
      const reach = BRUSH.spread * Math.sqrt(-2 * Math.log(1 - Math.random()));
      const turn = 2 * Math.PI * Math.random();
      this.add({ x: x + reach * Math.cos(turn), y: y + reach * Math.sin(turn) });
    }
  }

  erase(at) {
    const { drawing } = this;
    if (drawing.cases.length <= this.fewestCases) return this.say(`A triple needs ${this.fewestCases} cases.`);
    drawing.cases.splice(at, 1);
    drawing.pair = null;
    if (drawing.anchor === at) drawing.anchor = null;
    else if (drawing.anchor > at) drawing.anchor--;
  }

  // Mouse and touch. A gesture is a function that hears where the pointer is, in pixels.

  pixelsOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  press(event) {
    if (this.gesture || event.button) return;
    if (this.frame) this.draw();
    const pixels = this.pixelsOf(event);
    this.say(HINTS[this.tool]);
    this.gesture = this.startGesture(pixels, REACH[event.pointerType] ?? REACH.mouse);
    this.pointer = event.pointerId;
    if (!this.gesture) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.change();
  }

  slide(event) {
    const pixels = this.pixelsOf(event);
    if (this.gesture && event.pointerId === this.pointer) {
      this.gesture(pixels);
      this.change();
    } else if (this.plane) {
      const overCase = this.plane.casesNear(pixels, REACH.mouse).length;
      this.canvas.style.cursor = this.tool !== "move" ? "crosshair" : overCase ? "grab" : "";
    }
  }

  release(event) {
    if (event.pointerId !== this.pointer) return;
    if (!this.gesture) {
      // A tap on an empty spot lets the anchor go. A touch that became a scroll does not.
      if (event.type !== "pointerup" || this.tool !== "move" || this.keepsAnchor) return;
      this.drawing.anchor = null;
    }
    this.gesture = this.pointer = null;
    this.commit();
  }

  startGesture(pixels, reach) {
    const { drawing, plane, tool } = this;
    if (tool === "add") return this.dragCase(this.add(plane.toPlace(pixels)), pixels);
    if (tool === "paint") return this.startPainting(plane.toPlace(pixels));
    if (tool === "move") {
      const [nearest = null] = plane.casesNear(pixels, reach);
      const starGap = drawing.star && Math.hypot(...plane.toPixels(drawing.star).map((at, axis) => at - pixels[axis]));
      if (!drawing.star || (nearest !== null && starGap > plane.radius + reach)) return this.dragCase(nearest, pixels);
      const dragStar = (now) => drawing.star = this.snapped(plane.toPlace(now));
      dragStar(pixels);
      return dragStar;
    }
    const brush = (now) => {
      // An erased case shifts the later ones, so the plane is drawn afresh before it is asked again.
      if (this.plane.spots.length !== drawing.cases.length) this.draw();
      const touched = this.plane.casesNear(now, reach);
      // A press takes one case. A stroke through a crowd takes all that it passes.
      const taken = now === pixels || isLettered(drawing.cases) ? touched.slice(0, 1) : touched;
      for (const at of taken.sort((one, other) => other - one)) {
        if (tool === "erase") this.erase(at);
        else drawing.cases[at].code = this.code;
      }
    };
    brush(pixels);
    return afterSlack(pixels, brush);
  }

  dragCase(at, start) {
    if (at === null) return null;
    const { drawing, plane } = this;
    const dragged = drawing.cases[at];
    const [left, top] = plane.spots[at] ?? start;
    if (!drawing.star && drawing.anchor !== at) Object.assign(drawing, { anchor: at, pair: null });
    return afterSlack(start, (now) => {
      const pixels = [left + now[0] - start[0], top + now[1] - start[1]];
      const { x, y } = this.caseUnder(pixels, at, plane) ?? this.snapped(plane.toPlace(pixels));
      Object.assign(dragged, { x, y });
    });
  }

  // Among a few cases, one that is dropped on another, or on the middle of a pile, joins it exactly.
  caseUnder([left, top], dragged, plane) {
    const { cases } = this.drawing;
    const isNear = ([x, y]) => Math.hypot(x - left, y - top) < plane.radius;
    if (!isLettered(cases)) return null;
    return cases.find((other, at) => at !== dragged && [plane.spots[at], plane.toPixels(other)].some(isNear));
  }

  startPainting(start) {
    let last = start;
    this.paint(start, BRUSH.cases);
    return (pixels) => {
      const place = this.plane.toPlace(pixels);
      if (Math.hypot(place.x - last.x, place.y - last.y) < BRUSH.spacing) return;
      this.paint(place, 1);
      last = place;
    };
  }

  // The keyboard works on the anchor or, where there is none, on the star.

  type(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || this.gesture) return;
    this.say(KEYS);
    const { drawing } = this;
    const { cases, anchor } = drawing;
    const chosen = cases[anchor] ?? drawing.star;
    const beside = chosen ? { x: chosen.x + (chosen.x > SIDE / 2 ? -1 : 1), y: chosen.y } : { x: 5, y: 5 };
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (ARROWS[key] && chosen) {
      const [right, up] = ARROWS[key].map((sign) => sign * (event.shiftKey ? 1 : 0.1));
      Object.assign(chosen, this.snapped({ x: chosen.x + right, y: chosen.y + up }));
    } else if ((key === "n" || key === "p") && cases.length) {
      drawing.anchor = anchor === null ? 0 : (anchor + (key === "n" ? 1 : cases.length - 1)) % cases.length;
      drawing.pair = null;
    } else if (/^[1-4]$/.test(key) && drawing.classes[key - 1]) {
      this.chooseClass(key - 1);
      if (anchor !== null) chosen.code = this.code;
    } else if (key === "a") {
      drawing.anchor = this.add(beside) ?? anchor;
    } else if (key === "c") {
      this.paint(chosen ?? beside, BRUSH.cases);
    } else if ((key === "Delete" || key === "Backspace") && anchor !== null) {
      this.erase(anchor);
    } else if (key === "Escape") {
      drawing.anchor = null;
    } else {
      return;
    }
    // Streamlit has shortcuts of its own on some of these keys.
    event.stopPropagation();
    event.preventDefault();
    this.typed = true;
    this.change();
  }
}

// A gesture that starts only once the pointer has left its first place, so that an unsteady tap changes nothing more.
function afterSlack([left, top], gesture) {
  let started = false;
  return (now) => {
    started ||= Math.hypot(now[0] - left, now[1] - top) > 3;
    if (started) gesture(now);
  };
}
