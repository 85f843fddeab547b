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
