// Keeps the page current. It asks for the page again and changes only the nodes
// that differ, so focus, scrolling, selections and half-typed filters stay.

const shortestPause = 2000;
const patience = 20000;
const relative = new Intl.RelativeTimeFormat("en");

// What the reader changes is theirs, whatever the server would render.
const readersOwn = (name) => name === "open" || name === "value";

function syncAttributes(node, next) {
  for (const { name } of [...node.attributes]) {
    if (!next.hasAttribute(name) && !readersOwn(name)) node.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (node.getAttribute(name) !== value && !readersOwn(name)) node.setAttribute(name, value);
  }
}

// Children are paired by id, and those without one in order within their kind.
function morph(node, next) {
  if (node.isEqualNode(next)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = next.nodeValue;
    return;
  }
  syncAttributes(node, next);
  const keyOf = (child) => `${child.nodeName}#${child.id ?? ""}`;
  const spare = new Map();
  for (const child of node.childNodes) {
    if (!spare.has(keyOf(child))) spare.set(keyOf(child), []);
    spare.get(keyOf(child)).push(child);
  }
  const wanted = [...next.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const left of spare.values()) left.forEach((child) => child.remove());
  arrange(node, wanted);
}

// Moving a node drops its focus and scroll position, so the others move around the one that has the focus.
function arrange(parent, children) {
  let after = null;
  for (const child of children.reverse()) {
    if (child.parentNode === parent && child.contains(document.activeElement)) {
      while (child.nextSibling !== after) parent.insertBefore(child.nextSibling, child);
    } else if (child.parentNode !== parent || nextKept(child, after) !== after) {
      parent.insertBefore(child, after);
    }
    after = child;
  }
}

// Text between elements is cheap to move, so it never makes an element move.
function nextKept(child, after) {
  while (child.nodeType === Node.ELEMENT_NODE && child.nextSibling !== after && child.nextSibling?.nodeType === Node.TEXT_NODE) {
    child.before(child.nextSibling);
  }
  return child.nextSibling;
}

function ago(time) {
  const minutes = Math.trunc((time - Date.now()) / 60000);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 90) return relative.format(minutes, "minute");
  if (Math.abs(minutes) < 48 * 60) return relative.format(Math.round(minutes / 60), "hour");
  return relative.format(Math.round(minutes / 60 / 24), "day");
}

function tellTimes(page) {
  for (const time of page.querySelectorAll("time")) {
    const text = ago(Date.parse(time.dateTime));
    if (time.textContent !== text) time.textContent = text;
  }
}

function showOutage(since) {
  if ("silent" in document.body.dataset) return;
  Object.assign(document.body.dataset, { lost: "", silent: "", etag: "" });
  const message = document.createElement("p");
  message.textContent = `The dashboard does not answer. This is how things stood at ${since.toLocaleTimeString()}. Is pennant dashboard still running?`;
  document.getElementById("outage").replaceChildren(message);
  Object.assign(document.getElementById("pulse"), { className: "pulse off", textContent: "Offline" });
  document.title = `Offline · ${document.title.replace(/^Offline · /, "")}`;
}

async function refresh() {
  const { etag } = document.body.dataset;
  const response = await fetch(location.href, { headers: etag ? { "If-None-Match": etag } : {}, signal: AbortSignal.timeout(patience) });
  if (response.status === 304) return;
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!next.getElementById("main")) throw new Error(`the answer, with status ${response.status}, is no page`);
  tellTimes(next);
  document.title = next.title;
  morph(document.body, next.body);
}

function whenVisible() {
  return document.hidden && new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

async function follow() {
  for (let heard = new Date(), pause = shortestPause; ; ) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    await whenVisible();
    const started = performance.now();
    try {
      await refresh();
      heard = new Date();
      // A page that is slow to make is asked for less often.
      pause = Math.min(Math.max(shortestPause, 4 * (performance.now() - started)), patience);
    } catch {
      showOutage(heard);
    }
    tellTimes(document);
  }
}

tellTimes(document);
if (!("still" in document.body.dataset)) follow();
