// What the page knows of the chat. The outline is parsed at once; a chunk only
// when one of its lines is shown or searched. A span is named "id+n".
"use strict";

const byId = (id) => document.getElementById(id);
const outline = JSON.parse(byId("outline").textContent);
const loaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

const nameOf = ({ id, n }) => `${id}+${n}`;
const holds = (outer, inner) => outer.id <= inner.id && inner.id + inner.n <= outer.id + outer.n;
const halves = ({ id, n }) => [{ id, n: n / 2 }, { id: id + n / 2, n: n / 2 }];
const chunkIndex = (id) => Math.floor(id / outline.chunk);

function spanOf(name) {
  const [id, n = 1] = name.split("+").map(Number);
  return { id, n };
}

const isNode = ({ id, n }) => Number.isInteger(Math.log2(n)) && id % n === 0 && id + n <= outline.count;

const recentChunks = new Map();

// chunkAt returns null for a chunk that the page had no room for.
async function chunkAt(index) {
  // An element with nothing after it may be only half read.
  if (!byId(`chunk${index}`)?.nextSibling) await loaded;
  if (!recentChunks.has(index)) {
    if (recentChunks.size >= 16) recentChunks.delete(recentChunks.keys().next().value);
    recentChunks.set(index, JSON.parse(byId(`chunk${index}`)?.textContent ?? "null"));
  }
  return recentChunks.get(index);
}

// lineAt returns a span's summary and dates, and for a leaf its message.
async function lineAt(span) {
  const last = span.id + span.n - 1;
  if (span.n >= outline.chunk) {
    const dates = [outline.dates[chunkIndex(span.id)][0], outline.dates[chunkIndex(last)][1]];
    return { summary: outline.lines[nameOf(span)], dates };
  }
  const chunk = await chunkAt(chunkIndex(span.id));
  if (!chunk) return { leftOut: true, dates: [] };
  return {
    summary: chunk.lines[nameOf(span)],
    message: span.n === 1 ? chunk.messages[span.id] : undefined,
    dates: [chunk.messages[span.id]?.date, chunk.messages[last]?.date],
  };
}

// matches yields the spans whose text fits every pattern: messages, newest
// first, and then summaries. It yields null after each chunk, so that the
// caller can let the page breathe.
async function* matches(patterns) {
  const fits = (text) => patterns.every((pattern) => pattern.test(text));
  const fitting = (lines) => Object.keys(lines).filter((name) => fits(lines[name])).map(spanOf);
  const summaries = [];
  for (let index = outline.dates.length - 1; index >= 0; index--) {
    const chunk = await chunkAt(index);
    if (!chunk) continue;
    const ids = Object.keys(chunk.messages).filter((id) => fits(chunk.messages[id].text)).map(Number);
    yield* ids.reverse().map((id) => ({ id, n: 1 }));
    summaries.push(...fitting(chunk.lines).filter((span) => !ids.some((id) => holds(span, { id, n: 1 }))));
    yield null;
  }
  yield* summaries;
  yield* fitting(outline.lines);
}

const hasEveryChunk = () => outline.dates.every((_, index) => byId(`chunk${index}`));
