// The page's state lives in the address's fragment, so that Back and a shared link both work.
// Python has written every section for every run and test set; this script only puts the chosen ones in place.
const PAGE = JSON.parse(document.getElementById("data").textContent);
// This is the chosen test set's data. The first is that of the whole review.
let DATA = PAGE.sets[0];
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const dataOf = (element) => JSON.parse(one(":scope > script", element).textContent);
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// The other scripts add to these: what brings a new element to life, and what follows the state.
const behaviours = {};
const followers = [];

function chosenRun() {
  const index = PAGE.runs.indexOf(state().run);
  return index < 0 ? PAGE.focus : index;
}

function go(changes) {
  const next = Object.entries({ ...state(), at: null, ...changes }).filter(([, value]) => value);
  const fragment = `#${new URLSearchParams(next)}`;
  if (fragment === location.hash) follow();
  else location.hash = fragment;
}

// Long names may break after their separators.
function setName(element, name) {
  const parts = name.split(/(?<=[_/\\:=,|])/);
  element.replaceChildren(...parts.flatMap((part) => [part, document.createElement("wbr")]));
}

function setCurrent(element, isCurrent) {
  if (isCurrent) element.setAttribute("aria-current", "true");
  else element.removeAttribute("aria-current");
}

const versions = new Map(all("[data-version]").map((own) => [own.dataset.version, own.innerHTML]));
const alive = new WeakSet();

const linkTo = (section) => one(`.toolbar a[href="#${section.id}"]`);

function sectionInView() {
  const sections = all("main > section:not([hidden])").filter(linkTo);
  const isAtEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  return sections.findLast((section) => section.getBoundingClientRect().top < (isAtEnd ? innerHeight : 160)) ?? sections[0];
}

function swap(section, version) {
  all(".js-plotly-plot", section).forEach((plot) => Plotly.purge(plot));
  section.innerHTML = versions.get(version) ?? "";
  section.dataset.version = version;
  section.hidden = !versions.has(version);
  if (!linkTo(section)) return;
  linkTo(section).parentElement.hidden = section.hidden;
  Object.assign(one(`.jump [value="${section.id}"]`), { hidden: section.hidden, disabled: section.hidden });
}

function showChosen() {
  const [run, anchor, oldData] = [chosenRun(), sectionInView(), DATA];
  const before = anchor.getBoundingClientRect().top;
  DATA = PAGE.sets.find(({ name }) => name === state().set) ?? PAGE.sets[0];
  for (const section of all("main > section")) {
    const version = String(DATA.runs[run].sections[section.id]);
    if (version !== section.dataset.version || DATA !== oldData) swap(section, version);
  }
  for (const [selector, enliven] of Object.entries(behaviours)) {
    for (const element of all(selector).filter((own) => !alive.has(own))) {
      alive.add(element);
      enliven(element);
    }
  }
  // The sections above may have changed their height, and the reader must stay where they were.
  if (anchor.hidden) scrollTo(0, 0);
  else scrollBy(0, anchor.getBoundingClientRect().top - before);
  if (PAGE.sets.length > 1) one("#set").value = PAGE.sets.indexOf(DATA);
  if (PAGE.runs.length === 1) return;
  one("#run").value = run;
  for (const row of all("#leaderboard [data-run]")) setCurrent(row, Number(row.dataset.run) === run);
}

function markSection() {
  const { id } = sectionInView();
  for (const link of all(".toolbar a")) setCurrent(link, link.hash === `#${id}`);
  one(".jump").value = id;
}

function follow() {
  showChosen();
  followers.forEach((follower) => follower());
  const target = document.getElementById(state().at);
  if (target) {
    target.scrollIntoView();
    target.tabIndex = -1;
    if (document.activeElement !== one(".jump")) target.focus({ preventScroll: true });
  }
  markSection();
}

function start() {
  document.documentElement.classList.add("has-script");
  // A link adds to the state instead of replacing it, so that the chosen run stays.
  document.addEventListener("click", (event) => {
    const fragment = event.target.closest("a[href^='#']")?.hash.slice(1);
    if (!fragment || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(fragment.includes("=") ? Object.fromEntries(new URLSearchParams(fragment)) : { at: fragment });
  });
  one("#run")?.addEventListener("change", ({ target }) => go({ run: PAGE.runs[target.value] }));
  one("#set")?.addEventListener("change", ({ target }) => go({ set: PAGE.sets[target.value].name, rows: null }));
  one(".jump").addEventListener("change", ({ target }) => go({ at: target.value }));
  addEventListener("hashchange", follow);
  addEventListener("scroll", markSection, { passive: true });
  follow();
}
