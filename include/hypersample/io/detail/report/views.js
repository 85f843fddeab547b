// The 3D view and the cameras' views.
/* global append, byId, clamp, cross, data, dot, faint, mean, observed, people, plus, quantile,
   rivalColour, scaled, several, sideColours, state, toPixel, unit */
/* exported drawPanel, drawSpace, panels */
"use strict";

// Clears a canvas, and gives its context and size in CSS pixels.
function begin(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = pen.lineJoin = "round";
  pen.font = "11px system-ui, sans-serif";
  return [pen, width, height];
}

// A null point breaks the line.
function stroke(pen, points, colour, width = 1, alpha = 1) {
  pen.beginPath();
  points.forEach((p, i) => p && (points[i - 1] ? pen.lineTo(p[0], p[1]) : pen.moveTo(p[0], p[1])));
  Object.assign(pen, {strokeStyle: colour, lineWidth: width, globalAlpha: alpha}).stroke();
  pen.globalAlpha = 1;
}
function disc(pen, at, radius, colour) {
  if (!at) return;
  pen.beginPath();
  pen.arc(at[0], at[1], radius, 0, 7);
  Object.assign(pen, {fillStyle: colour}).fill();
}
function label(pen, text, at, colour = faint, textAlign = "center") {
  if (at) Object.assign(pen, {fillStyle: colour, textAlign}).fillText(text, at[0], at[1]);
}

// The outline of the ellipsoid that holds 95% of a Gaussian, to first order in the projection.
function drawRegion(pen, project, joint, covariance) {
  const at = project(joint);
  const moved = [0, 1, 2].map(axis => project(joint.map((x, i) => x + (i === axis) * 1e-3)));
  if (!at || moved.includes(null)) return;
  const [u, v] = [0, 1].map(i => moved.map(p => (p[i] - at[i]) * 2.8e3));
  const form = (p, q) => dot(p, covariance.map(row => dot(row, q)));
  const a = form(u, u), b = form(u, v), c = form(v, v), half = Math.hypot((a - c) / 2, b);
  const radius = sign => Math.sqrt(Math.max((a + c) / 2 + sign * half, 0));
  pen.beginPath();
  pen.ellipse(at[0], at[1], radius(1), radius(-1), Math.atan2(2 * b, a - c) / 2, 0, 7);
  Object.assign(pen, {fillStyle: "#cfe0ff18", strokeStyle: "#cfe0ff50", lineWidth: 1}).fill();
  pen.stroke();
}

function drawPerson(pen, project, person, frame, width, detailed) {
  const joints = person.joints(frame), points = joints.map(project);
  for (const rival of byId("rivals").checked ? person.rivals(frame) : []) {
    const other = rival.joints.map(project), alpha = 0.45 + rival.weight / 2;
    for (const [from, to] of data.bones)
      stroke(pen, [other[from], other[to]], rivalColour, width / 2, alpha);
    const apart = rival.joints.map((joint, k) => Math.hypot(...plus(joint, joints[k], -1)));
    const farthest = other[apart.indexOf(Math.max(...apart))];
    if (detailed) label(pen, ` ${Math.round(100 * rival.weight)}%`, farthest, rivalColour, "left");
  }
  if (detailed && byId("uncertainty").checked)
    joints.forEach((joint, k) => drawRegion(pen, project, joint, person.covariance(frame, k)));
  const depth = bone => points[bone[1]]?.[2] ?? 0, alpha = person.status(frame) ? 0.55 : 1;
  for (const [from, to, side] of [...data.bones].sort((a, b) => depth(b) - depth(a)))
    stroke(pen, [points[from], points[to]], sideColours[side], width, alpha);
  if (detailed && person === state.person) disc(pen, points[state.joint], 4, "#fff");
  const top = points.filter(Boolean).sort((a, b) => a[1] - b[1])[0];
  if (top && several) label(pen, person.number, [top[0], top[1] - 12], "#fff");
}

