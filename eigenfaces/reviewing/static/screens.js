// Each screen: where its data is, and how it looks.
import { grid } from "./grid.js";
import { ask, byId, count, make, typedName } from "./page.js";
import { photoScreen } from "./photo.js";
import { send } from "./server.js";

const hint = (text, className = "") => make("p", { className: `hint ${className}` }, text);
const picture = (face) => make("img", { src: `face/${face}`, loading: "lazy", alt: "" });
const personLink = (name) => `#person/${encodeURIComponent(name.toWellFormed())}`;
const keys = () =>
  hint("Click or Space selects, and Shift a range. Arrows move. A all, Enter confirm, X not them, N name, I ignore, O open, Z undo.", "keys");

function people({ people }) {
  const cards = people.map(({ name, cover, confirmed, suggested }) =>
    make("a", { className: "card", href: personLink(name) }, picture(cover), make("b", {}, name),
      make("small", {}, `${confirmed} confirmed`, suggested > 0 && `, ${suggested} to check`)));
  const empty = !cards.length && hint("Nobody has a name yet. Start with a group under Unnamed.");
  const result = make("span", { className: "hint", role: "status" });
  const write = async () => {
    const reply = await send("xmp", {});
    if (reply) result.textContent = [`Changed ${count(reply.changed, "sidecar")}`, ...reply.problems.slice(0, 3)].join(". Left alone: ");
  };
  const button = make("button", { onclick: write, title: "Write the confirmed names to photo.jpg.xmp" }, "Write XMP");
  return [make("div", { className: "heading" }, make("h1", {}, "People"), button, result), empty, make("div", { className: "cards" }, ...cards)];
}

function groups({ groups, more, others }) {
  const cards = groups.map(({ size, cover }) =>
    make("a", { className: "card", href: `#group/${cover[0]}` },
      make("div", { className: "cover" }, ...cover.map(picture)), make("b", {}, count(size, "face"))));
  const rest = others > 0 && make("a", { className: "card", href: "#others" }, make("b", {}, `${count(others, "face")} in no group`));
  return [
    make("h1", {}, "Unnamed groups"),
    hint(cards.length ? "Each group seems to be one person. Open one to name it." : "No unnamed faces look alike."),
    make("div", { className: "cards wide" }, ...cards, rest),
    more > 0 && hint(`${count(more, "smaller group")} will show as you name these.`),
  ];
}

function person({ suggested, confirmed }, name) {
  const rename = async () => {
    if ((await ask("A new name, or another person to merge into:", ["Rename"], name)) < 0) return;
    const reply = await send("rename", { old: name, name: typedName(byId("question").querySelector("input")) });
    if (reply) location.replace(personLink(reply.name));
  };
  if (!confirmed.length) return [make("h1", {}, name), hint("Nobody has this name now.")];
  return [
    make("div", { className: "heading" }, make("h1", {}, name), make("button", { onclick: rename }, "Rename or merge")),
    keys(),
    grid("Suggested", suggested, { suggested: true }),
    grid("Confirmed", confirmed),
  ];
}

const group = ({ faces }) => [
  make("h1", {}, "Who is this?"),
  hint("Click any face that does not belong, then give the rest a name."),
  grid("Faces", faces, { chosen: true }),
];

export const SCREENS = {
  people: { tab: "people", draw: people },
  person: { tab: "people", draw: person, path: (name) => `person?name=${encodeURIComponent(name)}` },
  groups: { tab: "groups", draw: groups },
  group: { tab: "groups", draw: group, path: (face) => `group/${Number(face)}` },
  others: { tab: "groups", draw: ({ faces }) => [make("h1", {}, "In no group"), keys(), grid("Faces", faces)] },
  ignored: { tab: "ignored", draw: ({ faces }) => [make("h1", {}, "Ignored"), grid("Faces", faces)] },
  photo: { draw: photoScreen, path: (number) => `photo/${Number(number)}` },
};
