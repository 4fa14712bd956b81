const root = document.documentElement;
const pages = [...document.querySelectorAll(".page")];
const [previous, counter, next, notes, screen] = document.querySelector("nav").children;
const forward = root.dir === "rtl" ? -1 : 1;
const SWIPE_PIXELS = 40;
let current = 0;
let resting, touched;

// The sizes in the file are estimates. This reader's fonts may be wider.
function shrinkToFit(slide) {
  const body = slide.querySelector(".body");
  if (!body) return;
  let fit = Number(getComputedStyle(slide).getPropertyValue("--fit"));
  const overflows = () => body.scrollHeight > body.clientHeight + 2 || body.scrollWidth > body.clientWidth + 2;
  while (overflows() && fit > 0.42) slide.style.setProperty("--fit", (fit -= 0.04));
}

function show(index) {
  current = Math.max(0, Math.min(pages.length - 1, index));
  pages.forEach((page, each) => page.classList.toggle("current", each === current));
  counter.textContent = `${current + 1} / ${pages.length}`;
  previous.disabled = current === 0;
  next.disabled = current === pages.length - 1;
}

function go(index) {
  show(index);
  try {
    history.replaceState(null, "", `#${current + 1}`);
  } catch {
    // A sandboxed frame may have no address to change.
  }
}

function followAddress() {
  show((parseInt(location.hash.slice(1), 10) || 1) - 1);
}

function toggleNotes() {
  notes.setAttribute("aria-pressed", root.classList.toggle("noting"));
}

function toggleScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) root.requestFullscreen();
}

function wake() {
  root.classList.remove("resting");
  clearTimeout(resting);
  resting = setTimeout(() => root.classList.add("resting"), 2500);
}

const keys = {
  ArrowRight: () => go(current + forward),
  ArrowLeft: () => go(current - forward),
  ArrowDown: () => go(current + 1),
  ArrowUp: () => go(current - 1),
  PageDown: () => go(current + 1),
  PageUp: () => go(current - 1),
  " ": (event) => go(current + (event.shiftKey ? -1 : 1)),
  Home: () => go(0),
  End: () => go(pages.length - 1),
  n: toggleNotes,
  f: toggleScreen,
};

addEventListener("keydown", (event) => {
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  const pressesButton = event.key === " " && event.target.closest("button");
  const scrolls = /^Arrow(Up|Down)/.test(event.key) && event.target.scrollHeight > event.target.clientHeight + 2;
  if (!action || pressesButton || scrolls || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action(event);
});
addEventListener("click", (event) => {
  if (event.target.closest("a, nav, .notes") || !getSelection().isCollapsed) return;
  const across = event.clientX / innerWidth;
  go(current + ((forward > 0 ? across : 1 - across) < 0.25 ? -1 : 1));
});
addEventListener("touchstart", (event) => (touched = event.touches.length === 1 ? event.touches[0] : null));
addEventListener("touchend", ({ changedTouches: [touch] }) => {
  if (!touched || visualViewport.scale > 1) return;
  const moved = touched.clientX - touch.clientX;
  if (Math.abs(moved) > Math.max(SWIPE_PIXELS, Math.abs(touched.clientY - touch.clientY))) {
    go(current + Math.sign(moved) * forward);
  }
});
addEventListener("hashchange", followAddress);
addEventListener("pointermove", wake);
addEventListener("pointerdown", wake);
previous.addEventListener("click", () => go(current - 1));
next.addEventListener("click", () => go(current + 1));
notes.addEventListener("click", toggleNotes);
screen.addEventListener("click", toggleScreen);

notes.hidden = !document.querySelector(".notes");
screen.hidden = !document.fullscreenEnabled;
document.querySelectorAll(".slide").forEach(shrinkToFit);
root.classList.add("live");
followAddress();
wake();
