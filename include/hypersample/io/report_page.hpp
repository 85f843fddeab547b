// Generated from detail/report/ by `cmake -P cmake/report_page.cmake`. Edit those files.
#pragma once

#include <string_view>

namespace hypersample::io::detail {

// clang-format off
inline constexpr std::string_view report_before_data = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hypersample</title>
<style>
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; padding: 12px 16px; background: #0e1218; color: #dfe5ee; color-scheme: dark;
       font: 13px/1.5 system-ui, sans-serif; display: grid; gap: 10px;
       grid-template-columns: minmax(0, 6fr) minmax(0, 5fr); }
h1 { font-size: 19px; margin: 0; overflow-wrap: anywhere; }
h2 { font-size: 13px; margin: 0; }
a { color: #9cc7ff; white-space: nowrap; }
ul { margin: 0; padding-left: 18px; overflow-wrap: anywhere; }
section, figure { background: #161b24; border-radius: 8px; margin: 0; position: relative; }
canvas { display: block; width: 100%; height: 100%; }
button, select { font: inherit; color: #dfe5ee; background: #273041; border: 0; border-radius: 5px;
                 padding: 3px 10px; max-width: 220px; cursor: pointer; }
.wide { grid-column: 1 / -1; }
section.wide { padding: 8px 12px; }
.row { display: flex; flex-wrap: wrap; gap: 2px 14px; align-items: center; }
.faint, figcaption { color: #93a0b4; font-variant-numeric: tabular-nums; }
.end { margin-left: auto; }
.over, figcaption { position: absolute; left: 10px; top: 6px; right: 10px; }
.under { top: auto; bottom: 6px; }
.touch { display: none; }
.key::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 5px;
               border-radius: 2px; background: var(--colour); }
#verdict { border-left: 6px solid var(--colour); }
#grade { color: var(--colour); font-size: 15px; }
#stage, #cameras { height: max(340px, 100vh - 520px); }
#space { cursor: grab; touch-action: pan-y; border-radius: 8px; }
#cameras { display: grid; gap: 10px; grid-auto-rows: minmax(130px, 1fr); overflow: auto; }
#cameras canvas { position: absolute; border-radius: 8px; outline: inherit; outline-offset: -2px; }
figure { cursor: zoom-in; outline: 2px solid var(--colour, transparent); outline-offset: -2px; }
figure:focus-visible { outline-style: dashed; outline-color: var(--colour, #93a0b4); }
figure.large { cursor: zoom-out; position: fixed; inset: 12px; z-index: 1;
               box-shadow: 0 0 0 12px #0e1218; }
figcaption { color: var(--colour, #93a0b4); overflow: hidden; pointer-events: none; }
.strip { position: relative; margin-top: 6px; cursor: col-resize; touch-action: pan-y; }
.cursor { position: absolute; top: 0; bottom: 0; width: 1px; background: #fff;
          pointer-events: none; }
#scrub { width: calc(100% - 76px); margin: 4px 0 0 80px; accent-color: #93a0b4; }
#play { width: 64px; margin: 0 -8px; }
@media (pointer: coarse) {
  .mouse { display: none; }
  .touch { display: inline; }
  button, select { padding: 8px 14px; }
}
@media (max-width: 760px) {
  body { grid-template-columns: minmax(0, 1fr); padding: 8px; }
  header, #verdict, #stage, #transport { order: -1; }
  #stage { height: max(240px, 42vh); }
  #cameras { height: auto; grid-auto-rows: 180px; grid-template-columns: 1fr 1fr !important; }
}
</style>
<noscript class="wide">This report needs JavaScript.</noscript>
<header class="wide row">
  <h1 id="title"></h1><span id="summary" class="faint"></span>
  <span class="end faint">hypersample</span>
</header>
<section id="verdict" class="wide" role="status">
  <div class="row"><strong id="grade"></strong><a id="worst" class="end"></a></div>
  <ul id="findings"></ul>
</section>
<section id="stage">
  <canvas id="space" role="img" aria-label="3D view"></canvas>
  <div class="over row faint">
    <label><input type="checkbox" id="uncertainty" checked> 95% regions</label>
    <label><input type="checkbox" id="rivals" checked> hypotheses</label>
    <label><input type="checkbox" id="follow"> follow</label>
    <label><input type="checkbox" id="crop" checked> crop cameras</label>
  </div>
  <div class="over under row faint">
    <button id="reset">Reset view</button>
    <span class="mouse">Drag or W A S D to orbit; scroll or + &minus; to zoom</span>
    <span class="touch">Drag sideways to orbit, pinch to zoom</span>
  </div>
</section>
<div id="cameras"></div>
<section id="transport" class="wide">
  <div class="row">
    <button id="back" aria-label="Previous frame">&lsaquo;</button><button id="play">Play</button>
    <button id="ahead" aria-label="Next frame">&rsaquo;</button>
    <select id="person" aria-label="Person"></select><span id="clock" class="faint"></span>
    <span id="shares" class="row end faint"></span>
  </div>
  <input id="scrub" class="mouse" type="range" min="0" value="0" aria-label="Frame">
  <div class="strip"><canvas id="timeline"></canvas><div class="cursor"></div></div>
</section>
<section class="wide">
  <div class="row">
    <select id="joint" aria-label="Joint or angle"></select>
    <span id="reading" class="faint"></span><span id="axes" class="end faint"></span>
  </div>
  <div class="strip" style="height: 190px">
    <canvas id="plots"></canvas><div class="cursor"></div>
  </div>
</section>
<section class="wide"><h2>Legend</h2><div id="legend" class="row faint"></div></section>
<section class="wide"><h2>Diagnosis</h2><ul id="diagnosis" class="faint"></ul></section>
<script id="data" type="application/json">)html";

inline constexpr std::string_view report_after_data = R"html(</script>
<script>
// Reads what packing.hpp writes.
/* exported append, clamp, cross, faint, gradeColours, mean, observed, quantile, rivalColour,
   sideColours, state, statusColours, statusNames, toPixel, unit */
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
byId("data").remove();
const jointCount = data.landmarks.length, several = data.people.length > 1;
const statusNames = ["tracked", "predicted", several ? "away" : "lost"];
const statusColours = ["#3fbf7f", "#f2c14e", several ? "#3a4456" : "#e5566d"];
const sideColours = ["#5fe08a", "#ff9f40", "#4fa8ff"];
const gradeColours = ["#3fbf7f", "#f2c14e", "#e5566d"];  // good, doubtful, bad
const rivalColour = "#d98bff", faint = "#93a0b4", lost = 2;

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const plus = (a, b, times = 1) => a.map((x, i) => x + times * b[i]);
const scaled = (a, times) => a.map(x => times * x);
const cross = (a, b) => [1, 2, 0].map(i => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
const unit = a => scaled(a, 1 / Math.hypot(...a));
const mean = points => scaled(points.reduce((a, b) => plus(a, b)), 1 / points.length);
const quantile = (values, share) =>
  Float64Array.from(values).sort()[Math.floor(share * (values.length - 1))];

// Users' names reach the page only through here and through fillText, so they stay text.
function append(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function unpack(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new DataView(bytes.buffer);
}

// A record holds its frame, a byte (the status, or a rival's weight), a box and the joints.
// A pose's covariances follow, then each camera's misfit, then the angles.
const jointsEnd = 21 + 6 * jointCount, spreadsEnd = jointsEnd + 6 * jointCount;
const misfitsEnd = spreadsEnd + 2 * data.cameras.length;
const poseEnd = misfitsEnd + 3 * data.angles.length;
const coordinate = (bytes, at, joint, axis) => bytes.getFloat32(at + 5 + 4 * axis, true) +
  bytes.getFloat32(at + 17, true) * bytes.getUint16(at + 21 + 6 * joint + 2 * axis, true);
const jointsAt = (bytes, at) =>
  data.landmarks.map((_, joint) => [0, 1, 2].map(axis => coordinate(bytes, at, joint, axis)));

class Person {
  constructor({number, poses, rivals}, index) {
    this.number = number;
    this.hue = (30 + 137.5 * index) % 360;
    this.colour = `hsl(${this.hue}, 90%, 62%)`;
    this.poses = unpack(poses);
    this.others = unpack(rivals);
    this.records = new Map();
    this.rivalRecords = new Map();
    for (let at = 0; at < this.poses.byteLength; at += poseEnd)
      this.records.set(this.poses.getUint32(at, true), at);
    for (let at = 0; at < this.others.byteLength; at += jointsEnd) {
      const frame = this.others.getUint32(at, true);
      this.rivalRecords.set(frame, [...this.rivalRecords.get(frame) ?? [], at]);
    }
  }
  has(frame) { return this.records.has(frame); }
  status(frame) {
    return this.has(frame) ? this.poses.getUint8(this.records.get(frame) + 4) : lost;
  }
  joints(frame) { return jointsAt(this.poses, this.records.get(frame)); }
  spread(at, joint, index) { return this.poses.getUint8(at + jointsEnd + 6 * joint + index); }
  deviation(at, joint, axis) { return 1e-4 * 2 ** (this.spread(at, joint, axis) / 16); }
  covariance(frame, joint) {
    const at = this.records.get(frame), axes = [0, 1, 2];
    const correlation = (i, j) =>
      i === j ? 1 : this.spread(at, joint, 3 + ((i + 1) % 3 === j ? i : j)) / 127 - 1;
    return axes.map(i => axes.map(j =>
      correlation(i, j) * this.deviation(at, joint, i) * this.deviation(at, joint, j)));
  }
  // In pixels; null if the tracker did not use that camera.
  misfit(frame, view) {
    const tenths = this.poses.getUint16(this.records.get(frame) + spreadsEnd + 2 * view, true);
    return tenths ? (tenths - 1) / 10 : null;
  }
  // The value and its deviation, in degrees; null if the frame cannot see it.
  angle(frame, index) {
    const at = this.records.get(frame) + misfitsEnd + 3 * index, size = this.poses.getUint8(at + 2);
    return size ? [this.poses.getUint16(at, true) / 64 - 512, 0.01 * 2 ** (size / 16)] : null;
  }
  rivals(frame) {
    return (this.rivalRecords.get(frame) ?? []).map(at =>
      ({weight: this.others.getUint8(at + 4) / 255, joints: jointsAt(this.others, at)}));
  }
}
const people = data.people.map((person, index) => new Person(person, index));
if (!people.length) people.push(new Person({number: 0, poses: "", rivals: ""}, 0));

const observations = unpack(data.observations), observationRecords = new Map();
for (let at = 0; at < observations.byteLength;) {
  const key = 2 * observations.getUint32(at, true) + observations.getUint8(at + 4);
  at += 5;
  observationRecords.set(key, data.cameras.map(() => {
    const start = at;
    at += 4 + 4 * observations.getUint32(at, true);
    return start;
  }));
}
data.people = data.observations = null;

// In pixels. Kind 0 is the keypoints, and 1 the mask's outline.
function observed(frame, view, kind) {
  const at = observationRecords.get(2 * frame + kind)?.[view];
  if (at === undefined) return [];
  return Array.from({length: observations.getUint32(at, true)}, (_, i) =>
    data.cameras[view].size.map((side, axis) =>
      side * (observations.getUint16(at + 4 + 4 * i + 2 * axis, true) / 32768 - 0.5)));
}

// OpenCV's lens models. Null behind the camera, and where the model folds back.
function toPixel(camera, point) {
  const [x, y, z] = camera.axes.map(axis => dot(axis, plus(point, camera.position, -1)));
  const k = camera.distortion, [fx, fy, cx, cy, skew] = camera.matrix;
  const across = Math.max(Math.hypot(x, y), 1e-12);
  if (z <= (camera.fisheye ? -0.5 * Math.hypot(x, y, z) : 1e-6)) return null;
  const series = (r, terms) => 1 + terms.reduceRight((sum, term) => (sum + term) * r * r, 0);
  const bend = r => r * (camera.fisheye ? series(r, k.slice(0, 4))
                                        : series(r, [k[0], k[1], k[4]]) / series(r, k.slice(5)));
  const r = camera.fisheye ? Math.atan2(across, z) : across / z;
  if (bend(r) < 0 || bend(1.01 * r) < bend(r)) return null;
  let u = bend(r) * x / across, v = bend(r) * y / across;
  if (!camera.fisheye) {
    const tangential = 2 * (k[3] * x + k[2] * y) / (z * z);
    const [s1, s2, s3, s4, ...angles] = camera.tilt;
    u += tangential * x + r * r * (k[3] + s1 + r * r * s2);
    v += tangential * y + r * r * (k[2] + s3 + r * r * s4);
    const [cosX, cosY] = angles.map(Math.cos), [sinX, sinY] = angles.map(Math.sin);
    const w = sinY * u - cosY * sinX * v + cosX * cosY;
    [u, v] = [cosX * u / w, (cosY * v - sinX * sinY * u) / w];
  }
  return [fx * u + skew * v + cx, fy * v + cy];
}

// `angle` is -1 while a joint is chosen. The plots show `span` frames from `first`.
const state = {
  frame: 0, person: people[0], joint: 0, angle: -1, first: 0, span: data.frames,
};
</script>
<script>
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
</script>
<script>
// Finds where a take went wrong, and says so at the top of the page.
/* global append, byId, coordinate, data, gradeColours, lost, mean, observed, people, plus, several,
   toPixel */
/* exported cameraGrade */
"use strict";

const tolerance = 0.08;  // metres at the subject: good detectors stay under half of it
const lasting = Math.max(3, Math.round(0.15 * data.fps));  // frames
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

// A camera that the tracker did not use may show the subject too far from the pose to be taken for
// them. Where others are tracked too, it more likely shows those.
function unusedMisfit(person, frame, view) {
  const points = [...observed(frame, view, 0), ...observed(frame, view, 1)];
  if (points.length < 6 || (several && !data.leftOut[view])) return null;
  const camera = data.cameras[view];
  const joints = person.joints(frame).map(joint => toPixel(camera, joint));
  const inside = joints.filter(p => p?.every((x, i) => x >= 0 && x <= camera.size[i]));
  if (2 * inside.length < joints.length) return null;
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  if (points.length <= joints.length) return apart(mean(points), mean(inside));
  return mean(inside.map(joint => [Math.min(...points.map(point => apart(point, joint)))]))[0];
}

// The runs of frames for which `holds(frame)`, joined across gaps of a frame or two.
function runsOf(holds) {
  const runs = [];
  for (let frame = 0; frame < data.frames; ++frame) {
    if (!holds(frame)) continue;
    const run = runs[runs.length - 1];
    if (run && frame - run.last <= 3) Object.assign(run, {last: frame, count: run.count + 1});
    else runs.push({first: frame, last: frame, count: 1});
  }
  return runs;
}

function measureCamera(person, view) {
  const camera = data.cameras[view], pixels = new Float32Array(data.frames).fill(NaN);
  const metres = pixels.slice(), grades = new Uint8Array(data.frames);
  let unused = null;  // as of the last frame whose observations were kept
  for (const [frame, at] of person.records) {
    const own = person.misfit(frame, view);
    if (frame % data.stride === 0) unused = own === null ? unusedMisfit(person, frame, view) : null;
    const place = [0, 1, 2].map(axis => coordinate(person.poses, at, 0, axis));
    pixels[frame] = own ?? unused ?? NaN;
    metres[frame] =
      pixels[frame] * Math.hypot(...plus(place, camera.position, -1)) / camera.matrix[0];
    grades[frame] = metres[frame] > tolerance;
  }
  const runs = runsOf(frame => grades[frame]).filter(run => run.count >= lasting);
  for (const run of runs) {
    // Detectors err somewhat for a while wherever a person is partly hidden.
    const far = metres.subarray(run.first, run.last + 1).filter(x => x > 2 * tolerance).length;
    run.grade = far >= lasting || run.count > data.fps ? 2 : 1;
    grades.fill(run.grade, run.first, run.last + 1);
  }
  return {pixels, metres, grades, runs};
}

const measured = new Map(people.map(person =>
  [person, data.cameras.map((_, view) => measureCamera(person, view))]));
const misfitsOf = person => measured.get(person);
// 0 if the camera fits, 1 if it is somewhat off, and 2 if far or for long, or if it is left out.
const cameraGrade = (person, frame, view) =>
  data.leftOut[view] ? 2 : misfitsOf(person)[view].grades[frame];

// Each finding has a grade, a text, and perhaps runs of frames of a person.
function findingsOfCamera(view) {
  const name = `Camera ${data.names[view]}`;
  if (data.leftOut[view]) return [{grade: 1, text: `${name} was left out: see the diagnosis.`}];
  return people.filter(person => misfitsOf(person)[view].runs.length).map(person => {
    const {pixels, runs} = misfitsOf(person)[view];
    const all = runs.flatMap(run => [...pixels.subarray(run.first, run.last + 1)])
      .filter(x => x >= 0);
    const off = Math.round(all.reduce((a, b) => a + b) / all.length);
    const whom = several ? `person ${person.number}` : "the pose";
    const grade = runs.some(run => run.grade === 2) ? 2 : 1;
    return {grade, person, runs, text: `${name} is about ${off} px from ${whom}`};
  });
}

// A subject is not lost before they come or after they go.
function findingsOfStatus() {
  const alone = data.cameras.length - data.leftOut.filter(Boolean).length === 1, [person] = people;
  const all = alone ? [{grade: 1, text: "One camera cannot measure depth: it is estimated."}] : [];
  const add = (grade, text, runs) => runs.length && all.push({grade, text, person, runs});
  if (several) return all;
  const inStatus = status => runsOf(frame => person.status(frame) === status);
  const isInner = run => run.first > 0 && run.last < data.frames - 1;
  add(2, "The subject is lost", inStatus(lost).filter(isInner));
  add(1, "The subject is absent", inStatus(lost).filter(run => !isInner(run)));
  if (!alone) add(1, "The pose is only predicted", inStatus(1).filter(run => run.count >= lasting));
  return all;
}

function link(anchor, text, person, frame) {
  Object.assign(anchor, {textContent: text, href: `#${frame}`});
  anchor.dataset.person = people.indexOf(person);
}

// The middle of the longest run of the gravest kind; else where a camera that is in use fits worst.
function worstMoment(findings) {
  let worst = null;
  const offer = (rank, person, frame) => {
    if (rank > (worst?.rank ?? -1)) worst = {rank, person, frame};
  };
  for (const {grade, person, runs = []} of findings) {
    for (const {first, last, count} of runs)
      offer(1e9 * grade + count, person, Math.floor((first + last) / 2));
  }
  for (const [person, views] of measured) {
    views.filter((_, view) => !data.leftOut[view]).forEach(({metres}) =>
      metres.forEach((misfit, frame) => offer(misfit, person, frame)));
  }
  return worst;
}

function showVerdict() {
  const most = 4;  // findings, and runs of each
  const findings = [...data.cameras.flatMap((_, view) => findingsOfCamera(view)),
                    ...findingsOfStatus(), ...data.corrections.map(text => ({grade: 1, text}))]
    .sort((a, b) => b.grade - a.grade);
  const grade = findings[0]?.grade ?? 0, worst = worstMoment(findings);
  byId("verdict").style.setProperty("--colour", gradeColours[grade]);
  byId("grade").textContent = ["Good: the cameras agree with the pose throughout",
                               "Usable, with care", "Trouble in this take"][grade];
  if (worst) link(byId("worst"), `Worst moment: frame ${worst.frame}`, worst.person, worst.frame);
  for (const {text, person, runs} of findings.slice(0, most)) {
    const item = append(byId("findings"), "li", text);
    if (!runs) continue;
    const frames = runs.reduce((sum, run) => sum + run.count, 0);
    item.append(` in ${counted(frames, "frame", "frames")}:`);
    for (const {first, last} of [...runs].sort((a, b) => b.count - a.count).slice(0, most)) {
      item.append(" ");
      link(append(item, "a"), first === last ? `${first}` : `${first}\u2013${last}`, person, first);
    }
    if (runs.length > most) item.append(" and more");
  }
  if (findings.length > most) append(byId("findings"), "li", `${findings.length - most} more.`);
}
showVerdict();
</script>
<script>
// The 3D view.
/* global begin, byId, cameraGrade, clamp, cross, data, dot, drawPeople, faint, gradeColours, label,
   mean, people, plus, quantile, scaled, state, stroke, unit */
/* exported drawSpace, turnView, zoomView */
"use strict";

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
const home = {
  yaw: Math.atan2(dot(firstSight, north), dot(firstSight, east)) + 2.6,
  pitch: 0.16, distance: 2.2 * clamp(reach, 1.9, 3.5), target: middle,
};
const orbit = {};
function resetView() {
  Object.assign(orbit, home);
  byId("follow").checked = reach > 3.5;
}
resetView();

function turnView(yaw, pitch) {
  orbit.yaw += yaw;
  orbit.pitch = clamp(orbit.pitch + pitch, -0.3, 1.55);
}
function zoomView(factor) {
  orbit.distance = clamp(orbit.distance * factor, 0.5, 4 * Math.max(home.distance, reach));
}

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

function drawCamera(pen, project, camera, view) {
  const grade = cameraGrade(state.person, state.frame, view);
  const colour = grade ? gradeColours[grade] : faint;
  const half = [0, 1].map(i => Math.min(camera.size[i] / camera.matrix[i] / 2, 1));
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]].map(([x, y]) =>
    project([x * half[0], y * half[1], 1].reduce(
      (point, along, i) => plus(point, camera.axes[i], 0.25 * along), camera.position)));
  const apex = project(camera.position);
  if (!apex || apex[2] < orbit.distance / 2) return;  // it would hide the subject
  stroke(pen, [...corners, ...corners.flatMap(corner => [corner, apex])], colour);
  stroke(pen, [apex, project(onFloor(camera.position))], faint, 1, 0.25);
  label(pen, data.names[view], project(plus(camera.position, up, 0.18)), colour);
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
  data.cameras.forEach((camera, view) => drawCamera(pen, project, camera, view));
  const trail = Array.from({length: Math.min(Math.ceil(data.fps), 240)}, (_, i) =>
    person.has(frame - i) ? project(person.joints(frame - i)[state.joint]) : null);
  stroke(pen, trail, "#fff", 1, 0.4);
  for (const each of people.filter(one => one.has(frame))) {
    const shadow = each.joints(frame).map(joint => project(onFloor(joint)));
    stroke(pen, data.bones.flatMap(([a, b]) => [shadow[a], shadow[b], null]), "#000", 7, 0.4);
  }
  drawPeople([pen, width, height], project, frame, 3.5, true);
}
</script>
<script>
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
</script>
<script>
// The timeline and the plots.
/* global begin, byId, cameraGrade, clamp, coordinate, data, dot, faint, gradeColours, label, level,
   misfitsOf, people, rivalColour, several, state, statusColours, stroke, tolerance */
/* exported drawPlots, drawTimeline, reading */
"use strict";

const margin = 84;  // pixels left of the timeline and the plots
const laneHeight = clamp(Math.floor(120 / people.length), 3, 18);
const cameraLaneHeight = data.cameras.length > 8 ? 12 : 16;
byId("timeline").style.height =
  `${laneHeight * people.length + cameraLaneHeight * data.cameras.length}px`;
const fixed = (value, step) => value.toFixed(clamp(Math.ceil(-Math.log10(step)), 0, 8));

// Calls visit(x, width, first, end) for runs of frames that are at least a pixel wide.
function eachColumn(width, first, span, visit) {
  const count = Math.min(span, width - margin), step = (width - margin) / count;
  const edge = i => first + Math.floor(i * span / count);
  for (let i = 0; i < count; ++i) visit(margin + i * step, step, edge(i), edge(i + 1));
}

function nameLane(pen, name, top, colour) {
  let letters = [...name];
  while (pen.measureText(letters.join("")).width > margin - 6)
    letters = ["\u2026", ...letters.slice(2)];
  label(pen, letters.join(""), [0, top + 10], colour, "left");
}

// A bar is as high as the camera's misfit, up to the tolerance.
function drawCameraLane(pen, width, view) {
  const top = people.length * laneHeight + view * cameraLaneHeight, most = cameraLaneHeight - 2;
  const {metres} = misfitsOf(state.person)[view];
  nameLane(pen, data.names[view], top, data.leftOut[view] ? gradeColours[2] : faint);
  Object.assign(pen, {fillStyle: "#1c2330"}).fillRect(margin, top, width, most);
  eachColumn(width, 0, data.frames, (x, step, first, end) => {
    let worst = -1, grade = 0;
    for (let frame = first; frame < end; ++frame) {
      if (metres[frame] > worst) worst = metres[frame];
      grade = Math.max(grade, cameraGrade(state.person, frame, view));
    }
    if (worst < 0 && !grade) return;
    const height = worst < 0 ? most : clamp(most * worst / tolerance, 1, most);
    Object.assign(pen, {fillStyle: grade ? gradeColours[grade] : "#5c7a99"})
      .fillRect(Math.floor(x), top + most - height, Math.ceil(step), height);
  });
}

// A column shows its worst status, so that one lost frame in an hour can be seen.
function drawTimeline() {
  const [pen, width] = begin(byId("timeline"));
  people.forEach((person, lane) => {
    const top = lane * laneHeight;
    const name = `${person === state.person ? "\u25b8 " : ""}person ${person.number}`;
    if (!several) nameLane(pen, "status", top, faint);
    else if (laneHeight > 10 || person === state.person) nameLane(pen, name, top, person.colour);
    eachColumn(width, 0, data.frames, (x, step, first, end) => {
      let worst = 0, contested = 0;
      for (let frame = first; frame < end; ++frame) {
        worst = Math.max(worst, person.status(frame));
        contested += person.rivalRecords.has(frame);
      }
      const bar = (colour, from, share) => Object.assign(pen, {fillStyle: colour})
        .fillRect(Math.floor(x), top + from * laneHeight, Math.ceil(step), share * laneHeight);
      bar(statusColours[worst], 0, 0.6);
      if (contested) bar(rivalColour, 0.68, 0.2);
    });
  });
  data.cameras.forEach((_, view) => drawCameraLane(pen, width, view));
}

const alongUp = data.up.findIndex(x => Math.abs(x) > 0.999);
const axisName = axis =>
  "xyz"[axis] + (axis !== alongUp ? "" : data.up[axis] > 0 ? " up" : " down");
const inUnit = metres => metres / data.unit;

// A curve gives a value and its deviation in a frame that has a pose, or null.
function curves() {
  const {person, joint, angle} = state;
  if (angle >= 0)
    return [{name: "angle", unit: "\u00b0", step: 0.11, at: frame => person.angle(frame, angle)}];
  const length = {unit: " " + data.unitName, step: inUnit(0.0011)};
  const axes = [0, 1, 2].map(axis => ({...length, name: axisName(axis), at(frame) {
    const at = person.records.get(frame);
    return [coordinate(person.poses, at, joint, axis), person.deviation(at, joint, axis)]
      .map(inUnit);
  }}));
  const height = {...length, name: "height", at(frame) {
    const at = person.records.get(frame), covariance = person.covariance(frame, joint);
    const point = [0, 1, 2].map(axis => coordinate(person.poses, at, joint, axis));
    const variance = dot(data.up, covariance.map(row => dot(row, data.up)));
    return [dot(point, data.up) - level, Math.sqrt(Math.max(variance, 0))].map(inUnit);
  }};
  // An axis that points up from the floor is the height already.
  return data.up[alongUp] > 0 && level === 0 ? axes : [...axes, height];
}

function reading(frame) {
  return !state.person.has(frame) ? "" : curves().map(({name, unit, step, at}) => {
    const [value, deviation] = at(frame) ?? [];
    return value === undefined ? "not seen"
      : `${name} ${fixed(value, step)} \u00b1 ${fixed(1.96 * deviation, step)}${unit}`;
  }).join(" \u2003 ");
}

// Per column, the extremes of the curve and of its band, so that no spike is lost.
function plotColumns(width, curve) {
  const all = [];
  eachColumn(width, state.first, state.span, (x, step, first, end) => {
    const column = {least: Infinity, most: -Infinity, low: Infinity, high: -Infinity};
    for (let frame = first; frame < end; ++frame) {
      const [value, deviation] = (state.person.has(frame) && curve.at(frame)) || [];
      if (value === undefined) continue;
      const band = 1.96 * deviation;
      column.least = Math.min(column.least, value);
      column.most = Math.max(column.most, value);
      column.low = Math.min(column.low, value - band);
      column.high = Math.max(column.high, value + band);
    }
    all.push(column.least <= column.most ? {...column, x: x + step / 2, step} : null);
  });
  return all;
}

function drawPlots() {
  const [pen, width, height] = begin(byId("plots")), shown = curves();
  const row = (height - 16) / shown.length, colours = ["#ff8f8f", "#8fe0a8", "#8fbcff", "#dfe5ee"];
  const seconds = state.span / data.fps, decade = 10 ** Math.floor(Math.log10(seconds / 4));
  const tick = decade * ([1, 2, 5].find(times => seconds / (decade * times) <= width / 70) ?? 10);
  for (let i = Math.ceil(state.first / data.fps / tick); ; ++i) {
    const x = margin + (width - margin) * (i * tick * data.fps - state.first + 0.5) / state.span;
    if (!(x < width - 16)) break;
    stroke(pen, [[x, 0], [x, height - 16]], faint, 1, 0.15);
    label(pen, `${fixed(i * tick, tick)} s`, [x, height - 3]);
  }
  shown.forEach((curve, i) => {
    const all = plotColumns(width, curve), known = all.filter(Boolean), top = i * row;
    const colour = colours[i];
    label(pen, `${curve.name}, ${curve.unit.trim()}`, [0, top + row / 2 + 2], colour, "left");
    if (!known.length) return;
    const low = Math.min(...known.map(c => c.low)), high = Math.max(...known.map(c => c.high));
    const y = value => top + 4 + (row - 12) * (high - value) / (high - low);
    label(pen, fixed(high, (high - low) / 20), [margin - 6, top + 10], faint, "right");
    label(pen, fixed(low, (high - low) / 20), [margin - 6, top + row - 5], faint, "right");
    stroke(pen, [[margin, top + row - 2], [width, top + row - 2]], faint, 1, 0.15);
    pen.beginPath();
    for (const c of known) pen.rect(c.x - c.step / 2, y(c.high), c.step, y(c.low) - y(c.high));
    Object.assign(pen, {fillStyle: colour + "48"}).fill();
    stroke(pen, all.flatMap(c => c ? [[c.x, y(c.least)], [c.x, y(c.most)]] : [null]), colour, 1.2);
  });
}
</script>
<script>
// What the mouse, the keys, fingers and the address do, and the page's first drawing.
/* global alongUp, append, byId, clamp, counted, data, drawPanel, drawPlots, drawSpace,
   drawTimeline, faint, gradeColours, margin, panels, people, reading, resetView, rivalColour,
   several, sideColours, state, statusColours, statusNames, turnView, zoomView */
"use strict";

function drawFrame() {
  const {frame, person} = state;
  drawSpace();
  panels.forEach(drawPanel);
  byId("scrub").value = frame;
  byId("clock").textContent =
    `${(frame / data.fps).toFixed(2)} s, frame ${frame}, ${statusNames[person.status(frame)]}`;
  byId("reading").textContent = reading(frame);
  for (const [id, first, span] of strips()) {
    const share = (frame - first + 0.5) / span, {style} = byId(id).nextElementSibling;
    style.left = `calc(${margin}px + ${share} * (100% - ${margin}px))`;
    style.display = share < 0 || share > 1 ? "none" : "";
  }
}
const strips = () => [["timeline", 0, data.frames], ["plots", state.first, state.span]];

// However many events come, each drawing is made once per screen refresh.
const pending = new Set();
function redraw(...drawings) {
  if (!pending.size) {
    requestAnimationFrame(() => {
      const due = [...pending];
      pending.clear();
      due.forEach(draw => draw());
    });
  }
  drawings.forEach(draw => pending.add(draw));
}

function showRange(first, span) {
  state.span = clamp(Math.round(span), Math.min(20, data.frames), data.frames);
  state.first = clamp(Math.round(first), 0, data.frames - state.span);
  redraw(drawPlots, drawFrame);
}

// Browsers limit how often the address may change, so it waits for a rest.
let addressTimer = null;
function seek(frame) {
  state.frame = clamp(Math.floor(frame), 0, data.frames - 1);
  if (state.frame < state.first || state.frame >= state.first + state.span)
    showRange(state.frame - state.span / 2, state.span);
  redraw(drawFrame);
  addressTimer = addressTimer ?? setTimeout(() => {
    addressTimer = null;
    history.replaceState(null, "", `#${state.frame}`);
  }, playing ? 500 : 60);
}
const addressed = () => /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : null;

let playing = null;
function togglePlaying() {
  byId("play").textContent = playing ? "Play" : "Pause";
  clearInterval(playing);
  let position = state.frame, before = performance.now();
  playing = playing ? null : setInterval(() => {
    const now = performance.now();
    if (Math.floor(position) !== state.frame) position = state.frame;
    position = (position + (now - before) * data.fps / 1000) % data.frames;
    before = now;
    seek(position);
  }, 16);
}

// Calls drag(event, dx, dy) and zoom(factor, event). A finger may be scrolling the page, so it
// counts only once it has moved sideways, or has been lifted where it came down.
function onGestures(canvas, drag, zoom = null) {
  const pointers = new Map();
  const apart = () => {
    const [a, b] = pointers.values();
    return Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
  };
  canvas.onpointerdown = event => {
    const {clientX: x, clientY: y} = event, held = event.pointerType !== "touch";
    pointers.set(event.pointerId, {x, y, held});
    canvas.setPointerCapture(event.pointerId);
    if (held) drag(event, 0, 0);
  };
  canvas.onpointermove = event => {
    const own = pointers.get(event.pointerId), {clientX: x, clientY: y} = event;
    if (!own) return;
    const [dx, dy] = [x - own.x, y - own.y], before = pointers.size > 1 ? apart() : 0;
    own.held = own.held || Math.abs(dx) > Math.max(Math.abs(dy), 8);
    if (before || own.held) Object.assign(own, {x, y});
    if (before) {
      pointers.forEach(each => { each.pinched = true; });
      zoom?.(before / apart(), event);
    } else if (own.held && !own.pinched) {
      drag(event, dx, dy);
    }
  };
  canvas.onpointerup = event => {
    const own = pointers.get(event.pointerId);
    if (own && !own.held && !own.pinched && Math.abs(event.clientY - own.y) < 8) drag(event, 0, 0);
    pointers.delete(event.pointerId);
  };
  canvas.onpointercancel = event => pointers.delete(event.pointerId);
  if (!zoom) return;
  canvas.addEventListener("touchmove", event => {
    if (event.targetTouches.length > 1 && event.cancelable) event.preventDefault();
  }, {passive: false});
  // A trackpad sends many small scrolls, and its pinch as smaller ones with the control key.
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 33 : 1) * (event.ctrlKey ? 5 : 1);
    zoom(Math.exp(clamp(pixels, -100, 100) / 800), event);
  }, {passive: false});
}
const shareAt = event =>
  clamp((event.offsetX - margin) / (event.target.clientWidth - margin), 0, 1);
const viewing = (act, ...values) => () => {
  act(...values);
  redraw(drawSpace);
};

onGestures(byId("space"), (_, dx, dy) => viewing(turnView, -dx / 150, dy / 150)(),
           factor => viewing(zoomView, factor)());
onGestures(byId("timeline"), event => seek(shareAt(event) * data.frames));
let zoomLeft = 1;  // of a zoom that was too small to change the span by a frame
onGestures(byId("plots"), event => seek(state.first + shareAt(event) * (state.span - 1e-6)),
  (factor, event) => {
    const wanted = state.span * factor * zoomLeft;
    zoomLeft = wanted / Math.max(Math.round(wanted), 1);
    showRange(state.first + shareAt(event) * (state.span - wanted), wanted);
  });

function enlarge(chosen) {
  for (const {figure} of panels)
    figure.classList.toggle("large", figure === chosen && !figure.classList.contains("large"));
  redraw(drawFrame);
}
for (const {figure} of panels) {
  figure.onclick = () => enlarge(figure);
  figure.onkeydown = event => { if (event.key === "Enter") enlarge(figure); };
}

byId("scrub").max = data.frames - 1;
byId("scrub").oninput = event => seek(event.target.valueAsNumber);
byId("play").onclick = togglePlaying;
byId("back").onclick = () => seek(state.frame - 1);
byId("ahead").onclick = () => seek(state.frame + 1);
byId("reset").onclick = byId("space").ondblclick = viewing(resetView);
// A link to a moment may also name the person.
byId("verdict").onclick = ({target}) => {
  if (!target.dataset.person) return;
  byId("person").selectedIndex = Number(target.dataset.person);
  choose();
};

function choose() {
  const index = byId("joint").selectedIndex;
  state.person = people[byId("person").selectedIndex];
  state.angle = Math.max(index - data.landmarks.length, -1);
  if (state.angle < 0) state.joint = index;
  showShares();
  redraw(drawTimeline, drawPlots, drawFrame);
}
document.onchange = choose;

// Left and right always step, wherever the focus is. Up and down are left to the lists.
const stepping = frames => event => {
  if (playing) togglePlaying();
  seek(state.frame + frames * (event.shiftKey ? Math.ceil(data.fps) : 1));
};
const keys = {
  ArrowLeft: stepping(-1), ArrowRight: stepping(1), Escape: () => enlarge(null),
  a: viewing(turnView, 0.15, 0), d: viewing(turnView, -0.15, 0), w: viewing(turnView, 0, 0.1),
  s: viewing(turnView, 0, -0.1), "+": viewing(zoomView, 0.85), "=": viewing(zoomView, 0.85),
  "-": viewing(zoomView, 1 / 0.85), 0: viewing(resetView), " ": togglePlaying,
};
document.onkeydown = event => {
  const act = keys[event.key] ?? keys[event.key.toLowerCase()], {target} = event;
  const taken = event.key === " " ? target.matches("button, select, [type=checkbox]")
                                  : /^[a-z]$/i.test(event.key) && target.matches("select");
  if (!act || taken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act(event);
};
onresize = () => redraw(drawTimeline, drawPlots, drawFrame);
onhashchange = () => seek(addressed() ?? state.frame);

function addKey(parent, text, colour) {
  const key = append(parent, "span", text);
  key.className = "key";
  key.style.setProperty("--colour", colour);
}

function showShares() {
  const counts = [0, 0, 0, state.person.rivalRecords.size];
  for (let frame = 0; frame < data.frames; ++frame) ++counts[state.person.status(frame)];
  byId("shares").replaceChildren();
  if (several) addKey(byId("shares"), `person ${state.person.number}:`, state.person.colour);
  [...statusNames, "with other hypotheses"].forEach((name, i) =>
    addKey(byId("shares"), `${counts[i]} ${name}`, statusColours[i] ?? rivalColour));
}

function showLegend() {
  const figures = several
    ? [...people.slice(0, 24).map(person => [`person ${person.number}`, person.colour]),
       ["outlined: the chosen person. Each person's right side is darker", "#fff"]]
    : ["middle", "left", "right"].map((side, i) => [side, sideColours[i]]);
  for (const [text, colour] of [
    ...figures, ["keypoint", "#fff"], ["mask outline", faint], ["other hypothesis", rivalColour],
    ["95% region of a joint", "#cfe0ff50"], ["a camera's misfit", "#5c7a99"],
    ["camera somewhat off", gradeColours[1]],
    ["camera far off, or left out", gradeColours[2]],
  ]) addKey(byId("legend"), text, colour);
  append(byId("legend"), "span", "A faint figure is predicted, not tracked.");
}

document.title = byId("title").textContent = data.title;
byId("summary").textContent = [
  `${counted(data.frames, "frame", "frames")} at ${Number(data.fps.toFixed(3))} Hz`,
  counted(data.cameras.length, "camera", "cameras"), counted(people.length, "subject", "subjects"),
].join(" \u00b7 ");
for (const line of data.diagnosis) append(byId("diagnosis"), "li", line);
for (const [label, names] of [["Joints", data.landmarks], ["Angles", data.angles]]) {
  const group = names.length ? Object.assign(append(byId("joint"), "optgroup"), {label}) : null;
  for (const name of names) append(group, "option", name);
}
for (const person of people) append(byId("person"), "option", `person ${person.number}`);
byId("person").hidden = !several;
byId("joint").selectedIndex = state.joint = Math.max(data.landmarks.indexOf("LWrist"), 0);
byId("axes").textContent = `In ${data.unitName}, with 95% bands. Up is ` + (alongUp < 0
  ? `(${data.up.map(x => x.toFixed(2)).join(", ")})`
  : (data.up[alongUp] > 0 ? "+" : "\u2212") + "xyz"[alongUp]);
const firstSeen = state.person.records.keys().next().value ?? 0;
state.frame = Math.min(addressed() ?? firstSeen, data.frames - 1);
showShares();
showLegend();
for (const draw of [drawTimeline, drawPlots, drawFrame]) draw();
</script>
)html";
// clang-format on

}  // namespace hypersample::io::detail
