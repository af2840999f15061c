// Draws the flame graph from its data. Names only ever become text nodes.
(function () {
  "use strict";

  const MIN_WIDTH = 0.5; // pixels
  const MAX_ROWS = 1000; // below the zoomed frame
  const CHARACTER_WIDTH = 6.6;

  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("data").textContent);
  const words = data.words;
  const frames = byId("frames");
  const header = byId("header");
  const picture = frames.ownerSVGElement;

  // Nodes are in depth-first order, so a node's subtree is itself up to, not including, its end.
  const count = data.nodes.length / 3;
  const depth = (node) => data.nodes[3 * node];
  const labelId = (node) => data.nodes[3 * node + 1];
  const total = (node) => data.nodes[3 * node + 2];
  const label = (node) => data.labels[labelId(node)];
  const parent = new Int32Array(count).fill(-1);
  const end = new Int32Array(count).fill(count);
  const start = new Float64Array(count);
  for (let node = 1; node < count; node++) {
    let before = node - 1;
    start[node] = start[before];
    for (; depth(before) >= depth(node); before = parent[before]) {
      end[before] = node;
      start[node] = start[before] + total(before);
    }
    parent[node] = before;
  }

  let zoomed = 0;
  let current = -1; // where the keyboard is
  let matches = []; // by label
  let rows = 0;
  let drawn = new Map(); // by node: its rectangle

  function make(container, name, attributes, text) {
    const isHtml = container.localName === "foreignObject" || container instanceof HTMLElement;
    const element = document.createElementNS(
      isHtml ? "http://www.w3.org/1999/xhtml" : picture.namespaceURI, name);
    for (const key in attributes) element.setAttribute(key, attributes[key]);
    if (text !== undefined) element.textContent = text;
    return container.appendChild(element);
  }

  function formatWeight(weight) {
    const units = { nanoseconds: ["ns", "µs", "ms", "s"], bytes: ["B", "kB", "MB", "GB", "TB"] }[data.unit];
    if (!units) return weight.toLocaleString();
    let step = 0;
    for (; weight >= 999.5 && step + 1 < units.length; step++) weight /= 1000;
    const digits = step === 0 || weight >= 99.95 ? 0 : weight >= 9.995 ? 1 : 2;
    return `${weight.toFixed(digits)} ${units[step]}`;
  }

  function formatShare(weight) {
    const percent = (100 * weight) / (total(0) || 1);
    if (percent > 0 && percent < 0.05) return "<0.1%";
    return percent >= 99.95 && weight < total(0) ? ">99.9%" : `${percent.toFixed(1)}%`;
  }

  function describe(node) {
    const [name, module, classes] = label(node);
    return [formatWeight(total(node)), formatShare(total(node)), name, module,
            classes.includes("inlined") && words.inlined].filter(Boolean).join(" · ");
  }

  function shorten(name, width) {
    const room = Math.floor((width - 12) / CHARACTER_WIDTH);
    if (name.length <= room) return name;
    const tail = Math.floor((room - 1) / 3);
    return room < 3 ? "" : `${name.slice(0, room - 1 - tail)}…${name.slice(name.length - tail)}`;
  }

  const top = (node) => data.pitch * (data.inverted ? depth(node) : rows - 1 - depth(node));

  function drawFrame(node, left, share, width, classes) {
    const frame = make(frames, "svg", { x: `${100 * left}%`, y: top(node), width: `${100 * share}%`,
                                        height: data.pitch - 1, "data-node": node });
    make(frame, "title", {}, describe(node));
    drawn.set(node, make(frame, "rect", { class: `${label(node)[2]} ${classes}`, width: "100%",
                                          height: "100%", rx: 3 }));
    const text = shorten(label(node)[0], share * width);
    if (text) make(frame, "text", { x: 5, y: 13 }, text);
  }

  function draw() {
    const width = frames.getBoundingClientRect().width;
    const whole = total(zoomed) || 1;
    const shown = [zoomed];
    const crowds = []; // runs of siblings that are each too narrow to show
    for (let node = zoomed + 1; node < end[zoomed]; ) {
      const shows = (total(node) / whole) * width >= MIN_WIDTH && depth(node) - depth(zoomed) < MAX_ROWS;
      const crowd = crowds.at(-1);
      if (shows) shown.push(node);
      else if (crowd && end[crowd.last] === node && parent[crowd.last] === parent[node]) crowd.last = node;
      else crowds.push({ first: node, last: node });
      node = shows ? node + 1 : end[node];
    }

    // The picture never shrinks, so that zooming moves no row on screen.
    for (const node of shown) rows = Math.max(rows, depth(node) + (end[node] > node + 1 ? 2 : 1));
    frames.setAttribute("height", rows * data.pitch);

    frames.replaceChildren();
    drawn = new Map();
    for (const { first, last } of crowds) {
      const share = (start[last] + total(last) - start[first]) / whole;
      if (share * width >= MIN_WIDTH && depth(first) < rows)
        make(frames, "rect", { class: "other", x: `${(100 * (start[first] - start[zoomed])) / whole}%`,
                               y: top(first), width: `${100 * share}%`, height: data.pitch - 1 });
    }
    const mark = (node) => (matches[labelId(node)] ? "match" : "");
    for (let node = parent[zoomed]; node >= 0; node = parent[node])
      drawFrame(node, 0, 1, width, `above ${mark(node)}`);
    for (const node of shown)
      drawFrame(node, (start[node] - start[zoomed]) / whole, total(node) / whole, width, mark(node));
    reset.disabled = zoomed === 0;
    select(drawn.has(current) ? current : -1);
  }

  function showDetails(node) {
    details.textContent = node >= 0 ? describe(node) : words.help;
    details.classList.toggle("dim", node < 0);
  }

  function select(node) {
    drawn.get(current)?.classList.remove("current");
    current = node;
    drawn.get(current)?.classList.add("current");
    showDetails(current);
  }

  function zoom(node) {
    zoomed = node;
    draw();
  }

  // A sample counts once, however many of its frames match, and however narrow they are.
  function search() {
    const text = input.value;
    let test = (name) => name.toLowerCase().includes(text.toLowerCase());
    let problem = "";
    try {
      const pattern = regex.checked && new RegExp(text, "i");
      if (pattern) test = (name) => pattern.test(name);
    } catch {
      problem = words.invalid;
    }
    matches = text && !problem ? data.labels.map(([name, module]) => module !== null && test(name)) : [];

    let weight = 0;
    for (let node = 0; node < count; node = matches[labelId(node)] ? end[node] : node + 1)
      if (matches[labelId(node)]) weight += total(node);
    const figures = [formatWeight(weight), formatShare(weight)];
    matched.textContent =
      problem || (text && (weight > 0 ? words.matched.replace(/%s/g, () => figures.shift()) : words.unmatched));
    draw();
  }

  function heaviestChild(node) {
    let best = -1;
    for (let child = node + 1; child < end[node]; child = end[child])
      if (drawn.has(child) && (best < 0 || total(child) > total(best))) best = child;
    return best;
  }

  function neighbour(node, step) {
    const row = [...drawn.keys()].filter((other) => depth(other) === depth(node));
    return row[row.indexOf(node) + step] ?? -1;
  }

  function move(key) {
    const node = current < 0 ? zoomed
      : key === "ArrowLeft" ? neighbour(current, -1)
      : key === "ArrowRight" ? neighbour(current, 1)
      : (key === "ArrowDown") === data.inverted ? heaviestChild(current)
      : parent[current];
    if (node < 0) return;
    select(node);
    drawn.get(node).scrollIntoView({ block: "nearest" });
  }

  function onKey(event) {
    const typing = event.target === input;
    const plain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (plain ? event.key === "/" && !typing : event.key === "f" && !event.altKey) {
      input.focus();
      input.select();
    } else if (event.key === "Escape" && (typing || zoomed === 0)) {
      input.value = "";
      input.blur();
      search();
    } else if (event.key === "Escape") {
      zoom(0);
    } else if (event.key === "Enter" && typing) {
      input.blur();
    } else if (event.key === "Enter" && current >= 0 && event.target !== reset) {
      zoom(current);
    } else if (event.key.startsWith("Arrow") && plain && !typing) {
      move(event.key);
    } else {
      return;
    }
    event.preventDefault();
  }

  const nodeAt = (event) => Number(event.target.closest("[data-node]")?.getAttribute("data-node") ?? -1);

  const details = make(header, "text", { id: "details", y: 71, "aria-live": "polite",
                                         x: 10 + byId("legend").getComputedTextLength() });
  const controls = make(make(header, "foreignObject", { width: "100%", height: 36 }), "div", { id: "controls" });
  const matched = make(controls, "span", { id: "matched", role: "status" });
  const input = make(controls, "input", { id: "search", type: "search", placeholder: words.search,
                                          "aria-label": words.search });
  const option = make(controls, "label", { title: words.regex });
  const regex = make(option, "input", { id: "regex", type: "checkbox", "aria-label": words.regex });
  option.append(".*");
  const reset = make(controls, "button", { id: "reset" }, words.reset);

  // The frames scroll under the header, starting at the root.
  const scroller = make(make(picture, "foreignObject", { width: "100%", height: "100%" }), "div",
                        { id: "scroller", class: data.inverted ? "" : "upright" });
  scroller.style.top = `${data.top}px`;
  scroller.append(frames);
  picture.append(header);
  picture.classList.add("live");

  frames.addEventListener("click", (event) => nodeAt(event) >= 0 && zoom(nodeAt(event)));
  frames.addEventListener("mouseover", (event) => showDetails(nodeAt(event)));
  frames.addEventListener("mouseout", () => showDetails(current));
  input.addEventListener("input", search);
  regex.addEventListener("change", search);
  reset.addEventListener("click", () => zoom(0));
  window.addEventListener("keydown", onKey);
  window.addEventListener("resize", draw);
  draw();
})();
