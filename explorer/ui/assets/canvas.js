// Draws what pyvis built, at the positions it was given, and reports gestures. The exported HTML file runs it too.

const MOST_LINK_LABELS = 80;
const READABLE_SCALE = 0.6;

function element(tag, className, parent, text = "") {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  parent.append(made);
  return made;
}

export class Canvas {
  constructor(parent) {
    this.send = () => {};
    this.root = element("div", "graph-canvas", parent);
    this.root.canvas = this;
    this.surface = element("div", "surface", this.root);
    this.legend = element("div", "legend", this.root);
    this.tools = element("div", "tools", this.root);
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.given = new Map();
  }

  start(data) {
    this.network = new vis.Network(this.surface, { nodes: this.nodes, edges: this.edges }, data.options);
    this.network.on("click", ({ nodes }) => nodes.length && this.send("select", nodes[0]));
    this.network.on("doubleClick", ({ nodes }) => nodes.length && this.send("expand", nodes[0]));
    this.network.on("dragEnd", ({ nodes }) => {
      if (!nodes.length) return;
      this.labelLinks();
      this.send("move", this.network.getPositions(nodes));
    });
    this.network.on("hoverNode", () => (this.surface.style.cursor = "pointer"));
    this.network.on("blurNode", () => (this.surface.style.cursor = ""));
    this.network.on("resize", () => requestAnimationFrame(() => this.root.isConnected && this.fit()));
    // Without this, a wheel over a small drawing would trap the reader who is scrolling the page.
    const passWheel = (event) => this.data.zooms || event.ctrlKey || event.stopPropagation();
    this.surface.addEventListener("wheel", passWheel, { capture: true });
    this.surface.addEventListener("keydown", (event) => {
      if (event.key === "Delete" || event.key === "Backspace") this.send("hide", this.data.selected);
      if (event.key === "z" && (event.ctrlKey || event.metaKey)) this.send("undo");
    });
    this.addTool("+", "Zoom in", () => this.zoom(1.3));
    this.addTool("−", "Zoom out", () => this.zoom(1 / 1.3));
    this.addTool("Fit", "Show everything", () => this.fit());
    this.addTool("PNG", "Download as a picture", () => this.download());
  }

  addTool(text, title, onclick) {
    Object.assign(element("button", "", this.tools, text), { title, onclick });
  }

  show(data) {
    const selectedBefore = this.data?.selected;
    this.data = data;
    this.root.style.height = data.height;
    this.root.classList.toggle("quiet", !data.zooms);
    if (!this.network) this.start(data);
    this.takeColours();
    this.sync(this.edges, data.edges);
    const moved = this.sync(this.nodes, data.nodes);
    const selected = this.nodes.get(data.selected ?? "") ? [data.selected] : [];
    this.network.selectNodes(selected);
    this.network.setOptions({ interaction: { hideEdgesOnDrag: data.edges.length > 400 } });
    this.drawLegend();
    // Labels get their size when they are first drawn.
    if (moved.length) this.network.redraw();
    this.labelLinks();
    if (moved.length === data.nodes.length || !data.zooms) this.fit();
    else if (moved.length || data.selected !== selectedBefore) this.reveal([...moved, ...selected]);
    this.network.redraw();
    this.root.dataset.nodes = data.nodes.length;
    this.root.dataset.selected = data.selected ?? "";
    this.root.dispatchEvent(new CustomEvent("drawn", { bubbles: true }));
  }

  takeColours() {
    const style = getComputedStyle(this.root);
    if (this.ink === style.color) return;
    [this.ink, this.paper] = [style.color, style.backgroundColor];
    const font = { color: this.ink, face: style.fontFamily, strokeWidth: 2, strokeColor: this.paper };
    this.network.setOptions({ nodes: { font }, edges: { font: { ...font, strokeWidth: 5 } } });
  }

  // Touches only what changed, and leaves a node where the reader dragged it. Returns the ids that got a new place.
  sync(set, items) {
    const wanted = new Set(items.map((item) => item.id));
    for (const id of set.remove(set.getIds().filter((id) => !wanted.has(id)))) this.given.delete(id);
    const [changed, moved] = [[], []];
    for (const item of items) {
      const before = this.given.get(item.id);
      if (JSON.stringify(before) === JSON.stringify(item)) continue;
      this.given.set(item.id, item);
      const stays = before && before.x === item.x && before.y === item.y;
      if (!stays) moved.push(item.id);
      changed.push({ ...item, ...(stays && "x" in item ? this.network.getPosition(item.id) : {}) });
    }
    set.update(changed);
    return moved;
  }

