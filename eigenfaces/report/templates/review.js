"use strict";
const byId = (id) => document.getElementById(id);
const { faces, gallery, people } = JSON.parse(byId("data").textContent);
const confirmed = faces.map(() => "");
const cards = faces.map(makeCard);
let current = 0;
let unsaved = false;

function fromTemplate(id) {
  return byId(id).content.firstElementChild.cloneNode(true);
}

function makeCard(face, index) {
  const card = fromTemplate("card");
  card.querySelector(".probe").src = face.picture;
  card.querySelector(".file").textContent = face.shown + (face.face > 1 ? `, face ${face.face}` : "");
  card.querySelector(".status").textContent =
    face.status === "match" ? `Matched: ${face.candidates[0][0]}` : "Unknown";
  face.candidates.forEach(([name, distance, picture], rank) => {
    const button = fromTemplate("candidate");
    button.children[0].src = gallery[picture];
    button.children[1].textContent = name;
    button.children[2].textContent = `${rank + 1} · ${distance.toFixed(2)}`;
    button.title = `Distance ${distance}`;
    button.onclick = () => choose(index, rank);
    card.querySelector(".candidates").append(button);
  });
  card.querySelector(".clear").onclick = () => decide(index, "");
  const input = card.querySelector("input");
  input.oninput = () => record(index, input.value.trim());
  input.onchange = () => offer(input.value.trim());
  card.addEventListener("focusin", () => mark(index));
  return card;
}

function record(index, name) {
  confirmed[index] = name;
  unsaved = true;
  cards[index].classList.toggle("confirmed", name !== "");
  cards[index].querySelectorAll(".candidate").forEach((button, rank) => {
    button.setAttribute("aria-pressed", faces[index].candidates[rank][0] === name);
  });
  showCount();
}

function fill(index, name) {
  cards[index].querySelector("input").value = name;
  record(index, name);
}

function decide(index, name) {
  fill(index, name);
  moveTo(index + 1);
}

function choose(index, rank) {
  const candidate = faces[index].candidates[rank];
  if (candidate) decide(index, candidate[0]);
}

function mark(index) {
  cards[current].classList.remove("current");
  current = index;
  cards[current].classList.add("current");
}

function moveTo(index) {
  mark(Math.max(0, Math.min(index, cards.length - 1)));
  cards[current].focus({ preventScroll: true });
  cards[current].scrollIntoView({ block: "nearest" });
}

function showCount() {
  byId("count").textContent = `${confirmed.filter(Boolean).length} of ${faces.length} confirmed`;
}

const offered = new Set([""]);
function offer(name) {
  if (!offered.has(name)) byId("people").append(new Option(name, name));
  offered.add(name);
}

// The same cells as the command's CSV: no formulas, and stray bytes of file names as escapes.
function cell(value) {
  const text = String(value)
    .replace(/^[=+\-@\t\r']/, "'$&")
    .replace(/\p{Surrogate}/gu, (half) => "\\u" + half.charCodeAt(0).toString(16));
  return `"${text.replaceAll('"', '""')}"`;
}

function save() {
  const rows = faces.map((face, index) =>
    [face.file, face.face, face.box.join(" "), face.candidates[0][0], confirmed[index], confirmed[index]]
      .map(cell)
      .join(","),
  );
  const text = ["\ufefffile,face,box,candidate,person,confirmed", ...rows, ""].join("\r\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = "review.csv";
  link.click();
  unsaved = false;
}

const keys = {
  enter: () => (confirmed[current] ? moveTo(current + 1) : choose(current, 0)),
  1: () => choose(current, 0),
  2: () => choose(current, 1),
  3: () => choose(current, 2),
  n: () => {
    cards[current].querySelector("input").focus();
    cards[current].querySelector("input").select();
  },
  x: () => decide(current, ""),
  arrowdown: () => moveTo(current + 1),
  arrowup: () => moveTo(current - 1),
  s: save,
};

document.addEventListener("keydown", (event) => {
  if (!cards.length || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  let action = keys[key];
  if (event.target.matches("input")) {
    action = { enter: keys.arrowdown, escape: () => moveTo(current) }[key];
  } else if (key === "enter" && event.target.matches("button, summary")) {
    return;
  }
  if (action) {
    event.preventDefault();
    action();
  }
});

byId("save").onclick = save;
byId("confirm-rest").onclick = () =>
  faces.forEach((face, index) => {
    const undecided = !cards[index].querySelector("[aria-pressed]");
    if (index >= current && undecided && face.status === "match") fill(index, face.candidates[0][0]);
  });
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

people.forEach(offer);
byId("faces").append(...cards);
showCount();
if (cards.length) mark(0);
