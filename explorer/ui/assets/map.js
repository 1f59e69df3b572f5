// Streamlit's own Plotly chart reports clicks or a lasso, never both, and no clicks in 3D.

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// Later labels matter more. One that they would cover is hidden until zooming makes room for it.
function hideCoveredLabels(plot) {
  const labels = [...plot.querySelectorAll(".annotation")].filter((label) => label.textContent);
  const boxes = labels.map((label) => [label, label.getBoundingClientRect()]);
  const shown = [];
  for (const [label, box] of boxes.sort(([a], [b]) => b.dataset.index - a.dataset.index)) {
    const covered = shown.some((other) => overlap(box, other));
    label.style.visibility = covered ? "hidden" : "";
    if (!covered) shown.push(box);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  window.mapLibrary ??= new Promise((loaded, onerror) => {
    const onload = () => loaded(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src: data.library, onload, onerror }));
  });
  window.mapLibrary.then(async (Plotly) => {
    const plot = (parentElement.plot ??= parentElement.appendChild(document.createElement("div")));
    plot.classList.add("rg-map");
    plot.style.height = `max(${data.height}px, calc(100vh - 160px))`;
    plot.send = (lasso, points) => {
      const places = points.map((point) => point.customdata).filter(Number.isInteger);
      if (places.length && data.selects) setTriggerValue("gesture", { lasso, places });
    };
    if (plot.cloud === data.cloud && plot.overlay === data.overlay) return;
    if (plot.cloud !== data.cloud) plot.cloudTraces = JSON.parse(data.cloud);
    const isNew = !plot.cloud;
    Object.assign(plot, { cloud: data.cloud, overlay: data.overlay });
    const { traces, layout, opacity } = JSON.parse(data.overlay);
    const { color, fontFamily } = getComputedStyle(plot);
    layout.font = { color, family: fontFamily };
    layout.modebar = { bgcolor: "transparent", color: "#8B929C", activecolor: color };
    const cloud = plot.cloudTraces.map((trace) => ({ ...trace, opacity, selectedpoints: null }));
    await Plotly.react(plot, [...cloud, ...traces], layout, data.config);
    hideCoveredLabels(plot);
    if (!isNew) return;
    for (const event of ["plotly_afterplot", "plotly_relayout"]) plot.on(event, () => hideCoveredLabels(plot));
    plot.on("plotly_click", (event) => plot.send(false, event.points.slice(0, 1)));
    plot.on("plotly_selected", (event) => (event?.lassoPoints || event?.range) && plot.send(true, event.points));
    new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot)).observe(plot);
  });
  // A browser has only a few WebGL contexts to give.
  const release = (Plotly) => parentElement.isConnected || !parentElement.plot || Plotly.purge(parentElement.plot);
  return () => setTimeout(() => window.mapLibrary.then(release));
}
