// Which screen is shown, and what the buttons and keys do.
import { press, reset, select, selected, update, view } from "./grid.js";
import { byId, completeNames, typedName } from "./page.js";
import { SCREENS } from "./screens.js";
import { load, send, status } from "./server.js";

let current = "";
let visits = 0;

async function draw() {
  const visit = ++visits;
  const [name, part = ""] = location.hash.slice(1).split("/");
  if (!Object.hasOwn(SCREENS, name)) {
    const first = await load("people");
    return first && location.replace(first.people.length ? "#people" : "#groups");
  }
  const screen = SCREENS[name];
  const argument = decodeURIComponent(part);
  byId("screen").ariaBusy = "true";
  const data = await load(screen.path?.(argument) ?? name);
  if (!data || visit !== visits) return;
  if (name === "person" && !data.confirmed.length && !status.names.includes(argument)) return location.replace("#people");
  reset(name === "person" ? argument : null);
  view.drawBoxes = null;
  byId("screen").replaceChildren(...screen.draw(data, argument, draw).filter(Boolean));
  byId("screen").ariaBusy = "false";
  if (current !== location.hash) scrollTo(0, 0);
  current = location.hash;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${screen.tab}` ? "page" : null;
  byId("actions").hidden = !document.querySelector(".tiles");
  byId("confirm").hidden = byId("reject").hidden = name !== "person";
  byId("reset").hidden = name !== "ignored";
  byId("ignore").hidden = name === "ignored";
  view.onChange();
}

view.onChange = () => {
  const number = selected().length;
  byId("selected").textContent = `${number} selected`;
  for (const button of byId("actions").querySelectorAll("button")) button.disabled = !number;
  view.drawBoxes?.();
};

// The selection is gone once it is answered, so a double click has nothing to answer again.
async function answer(kind, name) {
  const faces = selected();
  const visit = visits;
  const reply = faces.length && (await send("answer", { kind, faces, name }));
  if (!reply || visit !== visits) return;
  update(reply.faces);
  select(faces, false);
  byId("name").value = "";
  if (!document.activeElement.closest(".tile")) document.activeElement.blur();
}

async function undo() {
  const reply = status.undo && (await send("undo", { step: status.undo.step }));
  if (!reply) return;
  const shown = reply.faces.length && document.querySelector(`[data-face="${reply.faces[0].id}"]`);
  if (!shown || (view.person && !shown.suggested)) return draw();
  update(reply.faces);
  view.onChange();
}

const once = (action) => (event) => event.detail < 2 && action();
byId("confirm").onclick = once(() => answer("name", view.person));
byId("reject").onclick = once(() => answer("reject", view.person));
byId("ignore").onclick = once(() => answer("ignore"));
byId("reset").onclick = once(() => answer("reset"));
byId("undo").onclick = once(undo);
byId("refresh").onclick = draw;
byId("naming").onsubmit = (event) => {
  event.preventDefault();
  const name = typedName(byId("name"));
  if (name.trim()) answer("name", name);
  else byId("name").focus();
};
for (const input of document.querySelectorAll("input")) completeNames(input, () => status.names);
for (const link of document.querySelectorAll("nav a")) link.onclick = () => void (link.hash === location.hash && draw());

const KEYS = { Enter: "confirm", x: "reject", i: "ignore", z: "undo", r: "refresh" };
document.onkeydown = (event) => {
  if (byId("question").open || event.isComposing) return;
  const typing = event.target.matches("input");
  if (event.key === "Escape") {
    byId("name").value = "";
    return typing ? event.target.blur() : select(selected(), false);
  }
  const shortcut = event.ctrlKey || event.metaKey;
  if (typing || event.altKey || (shortcut && !["a", "z"].includes(event.key))) return;
  // Enter on a link or a button of the bars is its own, unless faces wait for an answer.
  if (event.key === "Enter" && event.target.matches("a, footer button, header button")) return;
  const button = KEYS[event.key] && byId(KEYS[event.key]);
  if (event.key === "Enter" && (button.hidden || button.disabled)) return;
  if (press(event)) event.preventDefault();
  else if (event.key === "n") {
    event.preventDefault();
    byId("name").focus();
  } else if (button) {
    event.preventDefault();
    if (!button.hidden && !event.repeat) button.click();
  }
};

addEventListener("hashchange", draw);
draw();
