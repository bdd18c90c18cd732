// Keeps the part of a page that is marked data-live up to date, by fetching the page again.
// When the new page has no such part any more, the work is over and the whole page is shown.

const PAUSE_MS = 1000;

/** @param {Element} region */
async function refresh(region) {
  const response = await fetch(location.href);
  if (response.status >= 500) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.getElementById(region.id);
  if (response.redirected) {
    location.replace(response.url);
  } else if (!fresh) {
    location.reload();
  } else {
    patch(region, fresh);
    return;
  }
  region.removeAttribute("data-live");
}

/**
 * Changes only what differs, so that focus, scrolling and a click under way survive.
 * @param {Node} current
 * @param {Node} fresh
 */
function patch(current, fresh) {
  if (current.isEqualNode(fresh)) return;
  const sameElement = current instanceof Element && fresh instanceof Element &&
    current.tagName === fresh.tagName && current.id === fresh.id;
  if (!sameElement) {
    current.parentNode?.replaceChild(fresh, current);
    return;
  }
  for (const name of current.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) current.setAttribute(name, value);

  const children = [...current.childNodes];
  const freshChildren = [...fresh.childNodes];
  freshChildren.forEach((child, i) => (i < children.length ? patch(children[i], child) : current.append(child)));
  for (const extra of children.slice(freshChildren.length)) extra.remove();
}

async function follow() {
  const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
  for (let region; (region = document.querySelector("[data-live]")); ) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (document.hidden) continue;
    try {
      await refresh(region);
      offline.hidden = true;
    } catch {
      offline.hidden = false;
    }
  }
}

follow();
