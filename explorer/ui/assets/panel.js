// Shows HTML that Python rendered and escaped, and reports clicks on its buttons as the canvas reports gestures.

export default function ({ data, parentElement, setStateValue }) {
  const root = (parentElement.panel ??= parentElement.appendChild(document.createElement("div")));
  root.className = "node-panel";
  if (root.content !== data.html) {
    const { action, value } = root.contains(document.activeElement) ? document.activeElement.dataset : {};
    root.innerHTML = root.content = data.html;
    [...root.querySelectorAll("button")].find(({ dataset }) => dataset.action === action && dataset.value === value)?.focus();
  }
  root.onclick = (event) => {
    const { action, value } = event.target.closest("button")?.dataset ?? {};
    if (!action) return;
    const id = Math.max(Date.now(), (root.sent?.at(-1).id ?? 0) + 1);
    root.sent = [...(root.sent ?? []).slice(-7), { id, type: action, value }];
    setStateValue("gestures", root.sent);
  };
}
