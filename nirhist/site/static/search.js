// Instant search over NAMES, whose rows are a kind, a name and its fate if it is gone.
"use strict";

const MOST_MATCHES = 30;
const CODE_PREFIX = /^nir_(intrinsic_(set_|has_)?|op_|build_)?/;
const form = document.querySelector("form[role=search]");
const input = form.querySelector("input");
const list = document.getElementById("matches");
let chosen = 0;

function matches(typed) {
  const wanted = typed.trim().toLowerCase();
  const bare = wanted.replace(CODE_PREFIX, "");
  // "set_" and "has_" begin an index's accessors, but also some names.
  const exact = [wanted, bare, wanted.replace(/^nir_intrinsic_/, "")];
  const words = bare.split(/[\s*]+/).filter(Boolean);
  const rank = (name) => (exact.includes(name) ? 0 : name.startsWith(words[0]) ? 1 : 2);
  return NAMES.map(([kind, name, fate]) => ({ kind, name, fate, lower: name.toLowerCase() }))
    .filter(({ lower }) => words.length && words.every((word) => lower.includes(word)))
    .sort((a, b) => rank(a.lower) - rank(b.lower) || !!a.fate - !!b.fate || a.name.length - b.name.length);
}

function element(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function option({ kind, name, fate }, position) {
  const href = `${document.body.dataset.root}${FOLDERS[kind]}/${name}.html`;
  const link = element("a", "", { href, id: `match-${position}`, role: "option", tabIndex: -1 });
  link.append(element("code", name), " ", element("span", fate ? `${kind}, ${fate}` : kind, { className: "dim" }));
  return link;
}

function choose(position) {
  const options = list.querySelectorAll("a");
  chosen = (position + options.length) % options.length || 0;
  options.forEach((link, at) => link.setAttribute("aria-selected", at === chosen));
  input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  options[chosen]?.scrollIntoView({ block: "nearest" });
}

function show(open) {
  list.hidden = !open;
  input.setAttribute("aria-expanded", open);
}

function update() {
  const found = matches(input.value);
  const more = found.length - MOST_MATCHES;
  const remark = more > 0 ? `${more} more. Keep typing.` : found.length ? "" : "No name matches.";
  list.replaceChildren(...found.slice(0, MOST_MATCHES).map(option));
  if (remark) list.append(element("p", remark, { className: "dim" }));
  show(input.value.trim() !== "");
  choose(0);
}

input.addEventListener("input", update);
input.addEventListener("focus", update);
input.addEventListener("blur", () => show(false));
// Keeps the focus in the field, so that the list is still there when the click ends.
list.addEventListener("mousedown", (event) => event.preventDefault());
input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    choose(chosen + step);
  } else if (event.key === "Escape") {
    show(false);
  }
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  list.querySelectorAll("a")[chosen]?.click();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    input.select();
  }
});
form.hidden = false;
