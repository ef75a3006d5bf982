// The playground as one file. With no server, the part of the address after # holds the drawing.

import { Playground } from "./playground.js";

const saved = JSON.parse(document.querySelector("#saved").textContent);
const note = document.querySelector("#wrong-link");
const playground = new Playground(document.querySelector(".coat-play"), saved.settings, {
  report: (link) => {
    note.hidden = true;
    history.replaceState(null, "", `#${link}`);
  },
  addressOf: (link) => `${location.href.split("#")[0]}#${link}`,
});

function followAddress() {
  const opened = playground.open(location.hash.slice(1) || saved.link);
  if (!opened) playground.open(saved.link);
  note.hidden = opened;
}

followAddress();
addEventListener("hashchange", followAddress);
matchMedia("(prefers-color-scheme: dark)").onchange = () => playground.board.redraw();
