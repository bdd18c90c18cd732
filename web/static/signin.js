// The server never sees the part of a link after #, so this adds it to the page that signing in leads to.

const next = /** @type {HTMLInputElement | null} */ (document.querySelector("[name=next]"));
if (next && location.hash) {
  next.value = next.value.split("#")[0] + location.hash;
  const sso = /** @type {HTMLAnchorElement | null} */ (document.getElementById("sso"));
  if (sso) sso.search = new URLSearchParams({ next: next.value }).toString();
}
