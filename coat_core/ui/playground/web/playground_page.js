// The playground on its page of the dashboard. Streamlit calls this after each run, and when the theme changes.

import { Playground } from "./playground.js";
import { Server } from "./server.js";

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".coat-play");
  const server = root.server ??= new Server();
  server.setStateValue = setStateValue;
  const playground = root.playground ??= new Playground(root, JSON.parse(data.settings), {
    report: (link) => server.send({ link }),
    addressOf: (link) => `${location.origin}${location.pathname}?${link}`,
  });
  if (server.isCurrent(data, playground.board) && !playground.dial.descent) playground.open(data.link);
  playground.board.redraw();
  return () => {
    playground.dial.descent = null;
    playground.board.close();
  };
}
