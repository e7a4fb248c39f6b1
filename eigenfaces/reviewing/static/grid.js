// Grids of faces, and selecting in them. A tile never moves: an answer only changes its caption.
import { make } from "./page.js";

const PAGE = 300;
const tiles = new Map(); // by the face's number
let anchor = null;
export const view = { person: null, onChange() {} };

export const selected = () => [...tiles.keys()].filter((id) => tiles.get(id).ariaSelected === "true");
export const faceOf = (id) => tiles.get(id).face;

export function reset(person = null) {
  tiles.clear();
  anchor = null;
  view.person = person;
}

export function select(ids, on) {
  for (const id of ids) tiles.get(id).ariaSelected = String(on);
  view.onChange();
}

export function stateOf(face, suggested) {
  if (face.person) return ["confirmed", `✓ ${face.person}`];
  if (face.ignored) return ["ignored", "Ignored"];
  if (face.rejected.includes(view.person)) return ["rejected", `✗ Not ${view.person}`];
  return suggested ? ["suggested", face.likely ? "Likely" : "Possible"] : ["unnamed", "Unnamed"];
}

export function update(faces) {
  for (const face of faces.filter(({ id }) => tiles.has(id))) {
    const tile = tiles.get(face.id);
    tile.face = { ...tile.face, ...face, likely: tile.face.likely };
    const [state, caption] = stateOf(tile.face, tile.suggested);
    tile.className = `tile ${state}`;
    tile.title = tile.querySelector("figcaption").textContent = caption;
  }
}

// A click toggles one tile. With Shift it selects all from the one clicked before.
function pick(tile, range) {
  const row = [...tile.parentNode.children];
  if (range && row.includes(anchor)) {
    const [first, last] = [row.indexOf(anchor), row.indexOf(tile)].sort((a, b) => a - b);
    select(row.slice(first, last + 1).map((one) => one.face.id), true);
  } else select([tile.face.id], tile.ariaSelected !== "true");
  anchor = tile;
}

function makeTile(face, suggested) {
  const link = face.photo && make("a", { className: "open", href: `#photo/${face.photo}`, title: "Open the photo (O)", tabIndex: -1 }, "⤢");
  const picture = make("img", { src: `face/${face.id}`, loading: "lazy", alt: "", draggable: false });
  const tile = make("figure", { role: "option", tabIndex: -1, face, suggested }, picture, link, make("figcaption"));
  tile.dataset.face = face.id;
  tile.onclick = (event) => {
    if (event.target !== link && event.detail < 2) pick(tile, event.shiftKey);
  };
  tiles.set(face.id, tile);
  return tile;
}

// A heading, its buttons, and the faces, a page at a time.
export function grid(title, faces, { suggested = false, chosen = false } = {}) {
  const list = make("div", { className: "tiles", role: "listbox", ariaMultiSelectable: "true", ariaLabel: title });
  const shown = (which) => [...list.children].map((tile) => tile.face).filter(which).map((face) => face.id);
  const more = make("button", { className: "more" }, "Show more");
  const button = (label, which) => make("button", { onclick: () => select(shown(which), true) }, label);
  // On a mixed grid, "all" leaves out the faces that were answered since it was drawn.
  const untouched = (face) => !suggested || stateOf(face, true)[0] === "suggested";
  more.onclick = () => {
    const next = faces.slice(list.children.length, list.children.length + PAGE);
    list.append(...next.map((face) => makeTile(face, suggested)));
    update(next);
    more.hidden = list.children.length === faces.length;
  };
  more.onclick();
  if (list.firstChild) list.firstChild.tabIndex = 0;
  if (chosen) select(shown((face) => !face.person && !face.ignored), true);
  const all = button("Select all", untouched);
  const likely = suggested && faces.some((face) => face.likely) && button("Select likely", (face) => face.likely && untouched(face));
  list.selectAll = () => all.click();
  const heading = make("h2", {}, `${title} `, make("small", {}, String(faces.length)));
  return make("section", {}, make("div", { className: "heading" }, heading, faces.length > 0 && all, likely), list, more);
}

// The keys that move and select. Returns whether the key was one of them.
export function press(event) {
  const current = document.activeElement.closest(".tile");
  const list = current?.parentNode ?? document.querySelector(".tile")?.parentNode;
  if (!list) return false;
  const columns = getComputedStyle(list).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (step) {
    const all = [...document.querySelectorAll(".tile")];
    const next = current ? (all[all.indexOf(current) + step] ?? current) : all[0];
    next.focus();
    if (event.shiftKey && current) {
      anchor = current;
      pick(next, true);
    }
  } else if (event.key === " " && current) pick(current, event.shiftKey);
  else if (event.key === "a") list.selectAll();
  else if (event.key === "o") current?.querySelector(".open")?.click();
  else return false;
  return true;
}
