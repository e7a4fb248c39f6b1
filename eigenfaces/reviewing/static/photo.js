// The whole photo with its boxes. Dragging on it draws a box around a face that was missed.
import { faceOf, grid, select, selected, stateOf, view } from "./grid.js";
import { make } from "./page.js";
import { send } from "./server.js";

function place(box, [left, top, right, bottom]) {
  const percent = (share) => `${100 * share}%`;
  Object.assign(box.style, { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) });
  return box;
}

export function photoScreen(data, number, redraw) {
  const [width, height] = data.size;
  const picture = make("img", { src: `photo/${number}`, alt: data.name, draggable: false });
  const frame = make("div", { className: "photo" }, picture);
  const edges = new Map(data.faces.map(({ id, box: [x, y, w, h] }) => [id, [x / width, y / height, (x + w) / width, (y + h) / height]]));
  const faces = grid("Faces", data.faces);
  view.drawBoxes = () => {
    const chosen = selected();
    const boxes = [...edges].map(([id, shares]) => {
      const label = make("span", {}, stateOf(faceOf(id))[1]);
      return place(make("div", { className: chosen.includes(id) ? "box selected" : "box" }, label), shares);
    });
    frame.replaceChildren(picture, ...boxes);
  };

  const point = (event) => {
    const area = picture.getBoundingClientRect();
    const shares = [(event.clientX - area.left) / area.width, (event.clientY - area.top) / area.height];
    return shares.map((share) => Math.min(1, Math.max(0, share)));
  };
  frame.onpointerdown = (down) => {
    const [x, y] = point(down);
    const outline = make("div", { className: "box" });
    const dragged = (event) => {
      const [u, v] = point(event);
      return [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
    };
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (event) => frame.append(place(outline, dragged(event)));
    frame.onpointerup = async (up) => {
      frame.onpointermove = frame.onpointerup = null;
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 6) {
        const hit = [...edges].find(([, [left, top, right, bottom]]) => left < x && x < right && top < y && y < bottom);
        return select(hit ? [hit[0]] : [], hit && !selected().includes(hit[0]));
      }
      const reply = await send(`photo/${number}`, { box: dragged(up) });
      if (!reply) return view.drawBoxes();
      await redraw();
      select([reply.faces[0].id], true);
    };
  };
  const back = make("button", { onclick: () => history.back() }, "Back");
  return [
    make("div", { className: "heading" }, make("h1", {}, data.name), back),
    make("p", { className: "hint" }, "Click a face to select it. Drag a box around one that was missed."),
    frame,
    faces,
  ];
}
