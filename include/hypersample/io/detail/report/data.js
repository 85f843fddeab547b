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
