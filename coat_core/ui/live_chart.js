// Draws one frame of a Plotly figure with its caption. Play and the slider choose the frame, and the server is told
// where they stop. The chart changes in place each time that Streamlit sends another figure or switches the theme.

const FULL_SCREEN = { width: 24, height: 24, path: "M2 2h8v3H5v5H2zM14 2h8v8h-3V5h-5zM2 14h3v5h5v3H2zM19 14h3v8h-8v-3h5z" };
const MILLISECONDS_A_FRAME = 220;
const NARROW = 520;
const ARROWS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
let library;

function loadPlotly(file) {
  library ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: file });
    script.onload = () => resolve(globalThis.Plotly);
    script.onerror = () => {
      library = undefined;
      reject(new Error("The chart could not be loaded. Check that the dashboard still runs, and reload the page."));
    };
    document.head.append(script);
  });
  return library;
}

// The look that Streamlit gives its own charts.
function template(chart) {
  const style = getComputedStyle(chart);
  const [text, background, family] = ["text-color", "background-color", "font"].map((name) =>
    style.getPropertyValue(`--st-${name}`),
  );
  const faded = (share) => style.color.replace(/rgba?\(([^,]+,[^,]+,[^,)]+).*/, `rgba($1,${share})`);
  const axis = { gridcolor: faded(0.1), zeroline: false };
  return {
    layout: {
      font: { family, color: faded(0.7) },
      paper_bgcolor: background,
      plot_bgcolor: background,
      xaxis: axis,
      yaxis: axis,
      legend: { font: { color: text } },
      hoverlabel: { bgcolor: background, bordercolor: faded(0.2), font: { family, color: text } },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: faded(0.4), activecolor: text },
    },
  };
}

// A layout with some settings of its axes, legend or margin replaced.
function changed(layout, changes) {
  const parts = Object.entries(changes).map(([name, settings]) => [name, { ...layout[name], ...settings }]);
  return { ...layout, ...Object.fromEntries(parts) };
}

function element(tag, textContent, ...children) {
  const made = Object.assign(document.createElement(tag), { textContent });
  made.append(...children);
  return made;
}

class Player {
  constructor(root, Plotly, { config, label, value }) {
    const [chart, slider, button] = [".coat-live-chart", "input", "button"].map((name) => root.querySelector(name));
    Object.assign(this, { root, Plotly, chart, slider, button, value });
    const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
    // Plotly starts afresh when its settings change, so they are made once.
    this.config = { ...config, modeBarButtonsToAdd: [{ name: "Fullscreen", icon: FULL_SCREEN, click: fullScreen }] };
    slider.ariaLabel = label;
    slider.oninput = () => this.slideTo(this.placeNear(Math.exp(slider.valueAsNumber)));
    slider.onchange = () => this.stop();
    slider.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.slideTo(this.placeNear(this.value) + ARROWS[event.key]);
      this.stop();
    };
    button.onclick = () => (this.timer ? this.stop() : this.play());
    this.watcher = new ResizeObserver(() => {
      if (chart.clientWidth && (chart.clientWidth !== chart.layout.width || chart.clientHeight !== chart.layout.height))
        this.draw();
    });
    this.watcher.observe(chart);
  }

  placeNear(value) {
    const gaps = this.figure.frames.map((frame) => Math.abs(Math.log(frame.value / value)));
    return gaps.indexOf(Math.min(...gaps));
  }

  slideTo(place) {
    this.pause();
    this.value = this.figure.frames[place]?.value ?? this.value;
    this.draw();
  }

  play() {
    const isLast = () => this.placeNear(this.value) === this.figure.frames.length - 1;
    const advance = () => {
      this.value = this.figure.frames[isLast() ? 0 : this.placeNear(this.value) + 1].value;
      this.draw();
      if (isLast()) this.stop();
    };
    this.timer = setInterval(advance, MILLISECONDS_A_FRAME);
    this.button.textContent = "Pause";
    advance();
  }

  pause() {
    this.timer = clearInterval(this.timer);
    this.button.textContent = "Play";
  }

  stop() {
    this.pause();
    this.report(this.value);
  }

  draw() {
    const { root, chart, figure, slider } = this;
    const frame = figure.frames[this.placeNear(this.value)];
    root.closest('[data-testid="stVerticalBlock"]').querySelector(".coat-finding").textContent = frame.finding;
    const numbers = Object.entries(frame.numbers).map(([name, text]) => element("span", name, element("b", text)));
    root.querySelector(".coat-live-numbers").replaceChildren(...numbers);
    root.querySelector(".coat-live-remark").textContent = frame.remark;

    const size = { width: chart.clientWidth, height: chart.clientHeight };
    const arranged = changed(figure.layout, size.width < NARROW ? figure.narrow : {});
    const layout = { ...changed(structuredClone(arranged), frame.layout), ...size, template: template(chart) };
    const data = figure.data.map((trace, place) => ({ ...trace, ...frame.data[place] }));
    this.Plotly.react(chart, { data, layout, config: this.config });

    // The slider runs exactly below the logarithmic axis.
    const { margin, xaxis2 } = arranged;
    root.style.setProperty("--axis-start", `${margin.l + xaxis2.domain[0] * (size.width - margin.l - margin.r)}px`);
    root.style.setProperty("--axis-end", `${margin.r}px`);
    [slider.min, slider.max] = xaxis2.range.map((power) => power * Math.LN10);
    slider.value = Math.log(frame.value);
    slider.ariaValueText = frame.value;
  }

  close() {
    this.pause();
    this.watcher.disconnect();
    this.Plotly.purge(this.chart);
  }
}

export default async function ({ parentElement, data, setStateValue }) {
  const Plotly = await loadPlotly(data.library);
  const root = parentElement.querySelector(".coat-live");
  // The server's value only starts the player. After that, the browser's may be newer.
  const player = (root.player ??= new Player(root, Plotly, data));
  player.figure = JSON.parse(data.figure);
  player.report = (value) => setStateValue("value", value);
  player.draw();
  return () => player.close();
}
