// Draws a Plotly figure, and changes it in place each time that Streamlit sends another or switches the theme.

const FULL_SCREEN = { width: 24, height: 24, path: "M2 2h8v3H5v5H2zM14 2h8v8h-3V5h-5zM2 14h3v5h5v3H2zM19 14h3v8h-8v-3h5z" };
let library;

function loadPlotly(file) {
  library ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: file });
    script.onload = () => resolve(window.Plotly);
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

function sizeOf(chart) {
  return { width: chart.clientWidth, height: document.fullscreenElement === chart ? innerHeight : chart.ownHeight };
}

function newChart(parent, Plotly, config) {
  const chart = parent.appendChild(Object.assign(document.createElement("div"), { className: "coat-live-chart" }));
  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : chart.requestFullscreen());
  // Plotly starts afresh when its settings change, so they are made once.
  chart.config = { ...config, modeBarButtonsToAdd: [{ name: "Fullscreen", icon: FULL_SCREEN, click: fullScreen }] };
  chart.watcher = new ResizeObserver(() => {
    const size = sizeOf(chart);
    const changed = size.width !== chart.layout.width || size.height !== chart.layout.height;
    if (size.width && changed) Plotly.relayout(chart, size);
  });
  chart.watcher.observe(chart);
  return chart;
}

export default async function ({ parentElement, data }) {
  const Plotly = await loadPlotly(data.library);
  const figure = JSON.parse(data.figure);
  let chart = parentElement.querySelector(".coat-live-chart");
  if (chart) {
    // Stop Play, which would paint over the new figure.
    Plotly.animate(chart, [null], { mode: "immediate", frame: { duration: 0, redraw: false } }).catch(() => {});
  } else {
    chart = newChart(parentElement, Plotly, data.config);
  }
  chart.ownHeight = figure.layout.height;
  const layout = { ...figure.layout, ...sizeOf(chart), template: template(chart) };
  Plotly.react(chart, { ...figure, layout, config: chart.config });
  return () => {
    chart.watcher.disconnect();
    Plotly.purge(chart);
  };
}
