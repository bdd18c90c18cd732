// Brings a page up to date without loading it again.

/**
 * @param {string | URL} url
 * @returns {Promise<{response: Response, page: Document}>}
 */
export async function fetchPage(url) {
  const response = await fetch(url);
  if (response.status >= 500) throw new Error(response.statusText);
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

/**
 * Changes only what differs, so that focus, scrolling and a click under way survive.
 * @param {Node} current
 * @param {Node} fresh
 */
export function patch(current, fresh) {
  if (current.isEqualNode(fresh)) return;
  const sameElement = current instanceof Element && fresh instanceof Element &&
    current.tagName === fresh.tagName && current.id === fresh.id;
  if (!sameElement) {
    current.parentNode?.replaceChild(fresh, current);
    return;
  }
  if (fresh.hasAttribute("data-chart")) { // whose contents are the chart's own
    current.setAttribute("data-chart", fresh.getAttribute("data-chart") ?? "");
    return;
  }
  // Whether a fold is open is the user's choice.
  for (const name of current.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open") current.setAttribute(name, value);
  }

  const children = [...current.childNodes];
  const freshChildren = [...fresh.childNodes];
  freshChildren.forEach((child, i) => (i < children.length ? patch(children[i], child) : current.append(child)));
  for (const extra of children.slice(freshChildren.length)) extra.remove();
}
