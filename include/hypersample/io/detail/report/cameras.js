// The cameras' views.
/* global append, begin, byId, cameraGrade, data, disc, drawPeople, gradeColours, mean, misfitsOf,
   observed, people, plus, quantile, scaled, state, toPixel */
/* exported drawPanel, panels */
"use strict";

const columns = data.cameras.length === 3 ? 3 : Math.ceil(Math.sqrt(data.cameras.length));
byId("cameras").style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
const panels = data.cameras.map(() => {
  const figure = append(byId("cameras"), "figure");
  Object.assign(figure, {tabIndex: 0, title: "Click to enlarge, and again to go back"});
  return {figure, canvas: append(figure, "canvas"), caption: append(figure, "figcaption")};
});

// A long take keeps only some frames' observations, so the figure is of that frame too.
function drawPanel({figure, canvas, caption}, view) {
  const [pen, width, height] = begin(canvas), camera = data.cameras[view];
  const frame = state.frame - state.frame % data.stride;
  const grade = cameraGrade(state.person, frame, view);
  const pixels = misfitsOf(state.person)[view].pixels[frame];
  caption.textContent = [
    data.names[view], data.leftOut[view] && "left out", data.stride > 1 && `frame ${frame}`,
    pixels >= 0 && `${pixels.toFixed(pixels < 10 ? 1 : 0)} px off`,
  ].filter(Boolean).join(", ");
  figure.style.setProperty("--colour", grade ? gradeColours[grade] : "");
  const present = people.filter(person => person.has(frame));
  const inside = present.flatMap(person => person.joints(frame)).map(p => toPixel(camera, p))
    .filter(p => p?.every((x, i) => x >= 0 && x <= camera.size[i]));
  // What a camera shows elsewhere must be in the crop, to be seen.
  if (grade) inside.push(...observed(frame, view, 0), ...observed(frame, view, 1));
  let centre = scaled(camera.size, 0.5), size = camera.size;
  if (byId("crop").checked && inside.length > 3) {
    const [low, high] = [0, 1].map(end => [0, 1].map(i => quantile(inside.map(p => p[i]), end)));
    const extent = plus(high, low, -1);
    centre = mean([low, high]);
    size = [Math.max(1.2 * extent[0], 0.8 * extent[1], 20), Math.max(1.35 * extent[1], 20)];
  }
  const zoom = Math.min(width / size[0], height / size[1]);
  const place = p => p && plus([width / 2, height / 2], plus(p, centre, -1), zoom);
  pen.fillStyle = "#1c2330";
  pen.fillRect(...place([0, 0]), ...scaled(camera.size, zoom));
  for (const point of observed(frame, view, 1)) disc(pen, place(point), 1.1, "#b4c0d4");
  drawPeople([pen, width, height], point => place(toPixel(camera, point)), frame, 2, false);
  for (const point of observed(frame, view, 0)) disc(pen, place(point), 1.8, "#fff");
}
