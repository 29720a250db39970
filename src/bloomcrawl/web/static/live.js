// Renews a page of states while someone is looking at it. Everything works without this script.
// The page is changed in place, so the scroll position, the focus, a selection and typed text stay.
"use strict";

const RENEW_SECONDS = 10;
const LATE_SECONDS = 5;
const GIVE_UP_SECONDS = 30;

let timer = null;
let isRenewing = false;
let renewedAt = new Date();

const after = (seconds, call) => setTimeout(call, 1000 * seconds);

async function renew() {
  if (isRenewing || document.hidden || !document.querySelector("main[data-live]")) return;
  isRenewing = true;
  clearTimeout(timer);
  const request = new AbortController();
  const limits = [after(LATE_SECONDS, markStale), after(GIVE_UP_SECONDS, () => request.abort())];
  try {
    const response = await fetch(location.href, { signal: request.signal });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    // A proxy's error page is not one of ours.
    if (fresh.getElementById("stale")) show(fresh);
    else markStale();
  } catch {
    markStale();
  } finally {
    limits.forEach(clearTimeout);
    isRenewing = false;
    timer = after(RENEW_SECONDS, renew);
  }
}

function markStale() {
  const banner = document.getElementById("stale");
  banner.querySelector("time").textContent = renewedAt.toLocaleString(document.documentElement.lang);
  banner.hidden = false;
}

function show(fresh) {
  const focused = document.activeElement;
  patch(document.body, fresh.body);
  document.title = fresh.title;
  renewedAt = new Date();
  // The row of a site whose state has changed is a new one, further up or down.
  if (focused.id && focused !== document.activeElement) {
    document.getElementById(focused.id)?.focus({ preventScroll: true });
  }
}

function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.data = fresh.data;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue; // the reader opens and closes folds
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const present = childrenByKey(node);
  const wanted = childrenByKey(fresh);
  for (const [key, child] of present) if (!wanted.has(key)) child.remove();
  let next = node.firstChild;
  for (const [key, freshChild] of wanted) {
    const child = present.get(key) ?? freshChild;
    if (child !== freshChild) patch(child, freshChild);
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

// An element is known by its tag, id, data-key and class, and among equals by its place. A text, by the element before it.
function childrenByKey(parent) {
  const children = new Map();
  const counts = new Map();
  let key = "";
  for (const child of parent.childNodes) {
    if (child.nodeType === Node.ELEMENT_NODE) {
      const kind = [child.tagName, child.id, child.dataset.key, child.getAttribute("class")].join();
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      key = `${kind},${counts.get(kind)}`;
    } else {
      key += "+";
    }
    children.set(key, child);
  }
  return children;
}

document.addEventListener("visibilitychange", renew);
// The outcome of a retry is awaited.
timer = after(new URLSearchParams(location.search).has("retried") ? 3 : RENEW_SECONDS, renew);