  // A link's type is written on it wherever that covers no other text. The tooltip always has it.
  labelLinks() {
    const { edges, selected } = this.data;
    const few = edges.length <= MOST_LINK_LABELS;
    const candidates = edges.filter((edge) => few || edge.from === selected || edge.to === selected);
    const taken = candidates.length ? this.nodes.getIds().flatMap((id) => this.boxesOf(id)) : [];
    const aligned = new Map();
    for (const edge of candidates.slice(0, MOST_LINK_LABELS).sort((a, b) => b.smooth.enabled - a.smooth.enabled)) {
      const [from, to] = [edge.from, edge.to].map((id) => this.network.getPosition(id));
      const middle = this.network.body.edges[edge.id].edgeType.getPoint(0.5);
      const angle = Math.atan2(to.y - from.y, to.x - from.x);
      const letters = [];
      for (let along = -2.8 * edge.caption.length; along <= 2.8 * edge.caption.length; along += 5) {
        const [x, y] = [middle.x + along * Math.cos(angle), middle.y + along * Math.sin(angle)];
        letters.push({ left: x - 4, right: x + 4, top: y - 4, bottom: y + 4 });
      }
      if (!edge.smooth.enabled && letters.some((letter) => taken.some((box) => overlap(letter, box)))) continue;
      taken.push(...letters);
      // vis-network misplaces a label that it should turn by no angle at all.
      aligned.set(edge.id, from.y === to.y ? "horizontal" : "middle");
    }
    const stale = edges.filter(({ id }) => this.edges.get(id).font?.align !== aligned.get(id));
    this.edges.update(
      stale.map(({ id, caption }) => ({ id, label: aligned.has(id) ? caption : " ", font: { align: aligned.get(id) } })),
    );
  }

  // The dot and the label of a node.
  boxesOf(id) {
    const { x, y, options, labelModule } = this.network.body.nodes[id];
    const { width, height } = labelModule.size;
    const size = options.size;
    return [
      { left: x - size, right: x + size, top: y - size, bottom: y + size },
      { left: x - width / 2, right: x + width / 2, top: y + size, bottom: y + size + height + 4 },
    ];
  }

  drawLegend() {
    this.legend.replaceChildren();
    for (const { kind, text, colour, hidden } of this.data.legend) {
      const chip = element(this.data.filters ? "button" : "span", hidden ? "off" : "", this.legend);
      element("i", "", chip).style.background = colour;
      chip.append(text);
      if (this.data.filters) Object.assign(chip, { title: "Show or hide", onclick: () => this.send("legend", kind) });
    }
  }

  bounds(ids) {
    const boxes = ids.flatMap((id) => this.boxesOf(id));
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    return { left, top, right, bottom };
  }

  viewOf(ids) {
    const { left, top, right, bottom } = this.bounds(ids);
    const [width, height] = [this.surface.clientWidth - 24, this.surface.clientHeight - 76];
    const scale = Math.max(0.02, Math.min(1.15, width / (right - left), height / (bottom - top)));
    return { position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale };
  }

  fit() {
    if (this.nodes.length) this.network.moveTo(this.viewOf(this.nodes.getIds()));
  }

  // Moves the view only if these nodes are out of it, and keeps the whole in view while its labels can be read.
  reveal(ids) {
    if (!ids.length) return;
    const { left, top, right, bottom } = this.bounds(ids);
    const [first, last] = [{ x: left, y: top }, { x: right, y: bottom }].map((at) => this.network.canvasToDOM(at));
    if (first.x > 0 && first.y > 0 && last.x < this.surface.clientWidth && last.y < this.surface.clientHeight) return;
    const [whole, part] = [this.viewOf(this.nodes.getIds()), this.viewOf(ids)];
    this.network.moveTo(whole.scale >= READABLE_SCALE ? whole : { ...part, scale: Math.min(part.scale, 0.85) });
  }

  zoom(factor) {
    this.network.moveTo({ scale: this.network.getScale() * factor });
  }

  download() {
    const drawing = this.surface.querySelector("canvas");
    const picture = Object.assign(document.createElement("canvas"), { width: drawing.width, height: drawing.height });
    const context = Object.assign(picture.getContext("2d"), { fillStyle: this.paper });
    context.fillRect(0, 0, picture.width, picture.height);
    context.drawImage(drawing, 0, 0);
    Object.assign(document.createElement("a"), { download: "graph.png", href: picture.toDataURL() }).click();
  }
}

function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

export default function ({ data, parentElement, setStateValue }) {
  window.visLoaded ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: data.library, onload, onerror }));
  });
  // A drawing that only illustrates lets the rest of the page be painted first.
  const painted = data.gestures.length || new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  Promise.all([window.visLoaded, painted]).then(() => {
    if (!parentElement.isConnected) return;
    const canvas = (parentElement.drawing ??= new Canvas(parentElement));
    // A second gesture can overtake the first on its way to Python, so each message repeats the last few.
    canvas.send = (type, value = null) => {
      if (!data.gestures.includes(type)) return;
      const id = Math.max(Date.now(), (canvas.sent?.at(-1).id ?? 0) + 1);
      canvas.sent = [...(canvas.sent ?? []).slice(-7), { id, type, value }];
      setStateValue("gestures", canvas.sent);
    };
    const content = JSON.stringify(data) + getComputedStyle(canvas.root).color;
    if (content !== canvas.content) canvas.show(data);
    canvas.content = content;
  });
  return () => setTimeout(() => parentElement.isConnected || parentElement.drawing?.network.destroy());
}
