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
body { margin: 0; padding: 12px 16px; background: #0e1218; color: #dfe5ee; color-scheme: dark;
       font: 13px/1.5 system-ui, sans-serif; display: grid; gap: 10px;
       grid-template-columns: minmax(0, 6fr) minmax(0, 5fr); }
h1 { font-size: 19px; margin: 0; overflow-wrap: anywhere; }
h2 { font-size: 13px; margin: 0; }
section, figure { background: #161b24; border-radius: 8px; margin: 0; position: relative; }
canvas { display: block; width: 100%; height: 100%; }
button, select { font: inherit; color: inherit; background: #273041; border: 0; border-radius: 5px;
                 padding: 3px 10px; max-width: 220px; cursor: pointer; }
.wide { grid-column: 1 / -1; }
section.wide { padding: 8px 12px; }
.row { display: flex; flex-wrap: wrap; gap: 2px 14px; align-items: center; }
.faint, figcaption { color: #93a0b4; font-variant-numeric: tabular-nums; }
.end { margin-left: auto; }
.over, figcaption { position: absolute; left: 10px; top: 6px; right: 10px; }
figcaption { overflow: hidden; white-space: nowrap; pointer-events: none; }
.key::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 5px;
               border-radius: 2px; background: var(--colour); }
#stage, #cameras { height: max(340px, 100vh - 430px); }
#space { cursor: grab; touch-action: none; border-radius: 8px; }
#cameras { display: grid; gap: 10px; grid-auto-rows: minmax(130px, 1fr); overflow: auto; }
#cameras canvas { position: absolute; border-radius: 8px; }
.strip { position: relative; margin-top: 6px; cursor: col-resize; touch-action: pan-y; }
.cursor { position: absolute; top: 0; bottom: 0; width: 1px; background: #fff; }
#scrub { width: calc(100% - 56px); margin: 4px 0 0 60px; display: block; accent-color: #93a0b4; }
#play { width: 64px; }
#diagnosis { margin: 4px 0 0; padding-left: 18px; overflow-wrap: anywhere; }
@media (max-width: 760px) { body { grid-template-columns: minmax(0, 1fr); } }
</style>
<noscript class="wide">This report needs JavaScript.</noscript>
<header class="wide row">
  <h1 id="title"></h1><span id="summary" class="faint"></span>
  <span class="end faint">hypersample</span>
</header>
<section id="stage">
  <canvas id="space" role="img" aria-label="3D view"></canvas>
  <div class="over row faint">
    <label><input type="checkbox" id="uncertainty" checked> 95% regions</label>
    <label><input type="checkbox" id="rivals" checked> hypotheses</label>
    <label><input type="checkbox" id="follow"> follow</label>
    <label><input type="checkbox" id="crop" checked> crop cameras</label>
  </div>
  <div class="over faint" style="top: auto; bottom: 6px">Drag to orbit, scroll to zoom</div>
</section>
<div id="cameras"></div>
<section class="wide">
  <div class="row">
    <button id="play">Play</button><span id="clock" class="faint"></span>
    <span id="shares" class="row end faint"></span>
  </div>
  <input id="scrub" type="range" min="0" value="0" aria-label="Frame">
  <div class="strip"><canvas id="timeline"></canvas><div class="cursor"></div></div>
</section>
<section class="wide">
  <div class="row">
    <select id="person" aria-label="Person"></select><select id="joint" aria-label="Joint"></select>
    <span id="reading" class="faint"></span>
    <span class="end faint">95% bands, in the calibration's unit. Scroll to zoom</span>
  </div>
  <div class="strip" style="height: 190px">
    <canvas id="plots"></canvas><div class="cursor"></div>
  </div>
</section>
<section class="wide"><h2>Diagnosis</h2><ul id="diagnosis" class="faint"></ul></section>
<script id="data" type="application/json">)html";

inline constexpr std::string_view report_after_data = R"html(</script>
<script>
// Reads what packing.hpp writes.
/* exported append, clamp, cross, faint, mean, observed, quantile, rivalColour, sideColours, state,
   statusColours, statusNames, toPixel, unit */
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
byId("data").remove();
const jointCount = data.landmarks.length, several = data.people.length > 1;
const statusNames = ["tracked", "predicted", several ? "away" : "lost"];
const statusColours = ["#3fbf7f", "#f2c14e", several ? "#3a4456" : "#e5566d"];
const sideColours = ["#5fe08a", "#ff9f40", "#4fa8ff"];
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
// A pose's covariances follow.
const jointsEnd = 21 + 6 * jointCount;
const coordinate = (bytes, at, joint, axis) => bytes.getFloat32(at + 5 + 4 * axis, true) +
  bytes.getFloat32(at + 17, true) * bytes.getUint16(at + 21 + 6 * joint + 2 * axis, true);
const jointsAt = (bytes, at) =>
  data.landmarks.map((_, joint) => [0, 1, 2].map(axis => coordinate(bytes, at, joint, axis)));

class Person {
  constructor({number, poses, rivals}) {
    this.number = number;
    this.poses = unpack(poses);
    this.others = unpack(rivals);
    this.records = new Map();
    this.rivalRecords = new Map();
    for (let at = 0; at < this.poses.byteLength; at += jointsEnd + 6 * jointCount)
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
  rivals(frame) {
    return (this.rivalRecords.get(frame) ?? []).map(at =>
      ({weight: this.others.getUint8(at + 4) / 255, joints: jointsAt(this.others, at)}));
  }
}
const people = data.people.map(person => new Person(person));
if (!people.length) people.push(new Person({number: 0, poses: "", rivals: ""}));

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

const state = {frame: 0, person: people[0], joint: 0, first: 0, span: data.frames};
</script>
<script>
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
</script>
<script>
// The timeline, the plots and the controls.
/* global append, begin, byId, clamp, coordinate, data, drawPanel, drawSpace, faint, label, orbit,
   panels, people, rivalColour, several, state, statusColours, statusNames, stroke */
"use strict";

const margin = 64;  // pixels left of the timeline and the plots
const laneHeight = Math.max(3, Math.min(18, Math.floor(120 / people.length)));
const fixed = (value, step) => value.toFixed(clamp(Math.ceil(-Math.log10(step)), 0, 8));

// Calls visit(x, width, first, end) for runs of frames that are at least a pixel wide.
function eachColumn(width, first, span, visit) {
  const count = Math.min(span, width - margin), step = (width - margin) / count;
  const edge = i => first + Math.floor(i * span / count);
  for (let i = 0; i < count; ++i) visit(margin + i * step, step, edge(i), edge(i + 1));
}

// A column shows its worst status, so that one lost frame in an hour can be seen.
function drawTimeline() {
  const [pen, width] = begin(byId("timeline"));
  people.forEach((person, lane) => {
    const top = lane * laneHeight;
    const name = several ? `person ${person.number}` : "status";
    if (laneHeight > 10) label(pen, name, [0, top + 11], faint, "left");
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
}

// Per column, the extremes of the coordinate and of its band, so that no spike is lost.
function plotColumns(width, axis) {
  const {person, joint} = state, all = [];
  eachColumn(width, state.first, state.span, (x, step, first, end) => {
    const column = {least: Infinity, most: -Infinity, low: Infinity, high: -Infinity};
    for (let frame = first; frame < end; ++frame) {
      const at = person.records.get(frame);
      if (at === undefined) continue;
      const value = coordinate(person.poses, at, joint, axis) / data.unit;
      const band = 1.96 * person.deviation(at, joint, axis) / data.unit;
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
  const [pen, width, height] = begin(byId("plots")), row = (height - 16) / 3;
  const seconds = state.span / data.fps, decade = 10 ** Math.floor(Math.log10(seconds / 4));
  const tick = decade * [1, 2, 5, 10].find(times => seconds / (decade * times) <= 12);
  for (let i = Math.ceil(state.first / data.fps / tick); ; ++i) {
    const x = margin + (width - margin) * (i * tick * data.fps - state.first + 0.5) / state.span;
    if (!(x < width - 16)) break;
    stroke(pen, [[x, 0], [x, height - 16]], faint, 1, 0.15);
    label(pen, `${fixed(i * tick, tick)} s`, [x, height - 3]);
  }
  ["#ff8f8f", "#8fe0a8", "#8fbcff"].forEach((colour, axis) => {
    const all = plotColumns(width, axis), known = all.filter(Boolean), top = axis * row;
    label(pen, "xyz"[axis], [0, top + row / 2 + 3], colour, "left");
    if (!known.length) return;
    const low = Math.min(...known.map(c => c.low)), high = Math.max(...known.map(c => c.high));
    const y = value => top + 4 + (row - 12) * (high - value) / (high - low);
    label(pen, fixed(high, (high - low) / 20), [margin - 6, top + 12], faint, "right");
    label(pen, fixed(low, (high - low) / 20), [margin - 6, top + row - 8], faint, "right");
    stroke(pen, [[margin, top + row - 2], [width, top + row - 2]], faint, 1, 0.15);
    pen.beginPath();
    for (const c of known) pen.rect(c.x - c.step / 2, y(c.high), c.step, y(c.low) - y(c.high));
    Object.assign(pen, {fillStyle: colour + "48"}).fill();
    stroke(pen, all.flatMap(c => c ? [[c.x, y(c.least)], [c.x, y(c.most)]] : [null]), colour, 1.2);
  });
}

function drawFrame() {
  const {frame, person, joint} = state;
  drawSpace();
  panels.forEach(drawPanel);
  byId("scrub").value = frame;
  byId("clock").textContent =
    `${(frame / data.fps).toFixed(2)} s, frame ${frame}, ${statusNames[person.status(frame)]}`;
  const show = metres => fixed(metres / data.unit, 0.0011 / data.unit);
  byId("reading").textContent = !person.has(frame) ? "" : person.joints(frame)[joint].map((x, i) =>
    `${"xyz"[i]} ${show(x)} \u00b1 ${show(1.96 * Math.sqrt(person.covariance(frame, joint)[i][i]))}`
  ).join(" \u2003 ");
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

function seek(frame) {
  state.frame = clamp(Math.floor(frame), 0, data.frames - 1);
  if (state.frame < state.first || state.frame >= state.first + state.span)
    showRange(state.frame - state.span / 2, state.span);
  redraw(drawFrame);
}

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

function onDrag(canvas, act) {
  canvas.onpointerdown = event => { canvas.setPointerCapture(event.pointerId); act(event); };
  canvas.onpointermove = event => { if (event.buttons) act(event); };
}
function onZoom(canvas, act) {
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    if (event.deltaY) act(1.2 ** Math.sign(event.deltaY), event);
  }, {passive: false});
}
const shareAt = event =>
  clamp((event.offsetX - margin) / (event.target.clientWidth - margin), 0, 1);

onDrag(byId("space"), event => {
  orbit.yaw -= event.movementX / 150;
  orbit.pitch = clamp(orbit.pitch + event.movementY / 150, -0.3, 1.55);
  redraw(drawSpace);
});
onZoom(byId("space"), factor => {
  orbit.distance = clamp(orbit.distance * factor, 0.5, 200);
  redraw(drawSpace);
});
onDrag(byId("timeline"), event => seek(shareAt(event) * data.frames));
onDrag(byId("plots"), event => seek(state.first + shareAt(event) * (state.span - 1e-6)));
onZoom(byId("plots"), (factor, event) =>
  showRange(state.first + shareAt(event) * state.span * (1 - factor), state.span * factor));
byId("scrub").max = data.frames - 1;
byId("scrub").oninput = event => seek(event.target.valueAsNumber);
byId("play").onclick = togglePlaying;
document.onchange = () => {
  state.person = people[byId("person").selectedIndex];
  state.joint = byId("joint").selectedIndex;
  showShares();
  redraw(drawPlots, drawFrame);
};
document.onkeydown = event => {
  if (event.target !== document.body) return;
  const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
  if (step) seek(state.frame + step * (event.shiftKey ? Math.ceil(data.fps) : 1));
  if (event.key === " ") togglePlaying();
  if (step || event.key === " ") event.preventDefault();
};
onresize = () => redraw(drawTimeline, drawPlots, drawFrame);

function showShares() {
  const counts = [0, 0, 0, state.person.rivalRecords.size];
  for (let frame = 0; frame < data.frames; ++frame) ++counts[state.person.status(frame)];
  byId("shares").replaceChildren();
  [...statusNames, "with other hypotheses"].forEach((name, i) => {
    const key = append(byId("shares"), "span", `${counts[i]} ${name}`);
    key.className = "key";
    key.style.setProperty("--colour", statusColours[i] ?? rivalColour);
  });
}

const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
document.title = byId("title").textContent = data.title;
byId("summary").textContent = [
  `${counted(data.frames, "frame", "frames")} at ${Number(data.fps.toFixed(3))} Hz`,
  counted(data.cameras.length, "camera", "cameras"), counted(people.length, "subject", "subjects"),
].join(" \u00b7 ");
for (const line of data.diagnosis) append(byId("diagnosis"), "li", line);
for (const name of data.landmarks) append(byId("joint"), "option", name);
for (const person of people) append(byId("person"), "option", `person ${person.number}`);
byId("person").hidden = !several;
byId("joint").selectedIndex = state.joint = Math.max(data.landmarks.indexOf("LWrist"), 0);
byId("timeline").style.height = `${laneHeight * people.length}px`;
// report.html#120 opens at frame 120.
seek(Number(location.hash.slice(1)) || (state.person.records.keys().next().value ?? 0));
showShares();
for (const draw of [drawTimeline, drawPlots, drawFrame]) draw();
</script>
)html";
// clang-format on

}  // namespace hypersample::io::detail
