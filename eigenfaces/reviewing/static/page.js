// Building elements, asking questions, and completing names. Names only ever become text nodes.
export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

// While one types at the end of a field, the rest of a known name appears, selected.
export function completeNames(input, names) {
  input.addEventListener("input", (event) => {
    const typed = input.value;
    if (event.inputType !== "insertText" || input.selectionStart < typed.length) return;
    const name = names().find((known) => known.toLowerCase().startsWith(typed.toLowerCase()));
    if (name === undefined) return;
    input.value = typed + name.slice(typed.length);
    input.setSelectionRange(typed.length, input.value.length);
    input.dataset.completed = name;
  });
}

// A completion that is still selected counts with the known name's own capitals.
export function typedName(input) {
  const { completed } = input.dataset;
  const offered = input.selectionStart < input.selectionEnd && completed?.toLowerCase() === input.value.toLowerCase();
  return offered ? completed : input.value;
}

// Resolves to the index of the chosen label, or to -1 on Cancel or Escape.
export function ask(text, labels, value) {
  const dialog = byId("question");
  const input = dialog.querySelector("input");
  dialog.querySelector("p").textContent = text;
  input.hidden = value === undefined;
  input.value = value ?? "";
  const buttons = labels.map((label, index) => make("button", { value: index, className: index ? "" : "main" }, label));
  dialog.querySelector(".choices").replaceChildren(...buttons, make("button", { value: -1 }, "Cancel"));
  dialog.returnValue = "-1";
  dialog.showModal();
  input.select();
  // A question must not be answered by a second press of the Enter that raised it.
  if (input.hidden) dialog.querySelector(".choices").lastChild.focus();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "" ? -1 : Number(dialog.returnValue));
  });
}
