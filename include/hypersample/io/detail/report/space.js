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
