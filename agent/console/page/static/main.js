// Shows the frames that Python sends, one at a time, and tells it what the person does.

import { Webcam } from "./webcam.js";
import { showEyes } from "./eyes.js";
import { morph } from "./morph.js";
import { Stage } from "./stage.js";
import { acceptFiles } from "./upload.js";

while (!window.did_handshake) await new Promise((resolve) => setTimeout(resolve, 20));

const $ = (selector) => document.querySelector(selector);
const send = (...words) => window.socket.connected && (emitEvent("act", { words }), true);
const body = document.body,
  slider = $("#slider"),
  tabs = [...document.querySelectorAll("[role=tab]")];
const stage = new Stage($("#world"), send);
const webcam = new Webcam($("#webcam"), send);
acceptFiles(send, () => openTab("teach"));

let sliderHeld = false,
  editing = false;
window.ontogeny = {
  openTab,
  webcam,
  show({ flags, world, eyes, panels, slider: place }) {
    if (flags && flags.live !== body.dataset.live) delete body.dataset.stop;
    Object.assign(body.dataset, flags);
    if (flags?.live === "false") webcam.stop();
    for (const [name, html] of Object.entries(panels ?? {})) morph($(`[data-panel=${name}]`), html);
    if (world) stage.take(world);
    if (eyes) showEyes(eyes);
    if (place && !sliderHeld) slider.max = place.last;
    if (place && !sliderHeld && performance.now() - slider.moved > 400) slider.value = place.tick;
    if (place) slider.ariaValueText = place.text;
    if (panels?.tree) followRunningNode();
    if (body.dataset.tab === "author" && body.dataset.known === "true" && !editing)
      editing = send("enter_editor");
    requestAnimationFrame(() => emitEvent("drawn"));
  },
};

function followRunningNode() {
  const list = $("[data-panel=tree]"),
    row = list.querySelector(".current");
  if (!row || list.matches(":hover") || list.querySelector(":focus-visible")) return;
  const top = row.offsetTop - list.scrollTop;
  if (top < 0 || top + row.offsetHeight > list.clientHeight)
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
}

function openTab(name) {
  const chosen = tabs.find((tab) => tab.dataset.tab === name) ?? tabs[0];
  for (const tab of tabs)
    Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
  body.dataset.tab = chosen.dataset.tab;
  history.replaceState(null, "", `#${chosen.dataset.tab}`);
  if (chosen.dataset.tab !== "teach") webcam.stop();
  send("open_tab", chosen.dataset.tab);
}

tabs.forEach((tab, place) => {
  tab.onkeydown = ({ key }) => {
    const next = tabs[(place + tabs.length + { ArrowLeft: -1, ArrowRight: 1 }[key]) % tabs.length];
    next?.focus();
    next?.click();
  };
});

document.addEventListener("click", ({ target }) => {
  const { act, with: what, tab, dismiss, reveal } = target.closest("button")?.dataset ?? {};
  if (tab) openTab(tab);
  if (act) what === undefined ? send(act) : send(act, what);
  if (dismiss) body.dataset.welcome = localStorage.welcome = "false";
  if (reveal)
    setTimeout(() => document.getElementById(reveal)?.scrollIntoView({ block: "nearest" }), 300);
});

$("select[data-act]").onchange = ({ target }) => {
  send(target.dataset.act, target.value);
  target.value = "";
};

slider.moved = -Infinity;
slider.onpointerdown = () => (sliderHeld = true);
for (const name of ["pointerup", "pointercancel"])
  addEventListener(name, () => (sliderHeld = false));
slider.oninput = () => {
  slider.moved = performance.now();
  send("go_to", slider.valueAsNumber);
};

// Stop goes by a request of its own, so it depends on nothing else that the page is doing.
$("#stop").onclick = async () => {
  const answer = await fetch("api/stop", { method: "POST" }).catch(() => null);
  body.dataset.stop = answer?.ok ? "sent" : "failed";
};

const SHORTCUTS = {
  " ": "#pause, #replay",
  ".": "#step",
  "[": "#earlier",
  "]": "#later",
  l: "#present",
};
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.shiftKey) return $("#stop").click();
  const own = event.key === " " ? "button, summary, a, " : "";
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.target.closest(`${own}input:not([type=range]), select, .cm-editor, .q-dialog`)
  )
    return;
  const buttons = [...document.querySelectorAll(SHORTCUTS[event.key] ?? null)];
  const button = buttons[body.dataset.past === "true" ? "findLast" : "find"](
    (each) => each.offsetParent && !each.disabled,
  );
  if (button) event.preventDefault();
  button?.click();
});

window.socket.on("disconnect", () => {
  body.dataset.connected = "false";
  webcam.stop();
});
window.socket.on("connect", () => {
  body.dataset.connected = "true";
  openTab(body.dataset.tab);
});

Object.assign(body.dataset, { connected: "true", welcome: localStorage.welcome ?? "true" });
openTab(location.hash.slice(1));
emitEvent("drawn");
