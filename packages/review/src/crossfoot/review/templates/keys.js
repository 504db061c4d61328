// The keyboard's shortcuts. Each only clicks something, so the page works without them.
let sent = false;
addEventListener("submit", () => (sent = true));
addEventListener("pageshow", () => (sent = false));

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // A key that is held down must not answer cases that nobody saw.
  if (sent || (event.repeat && key === "Enter")) return event.preventDefault();
  if (key === "Escape") return target.blur();
  const control = controlFor(key, target);
  if (!control || event.repeat) return;
  event.preventDefault();
  control.focus();
  if (control.type === "text") control.select();
  else control.click();
});

function controlFor(key, target) {
  const keyed = (name) => document.querySelector(`[data-key~="${CSS.escape(name)}"]`);
  if (key === "Enter") {
    if (target.matches("a, button, summary")) return null;
    return target.closest(".line")?.querySelector("button") ?? keyed(key);
  }
  if (target.type === "text") return null;
  const open = [...document.querySelectorAll(".disputed")].find(
    (group) => !group.querySelector(":checked, [type=text]:not(:placeholder-shown)") && !isDropped(group),
  );
  const group = open ?? target.closest(".disputed");
  const first = group ?? document.querySelector(".doubtful") ?? document;
  if (key === "e") return first.querySelector("[type=text]");
  return group?.querySelectorAll("[type=radio]")[key - 1] ?? keyed(key.toLowerCase());
}

function isDropped(group) {
  return group.closest("tr")?.querySelector("[data-drops]:checked");
}
