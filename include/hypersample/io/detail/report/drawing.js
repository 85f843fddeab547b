// Lines, labels and people on a canvas.
/* global byId, clamp, data, dot, faint, people, plus, rivalColour, several, sideColours, state */
/* exported begin, drawPeople */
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

// One person has a colour per side. Of several, each has a hue, which is darker on their right.
const boneColour = (person, side) =>
  !several ? sideColours[side] : side === 2 ? `hsl(${person.hue}, 70%, 42%)` : person.colour;

// Gives the highest point that it drew.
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
  if (several && person === state.person)
    stroke(pen, data.bones.flatMap(([a, b]) => [points[a], points[b], null]), "#fff", width + 2.5);
  for (const [from, to, side] of [...data.bones].sort((a, b) => depth(b) - depth(a)))
    stroke(pen, [points[from], points[to]], boneColour(person, side), width, alpha);
  if (detailed && person === state.person && state.angle < 0)
    disc(pen, points[state.joint], 4, "#fff");
  return points.filter(Boolean).sort((a, b) => a[1] - b[1])[0];
}

// Each number is kept inside the canvas, and moves down until it covers no other.
function drawNumbers(pen, width, height, heads) {
  const placed = [];
  for (const {person, top} of heads) {
    const chosen = person === state.person, half = 6 + 3.5 * String(person.number).length;
    if (top[0] < -half || top[0] > width + half || top[1] > height) continue;
    const at = [clamp(top[0], half, width - half), clamp(top[1] - 14, 34, height - 9)];
    while (placed.some(([x, y, own]) => Math.abs(x - at[0]) < half + own &&
                                        Math.abs(y - at[1]) < 17)) at[1] += 4;
    placed.push([...at, half]);
    pen.fillStyle = chosen ? person.colour : "#0e1218c0";
    pen.fillRect(at[0] - half, at[1] - 8, 2 * half, 16);
    label(pen, person.number, [at[0], at[1] + 4], chosen ? "#0e1218" : person.colour);
  }
}

// The chosen person is drawn last, and outlined if there are others.
function drawPeople([pen, width, height], project, frame, thickness, detailed) {
  const present = people.filter(person => person.has(frame))
    .sort((a, b) => (a === state.person) - (b === state.person));
  const heads = present.map(person =>
    ({person, top: drawPerson(pen, project, person, frame, thickness, detailed)}));
  if (several) drawNumbers(pen, width, height, heads.filter(head => head.top).reverse());
}
