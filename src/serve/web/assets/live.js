// Keeps a page that is marked `data-live` up to date. The pages work without it.
const EVERY_MS = 3000;

async function refresh() {
  const main = document.querySelector("main");
  const response = await fetch(location.href, { headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // Not under somebody's hands.
  if (main.matches(":active") || main.querySelector(":focus-visible") || String(getSelection())) return;
  const scrolled = [...main.querySelectorAll(".wide")].map((part) => part.scrollLeft);
  main.replaceWith(page.querySelector("main"));
  document.querySelectorAll(".wide").forEach((part, i) => (part.scrollLeft = scrolled[i] ?? 0));
  document.title = page.title;
}

async function keepUp() {
  if (!document.hidden && document.querySelector("[data-live]")) {
    const failed = await refresh().then(() => false, () => true);
    document.getElementById("offline").hidden = !failed;
  }
  setTimeout(keepUp, EVERY_MS);
}

setTimeout(keepUp, EVERY_MS);
