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
