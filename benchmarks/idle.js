// Defines `coatIdle()`, which waits until the dashboard has answered every change that the page has made or is about to.
window.coatIdle ??= (() => {
  // Field numbers in Streamlit's BackMsg and ForwardMsg, whose first two fields only describe the message.
  const [RERUN_SCRIPT, NEW_SESSION, SCRIPT_FINISHED, LAST_DESCRIBING_FIELD] = [11, 4, 6, 2];
  const LONGEST_DEBOUNCE = 250; // Milliseconds. Sliders and grids hold a change back for less than this.

  function kindOf(message) {
    const bytes = new Uint8Array(message);
    let at = 0;
    const varint = () => {
      const byte = bytes[at++];
      return byte < 128 ? byte : byte - 128 + 128 * varint();
    };
    for (;;) {
      const field = varint() >> 3;
      if (field > LAST_DESCRIBING_FIELD) return field;
      const length = varint();
      at += length;
      if (at >= bytes.length) return undefined;
    }
  }

  let run = "finished";
  function hear({ data }) {
    const kind = kindOf(data);
    if (kind === NEW_SESSION) run = "started";
    if (kind === SCRIPT_FINISHED && run === "started") run = "finished";
  }
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    window.coatSocket = this; // For a test that cuts the connection.
    this.addEventListener("message", hear);
    if (kindOf(message) === RERUN_SCRIPT) run = "asked for";
    return send.call(this, message);
  };

  const timers = new Set();
  const [start, stop] = [window.setTimeout, window.clearTimeout];
  window.setTimeout = (callback, delay, ...values) => {
    const timer = start(() => (timers.delete(timer), callback(...values)), delay);
    if (!(delay > LONGEST_DEBOUNCE)) timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => (timers.delete(timer), stop(timer));

  // A section that is still unfolding would move away under a click, so its animation is taken to the end.
  function finishAnimations() {
    const running = document.getAnimations().filter(({ playState, effect }) => (
      playState === "running" && Number.isFinite(effect.getComputedTiming().endTime)
    ));
    running.forEach((animation) => animation.finish());
    return running.length;
  }

  function isBusy() {
    if (run !== "finished" || timers.size) return true;
    const finished = document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]');
    const loading = document.querySelector('[data-testid="stSkeleton"], [data-testid="stPlotlyChart"]:not(:has(.main-svg))');
    return !finished || loading || finishAnimations();
  }

  // Drawing takes a few frames after the last message, so the page must be idle on several in a row. While it is busy,
  // a timer does the waiting, because each frame that is asked for is work for the browser.
  const [QUIET_FRAMES, MILLISECONDS_A_LOOK] = [3, 25];
  return async () => {
    for (let quiet = 0; quiet < QUIET_FRAMES; quiet = isBusy() ? 0 : quiet + 1) {
      while (isBusy()) await new Promise((resume) => start(resume, MILLISECONDS_A_LOOK));
      await new Promise(requestAnimationFrame);
    }
    return true;
  };
})();
undefined;
