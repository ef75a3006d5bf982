// The board in the lesson. Streamlit calls this after each run, and when the theme changes.

import { Board } from "./board.js";
import { Server } from "./server.js";

function lessonBoard(root, server, { fewestCases, mostCases }) {
  const onDraw = ({ star }) => root.classList.toggle("anchored", !star);
  const onCommit = ({ cases, classes, anchor, star }) =>
    server.send({ step: root.step, anchor, star, cases: cases.map(({ x, y, code }) => [x, y, classes[code].name]) });
  return new Board(root, { fewestCases, mostCases, keepsAnchor: true, onDraw, onCommit });
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".coat-play");
  const server = root.server ??= new Server();
  server.setStateValue = setStateValue;
  const board = root.board ??= lessonBoard(root, server, data);
  const drawing = JSON.parse(data.drawing);
  const newStep = root.step !== data.step;
  root.step = data.step;
  if (newStep || server.isCurrent(data, board)) {
    // A step with a new case has no anchor. The case that the keyboard has chosen there stays chosen.
    if (drawing.star && !newStep && board.drawing.anchor in drawing.cases) drawing.anchor = board.drawing.anchor;
    board.load(drawing, newStep);
  }
  if (newStep) board.chooseTool("move");
  if (newStep && drawing.star) board.say("Drag the star, or any case.");
  board.redraw();
  return () => board.close();
}
