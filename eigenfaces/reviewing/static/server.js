// Talking to the server, and showing whether the last answer was saved.
import { ask, byId } from "./page.js";

export const status = { names: [], undo: null, outlook: -1, thinking: true };
let shownOutlook = -1;
let failure = null; // stays until an answer is saved again
let sending = false;

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The review has stopped. Start it again, and open the address that it prints.");
  });
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function show(news = {}) {
  Object.assign(status, news);
  const problem = failure ?? status.problem;
  byId("problem").hidden = !problem;
  byId("problem").textContent = problem ?? "";
  byId("undo").disabled = !status.undo;
  byId("undo").title = status.undo ? `Take back: ${status.undo.label} (Z)` : "";
  byId("refresh").classList.toggle("news", status.outlook !== shownOutlook);
  const saved = status.undo ? `Saved: ${status.undo.label}` : "Saved";
  byId("saved").textContent = sending ? "Saving…" : failure ? "Not saved" : saved;
}

// A screen's data. It waits a little for suggestions that are being worked out.
export async function load(path) {
  try {
    for (let tries = 0; tries < 15 || status.outlook < 0; tries++) {
      show(await call("status"));
      if (!status.thinking || status.problem || status.outlook === 0) break;
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    const reply = await call(path);
    shownOutlook = reply.status.outlook;
    show(reply.status);
    return reply;
  } catch (error) {
    show({ problem: error.message });
    return null;
  }
}

// Resolves to the reply once the answer is on the disk, or to null. One answer goes at a time.
export async function send(path, body) {
  if (sending) return null;
  sending = true;
  show();
  try {
    let reply = await call(path, body);
    if (reply.question) {
      const labels = [reply.yes ?? `Add “${body.name}”`, ...(reply.twin ? [`Use “${reply.twin}”`] : [])];
      const choice = await ask(reply.question, labels);
      if (choice < 0) return null;
      reply = await call(path, { ...body, sure: true, name: choice ? reply.twin : body.name });
    }
    failure = null;
    Object.assign(status, reply.status);
    return reply;
  } catch (error) {
    failure = `Not saved. ${error.message}`;
    return null;
  } finally {
    sending = false;
    show();
  }
}

setInterval(() => call("status").then(show, (error) => show({ problem: error.message })), 1500);
