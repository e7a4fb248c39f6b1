"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const mean = new Float32Array(bytes(data.mean).buffer);
const directions = new Int16Array(bytes(data.directions).buffer);
const [width, height] = data.size;
let face, original, signature;

function paint(id, values) {
  const canvas = Object.assign(byId(id), { width, height });
  const image = new ImageData(width, height);
  values.forEach((value, pixel) => image.data.set([value, value, value, 255], 4 * pixel));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function draw() {
  const count = byId("count").valueAsNumber;
  const sum = Float32Array.from(mean);
  signature.slice(0, count).forEach((coordinate, component) => {
    const start = component * sum.length;
    for (let pixel = 0; pixel < sum.length; pixel++) {
      sum[pixel] += coordinate * data.step * directions[start + pixel];
    }
  });
  const rebuilt = sum.map((value) => face.offset + face.gain * value);
  const residual = rebuilt.map((value, pixel) => original[pixel] - value);
  paint("original", original);
  paint("rebuilt", rebuilt);
  paint("residual", residual.map((value) => 128 + 2 * value));
  const squares = residual.reduce((total, value) => total + value * value, 0);
  byId("error").value = Math.sqrt(squares / residual.length).toFixed(1);
  byId("used").value = count;
  sliders.forEach(({ input, output }, component) => {
    input.disabled = component >= count;
    output.value = (signature[component] / data.deviations[component]).toFixed(1);
  });
}

function reset() {
  face = data.faces[byId("face").selectedIndex];
  original = bytes(face.pixels);
  signature = [...face.signature];
  sliders.forEach(({ input }, component) => {
    const value = signature[component] / data.deviations[component];
    const reach = Math.max(4, Math.ceil(Math.abs(value)));
    Object.assign(input, { min: -reach, max: reach, value });
  });
  draw();
}

const sliders = data.deviations.slice(0, 10).map((deviation, component) => {
  const label = document.createElement("label");
  const output = document.createElement("output");
  const input = document.createElement("input");
  Object.assign(input, { type: "range", autocomplete: "off", step: 0.1 });
  input.oninput = () => {
    signature[component] = input.valueAsNumber * deviation;
    draw();
  };
  label.append(`Eigenface ${component + 1}: `, output, input);
  byId("coordinates").append(label);
  return { input, output };
});

byId("face").append(...data.faces.map(({ name }) => new Option(name)));
Object.assign(byId("count"), { max: data.deviations.length, value: 10, oninput: draw });
byId("face").onchange = byId("reset").onclick = reset;
reset();
// After Back, a browser may put old values into the controls without telling them.
addEventListener("pageshow", () => setTimeout(reset));
