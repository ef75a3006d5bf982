// The whole playground: presets, challenges, the board, the measure and the numbers.

import { Board, element, inFull, showTexts } from "./board.js";
import { Dial } from "./dial.js";
import { goalsMet } from "./goals.js";
import { readLink, writeLink } from "./link.js";
import { fill, MARGIN, prepare, SIDE, traceMarker } from "./shapes.js";

const THUMBNAIL = 48;

export class Playground {
  // `report` hears the link's parameters after each change. `addressOf` makes a whole address of them.
  constructor(root, settings, { report, addressOf }) {
    Object.assign(this, { root, settings, addressOf });
    this.board = new Board(root, {
      fewestCases: 0,
      mostCases: settings.mostCases,
      onDraw: (drawing, counts) => this.draw(drawing, counts),
      onCommit: () => report(this.link),
    });
    this.dial = new Dial(root, this.board, settings);
    root.querySelector(".presets").replaceChildren(...settings.presets.map((preset) => this.presetButton(preset)));

    this.picker = root.querySelector(".challenges");
    for (const [value, { title }] of Object.entries(settings.challenges)) {
      this.picker.append(element("option", { value }, title));
    }
    this.picker.onchange = () => {
      const challenge = settings.challenges[this.picker.value];
      this.start(challenge ? readLink(challenge.link, settings) : { ...this.board.drawing, challenge: null });
    };
    root.querySelector(".again").onclick = this.picker.onchange;

    this.rules = [...root.querySelectorAll("input[name=regions]")];
    for (const box of this.rules) {
      box.onchange = () => {
        this.board.change({ regions: this.rules.filter(({ checked }) => checked).map(({ value }) => value) });
        this.board.commit();
      };
    }
    root.querySelector(".share").onclick = () => this.share();
  }

  get link() {
    return writeLink(this.board.drawing, this.settings);
  }

  // Show the drawing of a link, or return false if the link is wrong.
  open(link) {
    const drawing = readLink(link, this.settings);
    if (!drawing) return false;
    if (!this.board.drawing || writeLink(drawing, this.settings) !== this.link) this.board.load(drawing);
    return true;
  }

  start(drawing) {
    this.board.load(drawing);
    this.board.chooseTool(drawing.cases.length ? "move" : "paint");
    this.board.commit();
  }

  presetButton({ title, link }) {
    const drawing = readLink(link, this.settings);
    const thumbnail = element("canvas", {});
    const { pen } = prepare(thumbnail, THUMBNAIL);
    const unit = THUMBNAIL / (SIDE + 2 * MARGIN);
    const radius = drawing.cases.length > 20 ? 1.2 : 2.6;
    for (const { x, y, code } of drawing.cases) {
      traceMarker(pen, code, [(x + MARGIN) * unit, (SIDE + MARGIN - y) * unit], radius);
      fill(pen, drawing.classes[code].colour);
    }
    const onclick = () => this.start({ ...drawing, regions: this.board.drawing.regions });
    return element("button", { type: "button", onclick }, thumbnail, title);
  }

  async share() {
    if (this.board.drawing.private) return this.board.say("These cases come from an upload, so no link holds them.");
    const field = this.root.querySelector(".address");
    Object.assign(field, { value: this.addressOf(this.link), hidden: false }).select();
    try {
      await navigator.clipboard.writeText(field.value);
      this.board.say("The link is copied. It holds the cases, the measure and the challenge.");
    } catch {
      // Browsers keep the clipboard from a page that is served over plain HTTP, as in a classroom.
      this.board.say("The link is selected. Copy it from its field.");
    }
  }

  draw(drawing, counts) {
    const { root } = this;
    const countable = counts.comparable > 0;
    showTexts(root, {
      "gamma-cls": inFull(counts.gammaCls),
      "gamma-max": inFull(counts.gammaMax),
      nearest: countable ? `${Math.floor(100 * counts.nearestScore() + 1e-9)}%` : "–",
      anchor: this.board.anchorSentence(),
    });
    // The bar is Γ against the most that these labels allow, with a part for each class's anchors.
    const parts = drawing.classes.map(() => 0);
    drawing.cases.forEach(({ code }, at) => parts[code] += counts.perCase[at]);
    [...root.querySelector(".bar").children].forEach((part, code) => {
      part.style.background = drawing.classes[code].colour;
      part.style.width = `${100 * parts[code] / (counts.bound || 1)}%`;
    });
    for (const box of this.rules) box.checked = drawing.regions.includes(box.value);
    const field = root.querySelector(".address");
    field.hidden ||= field.value !== this.addressOf(this.link);
    this.dial.draw(drawing, counts);
    this.drawTask(drawing, counts);
  }

  drawTask(drawing, counts) {
    const { root } = this;
    const challenge = this.settings.challenges[drawing.challenge];
    this.picker.value = drawing.challenge ?? "";
    root.classList.toggle("challenged", Boolean(challenge));
    if (!challenge) {
      const share = `${(100 * counts.rate).toFixed(1)}%`;
      const finding = counts.comparable
        ? `This measure puts ${share} of the triples in the wrong order. Chance is 50%.`
        : "A triple needs two cases of one class and one of another. Add or paint some.";
      root.classList.remove("solved");
      return showTexts(root, { finding });
    }
    challenge.start ??= readLink(challenge.link, this.settings);
    const met = goalsMet(challenge, drawing, counts);
    const goals = challenge.goals.map(({ text }, at) =>
      element("li", { className: met[at] ? "met" : "", ariaLabel: `${text}: ${met[at] ? "yes" : "no"}` }, text)
    );
    root.querySelector(".goals").replaceChildren(...goals);
    const solved = met.every(Boolean);
    root.classList.toggle("solved", solved);
    showTexts(root, { finding: solved ? "Solved! Copy the link to hand in your answer." : challenge.task });
  }
}
