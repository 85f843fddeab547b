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
