// Instant search over NAMES and PREFIXES, which catalogue.py writes.
"use strict";

const MOST_MATCHES = 30;
const ROWS = NAMES.map(([kind, name, fate, address, vendor, releases]) => ({ kind, name, fate, address, vendor, releases }));
const form = document.querySelector("form[role=search]");
const input = form.querySelector("input");
const list = document.getElementById("matches");
let chosen = 0;

// Slips of the fingers: a letter that is added, dropped, wrong, or swapped with the next.
function isNear(one, other, slips) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  if (at === one.length && at === other.length) return true;
  if (!slips || Math.abs(one.length - other.length) > slips) return false;
  const rest = (ours, theirs) => isNear(one.slice(at + ours), other.slice(at + theirs), slips - 1);
  const swapped = one[at] === other[at + 1] && one[at + 1] === other[at];
  return rest(1, 1) || rest(1, 0) || rest(0, 1) || (swapped && rest(2, 2));
}

function matches(typed) {
  // As code or a compiler has it: in quotes, after `case`, or with its arguments.
  const wanted = typed.toLowerCase().replace(/^\s*case\s+|\(.*/g, "").replace(/[^\w.-]+/g, " ").trim();
  const readings = {};
  for (const [kind, prefixes] of Object.entries(PREFIXES)) {
    const bare = prefixes.filter((prefix) => wanted.startsWith(prefix)).map((prefix) => wanted.slice(prefix.length));
    readings[kind] = bare.filter(Boolean).map((text) => ({ text, words: text.split(" ") }));
  }
  const ranked = (rank) =>
    ROWS.map((row) => {
      const name = row.name.toLowerCase();
      const member = row.kind === "field" ? name.slice(name.lastIndexOf(".") + 1) : name;
      return [Math.min(...readings[row.kind].map((reading) => rank(name, member, reading))), row];
    })
      .filter(([position]) => position < Infinity)
      .sort(([one, a], [other, b]) => one - other || !!a.fate - !!b.fate || a.name.length - b.name.length)
      .map(([, row]) => row);
  const found = ranked((name, member, { text, words }) => {
    if (name === text || member === text) return 0;
    if (!words.every((word) => name.includes(word))) return Infinity;
    return name.startsWith(words[0]) ? 1 : 2;
  });
  if (found.length) return found;
  return ranked((name, member, { text }) => [1, 2].find((slips) => text.length > 3 * slips && isNear(text, member, slips)) ?? Infinity);
}

function element(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function option({ kind, name, fate, address }, position) {
  const href = document.body.dataset.root + address;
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
  const shown = found.slice(0, MOST_MATCHES);
  if (found.length > MOST_MATCHES) {
    shown.push({ kind: "in the list of names", name: `All ${found.length}`, address: `names.html?q=${encodeURIComponent(input.value)}` });
  }
  list.replaceChildren(...shown.map(option));
  if (!found.length) list.append(element("p", "No name matches.", { className: "dim" }));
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
  if (event.key === "/" && event.target.tagName !== "INPUT" && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    input.select();
  }
});
form.hidden = false;
