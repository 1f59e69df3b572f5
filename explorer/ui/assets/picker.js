// A combo box whose options come from Python as the reader types. Names are only ever set as text.

const PAUSE_MS = 10;

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Picker {
  constructor(parent, id) {
    this.root = element("div", parent, { className: "node-picker" });
    this.label = element("label", this.root, { htmlFor: id });
    this.input = element("input", this.root, { id, role: "combobox", autocomplete: "off", spellcheck: false });
    // As a popover, the list is clipped by no sidebar or column.
    this.list = element("ul", this.root, { id: `${id}-options`, role: "listbox", popover: "manual" });
    this.input.maxLength = 200;
    this.input.setAttribute("aria-controls", this.list.id);
    this.input.onfocus = () => this.input.select();
    this.input.onblur = () => this.close();
    this.input.oninput = () => {
      Object.assign(this, { typing: true, active: 0, entered: false });
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.component.setStateValue("text", this.input.value), PAUSE_MS);
      this.drawOptions();
    };
    this.input.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const count = this.component.data.options.length;
      if (step && count) this.active = (this.active + step + count) % count;
      else if (event.key === "Enter") this.entered = true;
      else if (event.key === "Escape") this.close();
      else return;
      event.preventDefault();
      this.drawOptions();
    };
  }

  show(component) {
    this.component = component;
    const { label, labelled, placeholder, value, run } = component.data;
    // A pick that reruns only a fragment does not send the box its new value.
    if (run !== this.run) Object.assign(this, { run, value });
    Object.assign(this.label, { textContent: label, hidden: !labelled });
    Object.assign(this.input, { placeholder, ariaLabel: label });
    if (!this.typing) this.input.value = this.value;
    this.drawOptions();
  }

  drawOptions() {
    const { options, text } = this.component.data;
    const current = text === this.input.value;
    // Enter may come before the answer to what was typed. It then waits for that answer.
    if (this.typing && this.entered && current && options.length) return this.pick(options[this.active] ?? options[0]);
    this.list.replaceChildren();
    options.forEach((option, place) => {
      const row = element("li", this.list, { role: "option", ariaSelected: place === this.active });
      element("i", row).style.background = option.colour;
      element("span", row, { textContent: option.label });
      element("small", row, { textContent: option.detail });
      row.onmousedown = (event) => (event.preventDefault(), this.pick(option));
    });
    if (current && !options.length) element("li", this.list, { textContent: "Nothing has a name like that." });
    const open = Boolean(this.typing && this.input.value.trim() && this.list.children.length);
    const box = this.input.getBoundingClientRect();
    const [below, above] = [innerHeight - box.bottom, box.top];
    const upward = below < 240 && above > below;
    Object.assign(this.list.style, {
      inset: upward ? `auto auto ${innerHeight - box.top + 4}px ${box.left}px` : `${box.bottom + 4}px auto auto ${box.left}px`,
      width: `${Math.max(box.width, Math.min(340, innerWidth - box.left - 8))}px`,
      maxHeight: `${(upward ? above : below) - 12}px`,
    });
    this.input.ariaExpanded = open;
    this.list.togglePopover(open);
    this.root.dataset.answered = text;
  }

  pick(option) {
    if (this.value) this.value = option.label;
    this.input.blur();
    this.close();
    this.component.setStateValue("picked", { key: option.key, at: Date.now() });
  }

  close() {
    clearTimeout(this.timer);
    Object.assign(this, { typing: false, entered: false });
    this.input.value = this.value;
    this.drawOptions();
  }
}

export default function (component) {
  (component.parentElement.picker ??= new Picker(component.parentElement, component.key)).show(component);
}
