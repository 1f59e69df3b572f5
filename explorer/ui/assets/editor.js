// A text area over a coloured copy of its text, with completion from the schema and a mark at an error's place.

const KEYWORDS = `MATCH OPTIONAL WHERE WITH UNWIND RETURN DISTINCT ORDER BY ASC DESC SKIP LIMIT AS AND OR XOR NOT IN IS
  NULL TRUE FALSE CASE WHEN THEN ELSE END UNION ALL CALL YIELD CONTAINS STARTS ENDS EXPLAIN PROFILE`.split(/\s+/);
const PIECES = /(\/\/.*|\/\*[^]*?\*\/)|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(:\w+|\$\w+)|(\.?\w+)|[^]/gu;

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Editor {
  constructor(parent) {
    const root = element("div", parent, { className: "cypher-editor" });
    const sheet = element("div", element("div", root, { className: "scroller" }), { className: "sheet" });
    this.copy = element("pre", sheet, { ariaHidden: true });
    this.input = element("textarea", sheet, { ariaLabel: "Cypher", spellcheck: false, autocapitalize: "off" });
    const footer = element("footer", root);
    element("button", footer, { className: "run", textContent: "Run", onclick: () => this.report(true) });
    this.hints = element("span", footer);
    this.input.oninput = () => this.edited();
    this.input.onchange = () => this.report(false);
    this.input.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.report(true);
      else if (event.key === "Tab" && !event.shiftKey && this.completions.length) this.complete(this.completions[0]);
      else return;
      event.preventDefault();
    };
  }

  show(component) {
    this.component = component;
    const { text, revision } = component.data;
    // What was typed just before leaving the page may not have reached Python.
    if (revision !== this.revision) this.input.value = window.draft?.revision === revision ? window.draft.text : text;
    this.revision = revision;
    this.colour();
    this.offer(this.completions ?? []);
  }

  report(run) {
    if (run) this.runAt = Date.now();
    this.component.setStateValue("typed", { text: this.input.value, revision: this.revision, run_at: this.runAt ?? 0 });
    this.offer([]);
  }

  edited() {
    window.draft = { revision: this.revision, text: this.input.value };
    this.colour();
    const [, sign, begun = ""] = this.input.value.slice(0, this.input.selectionStart).match(/([:|.])(\w*)$/) ?? [];
    const { names, properties } = this.component.data;
    const known = sign === "." ? properties : sign ? names : [];
    this.begun = begun;
    this.offer(known.filter((name) => name !== begun && name.toLowerCase().startsWith(begun.toLowerCase())).slice(0, 6));
  }

  offer(completions) {
    this.completions = completions;
    this.hints.textContent = completions.length ? "Tab completes " : "Ctrl+Enter runs the query. It can only read.";
    for (const name of completions) {
      const onmousedown = (event) => (event.preventDefault(), this.complete(name));
      element("button", this.hints, { textContent: name, tabIndex: -1, onmousedown });
    }
  }

  complete(name) {
    const end = this.input.selectionStart;
    this.input.setRangeText(name, end - this.begun.length, end, "end");
    this.edited();
  }

  colour() {
    const { fault } = this.component.data;
    const faultAt = fault?.text === this.input.value ? fault.offset : -1;
    this.copy.replaceChildren();
    let place = 0;
    for (const [piece, comment, text, name, word] of `${this.input.value} `.matchAll(PIECES)) {
      const keyword = KEYWORDS.includes(word?.toUpperCase());
      const className = comment ? "comment" : text ? "text" : name ? "name" : keyword ? "keyword" : "";
      const end = place + [...piece].length;
      element(place <= faultAt && faultAt < end ? "mark" : "span", this.copy, { className, textContent: piece });
      place = end;
    }
  }
}

export default function (component) {
  (component.parentElement.editor ??= new Editor(component.parentElement)).show(component);
}
