// The script of pass_page.html: draws each column's graph, and highlights what is clicked.
"use strict";

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function draw(parent, tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return parent.appendChild(element);
}

/** Each block's successors, in the order of the text.
 * @param {string} text */
function readGraph(text) {
  /** @type {Map<string, string[]>} */
  const graph = new Map();
  for (const [, name, body] of text.matchAll(/^  (b\d+):.*\n((?:    .*\n)*)/gm)) {
    graph.set(name, body.match(/ -> ((?:b\d+ ?)+)(?:\(\w+\))?\n$/)?.[1].trim().split(" ") ?? []);
  }
  return graph;
}

/** Blocks go down the page by their longest way from the entry, leaving out the edges that close loops.
 * @param {Map<string, string[]>} graph */
function rankBlocks(graph) {
  const stack = [...graph.keys()].slice(0, 1).map(name => ({name, next: 0}));
  const seen = new Set(stack.map(frame => frame.name));
  /** @type {string[]} */
  const order = [];
  while (stack.length > 0) {
    const frame = stack[stack.length - 1];
    const successor = graph.get(frame.name)?.[frame.next++];
    if (successor === undefined) {
      order.push(frame.name);
      stack.pop();
    } else if (!seen.has(successor)) {
      seen.add(successor);
      stack.push({name: successor, next: 0});
    }
  }
  const ranks = new Map([...graph.keys()].map(name => [name, 0]));
  const done = new Set();
  for (const name of order.reverse()) {
    done.add(name);
    for (const successor of graph.get(name) ?? []) {
      if (!done.has(successor)) ranks.set(successor, Math.max(ranks.get(successor) ?? 0, (ranks.get(name) ?? 0) + 1));
    }
  }
  return ranks;
}

/** @param {Element} figure @param {Map<string, string[]>} graph */
function drawGraph(figure, graph) {
  /** @type {string[][]} */
  const rows = [];
  for (const [name, rank] of rankBlocks(graph)) (rows[rank] ??= []).push(name);
  const width = 56 * rows.reduce((most, row) => Math.max(most, row.length), 1) + 100;
  const places = new Map(rows.flatMap((row, rank) =>
    row.map((name, i) => [name, {x: width / 2 + 56 * (i - (row.length - 1) / 2), y: 14 + 40 * rank}])));
  const svg = draw(figure, "svg", {width, height: 40 * rows.length});
  const marker = draw(svg, "marker", {id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto"});
  draw(marker, "path", {d: "M0 0L6 3L0 6z"});
  for (const [name, from] of places) {
    for (const to of (graph.get(name) ?? []).flatMap(successor => places.get(successor) ?? [])) {
      // An edge that skips a row swings out to the left, and one that goes back up, to the right.
      const side = to.y > from.y ? -1 : 1;
      const swing = side * Math.min(60, 30 + Math.abs(to.y - from.y) / 8);
      const d = to.y - from.y === 40 ? `M${from.x} ${from.y + 9}L${to.x} ${to.y - 9}`
        : `M${from.x + 20 * side} ${from.y + 3}C${from.x + swing} ${from.y + 12} ${to.x + swing} ${to.y - 12} ${to.x + 20 * side} ${to.y - 3}`;
      draw(svg, "path", {d, "marker-end": "url(#arrow)"});
    }
  }
  for (const [name, {x, y}] of places) {
    draw(svg, "rect", {x: x - 20, y: y - 9, width: 40, height: 18, rx: 4, "data-name": name});
    draw(svg, "text", {x, y: y + 4}).textContent = name;
  }
}

/** @param {HTMLPreElement} listing */
function markNames(listing) {
  // Strings are matched only to be passed over.
  const parts = (listing.textContent ?? "").split(/("(?:\\.|[^"\\])*"|\b[vb]\d+\b|\(\+?\d+\))/);
  listing.textContent = "";
  parts.forEach((part, i) => {
    if (i % 2 === 0 || part.startsWith('"')) return listing.append(part);
    const span = listing.appendChild(document.createElement("span"));
    span.textContent = part;
    span.dataset.name = part.replace("+", "");
  });
}

for (const listing of document.querySelectorAll("pre")) {
  if (listing.previousElementSibling) drawGraph(listing.previousElementSibling, readGraph(listing.textContent ?? ""));
  markNames(listing);
}

let clicks = 0;
document.addEventListener("click", event => {
  const clicked = event.target;
  if (!(clicked instanceof HTMLElement || clicked instanceof SVGElement)) return;
  if (clicked.id === "graphs") document.body.classList.toggle("no-graphs");
  if (clicked.dataset.name === undefined) return;
  const lit = !clicked.classList.contains("lit");
  const hue = `hsl(${50 + 137 * clicks++} 90% 78%)`;
  for (const same of clicked.closest("section")?.querySelectorAll(`[data-name="${clicked.dataset.name}"]`) ?? []) {
    same.classList.toggle("lit", lit);
    same.setAttribute("style", `--hue: ${hue}`);
  }
});
