// Keeps the part of a page that is marked data-live up to date, by fetching the page again.
// When the new page has no such part any more, the work is over and the whole page is shown.

import { fetchPage, patch } from "./patch.js";

const PAUSE_MS = 1000;

/** @param {Element} region */
async function refresh(region) {
  const { response, page } = await fetchPage(location.href);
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
