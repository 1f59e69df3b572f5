// Streamlit's own Plotly chart reports clicks or a lasso, never both, and no clicks in 3D.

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
    if (!isNew) return;
    plot.on("plotly_click", (event) => plot.send(false, event.points.slice(0, 1)));
    plot.on("plotly_selected", (event) => (event?.lassoPoints || event?.range) && plot.send(true, event.points));
    new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot)).observe(plot);
  });
  // A browser has only a few WebGL contexts to give.
  const release = (Plotly) => parentElement.isConnected || !parentElement.plot || Plotly.purge(parentElement.plot);
  return () => setTimeout(() => window.mapLibrary.then(release));
}