// The floor is at the calibration's level if the lowest joints are near it, else under them.
const up = data.up, east = unit(cross(up, Math.abs(up[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));
const north = cross(up, east);
const samples = people.flatMap(person => [...person.records.keys()]
  .filter((_, i) => i % Math.ceil(person.records.size / 200) === 0).map(f => person.joints(f)));
if (!samples.length) samples.push([[0, 0, 0]]);
const soles = quantile(samples.map(joints => Math.min(...joints.map(p => dot(p, up)))), 0.2);
const level = data.level !== null && Math.abs(soles - data.level) < 0.25 ? data.level : soles;
const onFloor = point => plus(point, up, level - dot(point, up));
const middle = [0, 1, 2].map(axis => quantile(samples.map(joints => mean(joints)[axis]), 0.5));
const reach = quantile(samples.flat().map(p => Math.hypot(...plus(p, middle, -1))), 0.95) + 0.5;
// The view starts with the first camera in its background.
const firstSight = plus(data.cameras[0].position, middle, -1);
const orbit = {
  yaw: Math.atan2(dot(firstSight, north), dot(firstSight, east)) + 2.6,
  pitch: 0.16, distance: 2.2 * clamp(reach, 1.9, 3.5), target: middle,
};
byId("follow").checked = reach > 3.5;

function drawFloor(pen, project) {
  const [x0, y0] = [east, north].map(axis => Math.round(dot(orbit.target, axis)));
  const at = (x, y) => project(plus(plus(scaled(up, level), east, x0 + x), north, y0 + y));
  for (let x = -6; x < 6; x += 0.5) {
    for (let y = -6; y < 6; y += 0.5) {
      const alpha = 0.3 * (1 - Math.hypot(x, y) / 6);
      if (alpha > 0) stroke(pen, [at(x + 0.5, y), at(x, y), at(x, y + 0.5)], faint, 1, alpha);
    }
  }
}

function drawCamera(pen, project, camera, name) {
  const half = [0, 1].map(i => Math.min(camera.size[i] / camera.matrix[i] / 2, 1));
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]].map(([x, y]) =>
    project([x * half[0], y * half[1], 1].reduce(
      (point, along, i) => plus(point, camera.axes[i], 0.25 * along), camera.position)));
  const apex = project(camera.position);
  if (!apex || apex[2] < orbit.distance / 2) return;  // it would hide the subject
  stroke(pen, [...corners, ...corners.flatMap(corner => [corner, apex])], faint);
  stroke(pen, [apex, project(onFloor(camera.position))], faint, 1, 0.25);
  label(pen, name, project(plus(camera.position, up, 0.18)));
}

function drawSpace() {
  const [pen, width, height] = begin(byId("space")), {frame, person} = state;
  if (byId("follow").checked && person.has(frame))
    orbit.target = plus(onFloor(mean(person.joints(frame))), up, dot(middle, up) - level);
  const outward = plus(scaled(east, Math.cos(orbit.yaw)), north, Math.sin(orbit.yaw));
  const back = plus(scaled(outward, Math.cos(orbit.pitch)), up, Math.sin(orbit.pitch));
  const right = cross(up, outward), above = cross(back, right);
  const project = point => {
    const p = plus(point, orbit.target, -1), depth = orbit.distance - dot(p, back);
    const zoom = 1.5 * Math.min(width, height) / depth;
    return depth < 0.1 ? null
      : [width / 2 + zoom * dot(p, right), height / 2 - zoom * dot(p, above), depth];
  };
  drawFloor(pen, project);
  data.cameras.forEach((camera, view) => drawCamera(pen, project, camera, data.names[view]));
  const trail = Array.from({length: Math.min(Math.ceil(data.fps), 240)}, (_, i) =>
    person.has(frame - i) ? project(person.joints(frame - i)[state.joint]) : null);
  stroke(pen, trail, "#fff", 1, 0.4);
  for (const each of people.filter(one => one.has(frame))) {
    const shadow = each.joints(frame).map(joint => project(onFloor(joint)));
    stroke(pen, data.bones.flatMap(([a, b]) => [shadow[a], shadow[b], null]), "#000", 7, 0.4);
    drawPerson(pen, project, each, frame, 3.5, true);
  }
}

const columns = data.cameras.length === 3 ? 3 : Math.ceil(Math.sqrt(data.cameras.length));
byId("cameras").style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
const panels = data.cameras.map(() => {
  const figure = append(byId("cameras"), "figure");
  return {canvas: append(figure, "canvas"), caption: append(figure, "figcaption")};
});

// A long take keeps only some frames' observations, so the figure is of that frame too.
function drawPanel({canvas, caption}, view) {
  const [pen, width, height] = begin(canvas), camera = data.cameras[view];
  const frame = state.frame - state.frame % data.stride;
  caption.textContent = data.names[view] + (data.stride > 1 ? `, frame ${frame}` : "");
  const present = people.filter(person => person.has(frame));
  const inside = present.flatMap(person => person.joints(frame)).map(p => toPixel(camera, p))
    .filter(p => p?.every((x, i) => x >= 0 && x <= camera.size[i]));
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
  for (const person of present)
    drawPerson(pen, point => place(toPixel(camera, point)), person, frame, 2, false);
  for (const point of observed(frame, view, 0)) disc(pen, place(point), 1.8, "#fff");
}
