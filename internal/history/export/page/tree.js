// The page itself. Rows are made when their parent opens and dropped when it
// closes. The chat's text only ever reaches the document as text nodes.

const pageOfMatches = 100;
const excerptChars = 2000;
const inView = new Set(outline.view);
const [rows, statusLine, filter, more] = ["rows", "status", "filter", "more"].map(byId);
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const minute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

let tab = outline.view.length ? "view" : "tree";
let patterns = []; // of the filter's words
let listing = 0; // counts the listings begun; an older one that is still at work stops

const counted = (n, one, many) => `${n.toLocaleString()} ${n === 1 ? one : many}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) if (child) made.append(child);
  return made;
}

function dateRange(seconds) {
  const times = seconds.filter((s) => s > 0).map((s) => s * 1000);
  if (!times.length) return "";
  const [first, last] = [Math.min(...times), Math.max(...times)];
  return day.format(first) === day.format(last) ? minute.format(first) : day.formatRange(first, last);
}

// marked returns text as nodes, with the filter's words marked.
function marked(text) {
  if (!patterns.length) return text;
  const words = new RegExp(`(${patterns.map((pattern) => pattern.source).join("|")})`, "i");
  const nodes = document.createDocumentFragment();
  text.split(words).forEach((part, i) => nodes.append(i % 2 ? element("mark", "", part) : part));
  return nodes;
}

// excerpt returns the start of text, or the part where the filter matches.
function excerpt(text) {
  const from = patterns.length ? text.search(patterns[0]) - 40 : 0;
  return from > 0 ? `…${text.slice(from, from + excerptChars)}` : text.slice(0, excerptChars);
}

function lineText(span, { summary, message, leftOut }) {
  const text = patterns.length && message && patterns[0].test(message.text) ? message.text : summary ?? message?.text;
  if (text !== undefined) return element("div", "text", marked(excerpt(text)));
  const why = leftOut ? `Older than this page has room for. To open it: mugen show ${nameOf(span)}`
    : span.n > 1 ? "Not summarized yet." : "This message is damaged: run mugen check.";
  return element("div", "text absent", why);
}

function lineHead(span, { message, dates }) {
  const locate = patterns.length && element("button", "locate", "show in the tree");
  if (locate) locate.tabIndex = -1;
  return element("div", "head",
    element("span", "name", nameOf(span)),
    message && element("span", `kind kind-${message.label}`, message.label === "unii" ? "mugen" : message.label),
    span.n > 1 && element("span", "", counted(span.n, "message", "messages")),
    message?.imported && element("span", "", "imported"),
    inView.has(nameOf(span)) && (tab === "tree" || patterns.length) && element("span", "badge", "in the view"),
    locate,
    element("span", "date", dateRange(dates)));
}

async function makeRow(span) {
  const line = await lineAt(span);
  const row = element("li", "", element("div", "line", lineHead(span, line), lineText(span, line)));
  row.dataset.span = nameOf(span);
  row.role = "treeitem";
  row.tabIndex = -1;
  if (line.message || (span.n > 1 && !line.leftOut)) row.ariaExpanded = "false";
  row.classList.toggle("in-view", inView.has(nameOf(span)));
  row.classList.toggle("verbatim", Boolean(line.message) && line.summary === undefined);
  return row;
}

async function contentOf(span) {
  if (span.n > 1) {
    const group = element("ul", "", ...await Promise.all(halves(span).map(makeRow)));
    group.role = "group";
    return group;
  }
  const { message } = await lineAt(span);
  const notes = (message.images ?? []).map((name) => `\n[image docs/images/${name}]`);
  if (message.more) notes.push(`\n[goes on in ${span.id + 1}+1]`);
  return element("div", "message", marked(message.text), element("span", "absent", notes.join("")));
}

async function openRow(row) {
  if (row.ariaExpanded !== "false") return;
  row.ariaExpanded = "true";
  const content = await contentOf(spanOf(row.dataset.span));
  if (row.ariaExpanded === "true") row.replaceChildren(row.firstChild, content);
}

function closeRow(row) {
  row.ariaExpanded = "false";
  row.replaceChildren(row.firstChild);
}

const toggleRow = (row) => (row.ariaExpanded === "true" ? closeRow(row) : openRow(row));

// focusRow also makes the row the tree's one stop for the Tab key.
function focusRow(row, block = "nearest") {
  if (!row) return;
  rows.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  row.tabIndex = 0;
  row.focus({ preventScroll: true });
  row.firstChild.scrollIntoView({ block });
}

function appendRows(...made) {
  if (!rows.firstChild && made.length) made[0].tabIndex = 0;
  rows.append(...made);
}

// beginListing empties the list, and returns a test of whether it is still the caller's.
function beginListing(status) {
  const mine = ++listing;
  rows.replaceChildren();
  more.hidden = true;
  statusLine.textContent = status;
  for (const name of ["view", "tree"]) byId(`show-${name}`).ariaPressed = name === tab && !patterns.length;
  return () => mine === listing;
}

async function showTab(name) {
  [tab, patterns, filter.value] = [name, [], ""];
  const current = beginListing(!outline.count ? "The chat is empty so far."
    : tab === "view" ? "What the model sees of the chat at each turn, oldest first. Any line opens down to its messages."
    : "Each line sums up the two under it. Open one to go down.");
  const made = await Promise.all((tab === "view" ? outline.view : outline.roots).map(spanOf).map(makeRow));
  if (current()) appendRows(...made);
}

// reveal opens every line above span in a tab, and goes to it.
async function reveal(span, name) {
  await showTab(name);
  let row;
  for (let list = rows; list; list = row.querySelector("ul")) {
    row = [...list.children].find((child) => holds(spanOf(child.dataset.span), span));
    if (!row) return;
    await openRow(row);
    if (row.dataset.span === nameOf(span)) break;
  }
  focusRow(row, "center");
}

async function showMatches(query) {
  patterns = query.split(/\s+/).map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"));
  const current = beginListing("Searching…");
  let [found, rested] = [0, performance.now()];
  for await (const span of matches(patterns)) {
    if (span && found && found % pageOfMatches === 0 && current()) await offerMore(found);
    const row = span && await makeRow(span);
    if (!current()) return;
    if (row) {
      appendRows(row);
      found++;
    } else if (performance.now() - rested > 30) {
      await new Promise((resolve) => setTimeout(resolve));
      rested = performance.now();
    }
  }
  if (!current()) return;
  statusLine.textContent = `${counted(found, "match", "matches")}.`
    + (hasEveryChunk() ? "" : " The oldest messages are not on this page: mugen search finds those too.");
}

async function offerMore(found) {
  statusLine.textContent = `The first ${found.toLocaleString()} matches.`;
  more.hidden = false;
  await new Promise((resolve) => { more.onclick = resolve; });
  more.hidden = true;
  statusLine.textContent = "Searching…";
}

async function applyFilter() {
  const query = filter.value.trim();
  if (!query) return showTab(tab);
  if (!/^\d+\+\d+$/.test(query) || !isNode(spanOf(query))) return showMatches(query);
  patterns = [/(?!)/]; // no word is marked, but the row is shown as a match is
  const current = beginListing(`Line ${query}.`);
  const row = await makeRow(spanOf(query));
  if (current()) appendRows(row);
}

function step(row, by) {
  const all = [...rows.querySelectorAll("li")];
  return all[all.indexOf(row) + by];
}

const rowKeys = {
  ArrowDown: (row) => focusRow(step(row, 1)),
  ArrowUp: (row) => focusRow(step(row, -1)),
  ArrowRight: (row) => (row.ariaExpanded === "true" ? focusRow(row.querySelector("li")) : openRow(row)),
  ArrowLeft: (row) => (row.ariaExpanded === "true" ? closeRow(row) : focusRow(row.parentNode.closest("li"))),
  Home: () => focusRow(rows.firstChild),
  End: () => focusRow([...rows.querySelectorAll("li")].at(-1)),
  Enter: toggleRow,
  " ": toggleRow,
  t: (row) => reveal(spanOf(row.dataset.span), "tree"),
};

function actionOf({ key, target }) {
  if (target === filter) return ["ArrowDown", "Enter"].includes(key) && (() => focusRow(rows.firstChild));
  if (key === "/") return () => { filter.focus(); filter.select(); };
  if (target.matches("li")) return rowKeys[key];
  return key === "ArrowDown" && (() => focusRow(rows.firstChild));
}

addEventListener("keydown", (event) => {
  const action = !event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action(event.target);
});

rows.addEventListener("click", ({ target }) => {
  const row = target.closest(".line")?.parentNode;
  if (!row || !getSelection().isCollapsed) return; // a drag selects text
  if (target.matches(".locate")) return rowKeys.t(row);
  focusRow(row);
  toggleRow(row);
});

let typing;
filter.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilter, 150);
});
byId("show-view").onclick = () => showTab("view");
byId("show-tree").onclick = () => showTab("tree");

function drawHeader() {
  const facts = [counted(outline.count, "message", "messages"), dateRange(outline.dates.flat()),
    `${counted(inView.size, "line", "lines")} in the view`];
  byId("facts").textContent = facts.filter(Boolean).join(" · ");
  const spans = outline.view.map(spanOf);
  const height = (span) => Math.log2(span.n) + 1;
  const tallest = Math.max(4, ...spans.map(height));
  byId("profile").hidden = !spans.length;
  for (const span of spans) {
    const bar = element("div", "");
    bar.title = nameOf(span);
    bar.style.height = `${100 * height(span) / tallest}%`;
    bar.onclick = () => reveal(span, "view");
    byId("bars").append(bar);
  }
}

drawHeader();
showTab(tab);
