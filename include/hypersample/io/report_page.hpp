// The report's markup and style.
#pragma once

#include <string_view>

namespace hypersample::io::detail {

inline constexpr std::string_view report_page = R"html(<!doctype html>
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
)html";

}  // namespace hypersample::io::detail
