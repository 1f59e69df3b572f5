// The markup is made and escaped on the server, by the template that reports use too.
export default function ({ parentElement, data, setTriggerValue }) {
  const holder = parentElement.querySelector(".rg-holder") ?? parentElement.appendChild(document.createElement("div"));
  holder.className = "rg-holder";
  if (holder.shown !== data.html) holder.innerHTML = holder.shown = data.html;
  const choose = (event) => {
    const card = event.target.closest(".rg-card[tabindex]");
    if (!card) return;
    setTriggerValue("chosen", card.dataset.id);
    document.querySelector(".st-key-reason")?.scrollIntoView({ behavior: "smooth", block: "nearest" });
  };
  holder.onclick = choose;
  holder.onkeydown = (event) => event.key === "Enter" && choose(event);
}
