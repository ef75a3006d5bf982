// The controls of the measure: its unit circle, three sliders, and the button that lets it descend.

import { inFull, showTexts } from "./board.js";
import { between, powerAt, search } from "./descent.js";
import { fill, prepare, stroke, traceContour, traceMarker, tracePath } from "./shapes.js";

// The handle's distance from the centre, as a share of the dial's width, with no stretch and with the most.
const HANDLE = { plain: 0.24, stretched: 0.44 };
const GLIDE_MILLISECONDS = 260;
const SEARCH_MILLISECONDS = 12; // Of each frame, so that the page still answers.
const NAMES = { 1: "Manhattan", 2: "Euclidean", Infinity: "Chebyshev" };

const nextFrame = () => new Promise(requestAnimationFrame);

export class Dial {
  constructor(root, board, settings) {
    Object.assign(this, { root, board, settings });
    this.button = root.querySelector(".descend");
    this.button.onclick = () => this.descent ? this.stop() : this.descend();
    // Any other control takes over from a descent.
    for (const type of ["pointerdown", "keydown"]) {
      root.addEventListener(type, ({ target }) => this.button.contains(target) || this.stop(), true);
    }
    root.querySelector(".unbend").onclick = () => {
      board.change({ stretch: 1, angle: 0, p: 2 });
      board.commit();
    };

    const canvas = this.canvas = root.querySelector(".dial");
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag(event);
    };
    canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && this.drag(event);
    canvas.onpointerup = canvas.onpointercancel = () => board.commit();

    const values = { stretch: (share) => this.stretchAt(share), angle: (degrees) => degrees, p: powerAt };
    this.sliders = {};
    for (const [name, valueAt] of Object.entries(values)) {
      const slider = this.sliders[name] = root.querySelector(`input[name=${name}]`);
      slider.oninput = () => board.change({ [name]: valueAt(slider.valueAsNumber) });
      slider.onchange = () => board.commit();
    }
  }

  stretchAt(share) {
    return Math.round(100 * this.settings.mostStretch ** Math.min(Math.max(share, 0), 1)) / 100;
  }

  drag({ clientX, clientY }) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const right = (clientX - left) / width - 0.5;
    const up = 0.5 - (clientY - top) / width;
    const stretch = this.stretchAt((Math.hypot(right, up) - HANDLE.plain) / (HANDLE.stretched - HANDLE.plain));
    this.board.change({ stretch, angle: Math.round(Math.atan2(up, right) * 180 / Math.PI + 360) % 180 });
  }

  draw(drawing, counts) {
    const { stretch, angle, p } = drawing;
    this.button.disabled = Boolean(drawing.challenge) || !counts.comparable;
    // While only a case moves, the controls stay as they are.
    if (this.board.moving && this.drawn === `${stretch} ${angle} ${p}`) return;
    this.drawn = `${stretch} ${angle} ${p}`;
    const share = Math.log(stretch) / Math.log(this.settings.mostStretch);
    const positions = { stretch: share, angle, p: 1 - 1 / p };
    const texts = { stretch: `${stretch.toFixed(1)} ×`, angle: `${angle}°`, p: NAMES[p] ?? `p = ${p}` };
    for (const [name, slider] of Object.entries(this.sliders)) {
      slider.value = positions[name];
      slider.ariaValueText = texts[name];
    }
    showTexts(this.root, texts);

    const { pen, size, theme } = prepare(this.canvas);
    const centre = [size / 2, size / 2];
    const reach = size * (HANDLE.plain + share * (HANDLE.stretched - HANDLE.plain));
    traceMarker(pen, 0, centre, size * HANDLE.stretched);
    fill(pen, theme.paper);
    stroke(pen, theme.ink, 1, 0.15);
    traceMarker(pen, 0, centre, size * HANDLE.plain);
    stroke(pen, theme.ink, 1, 0.3, [2, 4]);
    traceContour(pen, drawing, centre, reach / stretch);
    fill(pen, theme.accent, 0.22);
    stroke(pen, theme.accent, 2);
    const turn = angle * Math.PI / 180;
    const tips = [reach, -reach].map((far) => [size / 2 + far * Math.cos(turn), size / 2 - far * Math.sin(turn)]);
    tracePath(pen, tips, false);
    stroke(pen, theme.accent, 1, 0.5);
    for (const tip of tips) {
      traceMarker(pen, 0, tip, 6.5);
      fill(pen, theme.paper);
      stroke(pen, theme.accent, 3);
    }
  }

  async descend() {
    const { board } = this;
    const descent = this.descent = Symbol();
    const first = board.counts.gamma;
    let lowest = first;
    let pause = performance.now() + SEARCH_MILLISECONDS;
    showTexts(this.root, { descend: "Stop" });
    for (const { gamma, measure } of search(structuredClone(board.drawing), this.settings)) {
      if (gamma < lowest) {
        // The glide is short for a small gain, so that the last steps do not drag on.
        await this.glide(measure, descent, GLIDE_MILLISECONDS * Math.min(0.3 + 10 * (1 - gamma / lowest), 2));
        lowest = gamma;
      } else if (performance.now() > pause) {
        await nextFrame();
        pause = performance.now() + SEARCH_MILLISECONDS;
      }
      if (this.descent !== descent) return;
    }
    this.stop();
    const fall = `Γ fell from ${inFull(first)} to ${inFull(lowest)} on these cases.`;
    board.say(lowest < first ? fall : "The search found no measure with a lower Γ.");
  }

  async glide(to, descent, milliseconds) {
    const from = { ...this.board.drawing };
    const start = performance.now();
    for (let share = 0; share < 1;) {
      await nextFrame();
      if (this.descent !== descent) return;
      share = (performance.now() - start) / milliseconds;
      this.board.change(share < 1 ? between(from, to, share) : to);
    }
  }

  stop() {
    if (!this.descent) return;
    this.descent = null;
    showTexts(this.root, { descend: "Find the lowest Γ" });
    this.board.commit();
  }
}
