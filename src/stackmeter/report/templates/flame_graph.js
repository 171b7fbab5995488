// Draws the page's flame graphs with d3-flame-graph, and adds changes, search and a keyboard to them.
/* global document, ResizeObserver */

/**
 * @typedef {object} Call One of the list that flame_graphs.py makes.
 * @property {string} name
 * @property {string} place
 * @property {number | null} caller
 * @property {number[]} times
 * @property {string} verdict
 * @property {Call[]} children
 */
/** @typedef {{ data: Call, parent: Box | null, children?: Box[], value: number, depth: number, x0: number, x1: number }} Box */

const { d3, flamegraph } = /** @type {any} */ (globalThis);
const ROW_HEIGHT = 24;
const NARROW_WIDTH = 30;
const LEAST_SHOWN_CHANGE = 0.03; // of a request
/** @type {Record<string, string>} */
const MARKS = { worse: "▲ ", better: "▼ " };
/** @type {Record<string, string>} */
const FINDINGS = { worse: " Its own time grew.", better: " Its own time shrank." };

/** @param {number} time */
function shown(time) {
  return time.toLocaleString("en", { maximumFractionDigits: Math.abs(time) < 10 ? 1 : 0 });
}

/** @param {Call} call */
function changeOf(call) {
  return call.times[call.times.length - 1] - call.times[0];
}

/** @param {number} change */
function signed(change) {
  return `${change < 0 ? "−" : "+"}${shown(Math.abs(change))}`;
}

class Graph {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    /** @type {string[]} */
    this.targets = JSON.parse(element.dataset.targets ?? "");
    /** @type {Call[]} */
    this.calls = JSON.parse(element.dataset.calls ?? "");
    for (const call of this.calls) {
      call.children = [];
      if (call.caller !== null) this.calls[call.caller].children.push(call);
    }
    this.side = this.targets.length - 1;
    this.sought = "";
    this.chart = flamegraph
      .default()
      .width(element.clientWidth)
      .cellHeight(ROW_HEIGHT)
      .inverted(true)
      .sort((/** @type {Box} */ a, /** @type {Box} */ b) => a.data.name.localeCompare(b.data.name))
      .minFrameSize(0.5)
      .transitionDuration(0)
      .setColorMapper(() => "transparent")
      .getValue((/** @type {Call & Box} */ each) => (each.data ?? each).times[this.side])
      .getName((/** @type {Box} */ box) => this.labelOf(box.data))
      .setLabelHandler((/** @type {Box} */ box) => this.detailsOf(box.data))
      .onHover((/** @type {Box} */ box) => this.tell(box))
      .onClick((/** @type {Box} */ box) => this.moveTo(box));
    this.chart(d3.select(element).datum(this.calls[0]));
    /** @type {Box} */
    this.root = d3.select(element).datum();
    /** @type {Box[]} */
    this.boxes = d3.select(element).datum().descendants();
    this.current = this.root;
    const grown = this.boxes.filter((box) => box.data.verdict === "worse");
    this.moveTo(d3.greatest(grown, (/** @type {Box} */ box) => changeOf(box.data)) ?? this.root);
    element.addEventListener("keydown", (event) => this.obey(event));
    element.addEventListener("mouseleave", () => this.tell(this.current));
    new ResizeObserver(() => {
      if (!element.clientWidth || element.clientWidth === this.chart.width()) return;
      this.chart.width(element.clientWidth).update();
      this.mark();
    }).observe(element);
  }

  /** @param {Call} call */
  hasChanged(call) {
    return Math.abs(changeOf(call)) >= LEAST_SHOWN_CHANGE * Math.max(...this.calls[0].times);
  }

  /** @param {Call} call */
  labelOf(call) {
    const change = this.hasChanged(call) ? ` ${signed(changeOf(call))}` : "";
    return `${MARKS[call.verdict] ?? ""}${call.name}${change}`;
  }

  /** @param {Call} call */
  detailsOf(call) {
    const name = call.place ? `${call.name} (${call.place})` : call.name;
    const times = this.targets.map((target, side) => `${shown(call.times[side])} µs in ${target}`);
    const share = Math.round((100 * call.times[this.side]) / this.calls[0].times[this.side]);
    const remark = times.length > 1 ? `${signed(changeOf(call))} µs` : `${share}% of a request`;
    return `${name}: ${times.join(", ")} (${remark}).${FINDINGS[call.verdict] ?? ""}`;
  }

  /** @param {Box} box */
  tell(box) {
    /** @type {Element} */ (this.element.nextElementSibling).textContent = this.detailsOf(box.data);
  }

  /** @param {Call} call */
  isFound(call) {
    const text = `${call.name} ${call.place}`.toLowerCase();
    return this.sought !== "" && call.caller !== null && text.includes(this.sought);
  }

  /**
   * The time in what was found. One match beneath another is counted once.
   * @param {Call} call
   * @param {number} side
   * @returns {number}
   */
  foundTime(call, side) {
    if (this.isFound(call)) return call.times[side];
    return call.children.reduce((sum, child) => sum + this.foundTime(child, side), 0);
  }

  /** Sets what the style sheet goes by. The library keeps the boxes' classes to itself. */
  mark() {
    const svg = d3.select(this.element).select("svg");
    const drawn = svg.selectAll("g");
    const width = this.chart.width();
    const height = ROW_HEIGHT * (d3.max(drawn.data(), (/** @type {Box} */ box) => box.depth) + 1);
    svg.attr("height", height).attr("viewBox", `0 0 ${width} ${height}`).attr("aria-hidden", true);
    /** @type {Record<string, (box: Box) => unknown>} */
    const marks = {
      verdict: ({ data }) => data.verdict,
      change: ({ data }) => this.hasChanged(data) && (changeOf(data) > 0 ? "more" : "less"),
      found: ({ data }) => this.isFound(data),
      narrow: (box) => (box.x1 - box.x0) * width < NARROW_WIDTH,
      current: (box) => box === this.current,
    };
    for (const [name, valueOf] of Object.entries(marks)) {
      drawn.attr(`data-${name}`, (/** @type {Box} */ box) => valueOf(box) || null);
    }
  }

  /** @param {Box} box */
  moveTo(box) {
    this.current = box;
    this.mark();
    this.tell(box);
    const { scrollTop, clientHeight } = this.element;
    const top = box.depth * ROW_HEIGHT;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) {
      this.element.scrollTop = top - clientHeight / 2;
    }
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    const { current } = this;
    const visible = this.boxes.filter((box) => box.value > 0);
    const row = visible.filter((box) => box.depth === current.depth).sort((a, b) => a.x0 - b.x0);
    const called = visible.filter((box) => box.parent === current);
    /** @type {Record<string, Box | null | undefined>} */
    const moves = {
      ArrowUp: current.parent,
      ArrowDown: d3.greatest(called, (/** @type {Box} */ box) => box.value),
      ArrowLeft: row[row.indexOf(current) - 1],
      ArrowRight: row[row.indexOf(current) + 1],
    };
    if (event.key in moves) this.moveTo(moves[event.key] ?? current);
    else if (event.key === "Enter" || event.key === " ") this.zoomTo(current);
    else if (event.key === "Escape") this.zoomOut();
    else return;
    event.preventDefault();
  }

  /** @param {Box} box */
  zoomTo(box) {
    if (box.data.times[this.side] > 0) this.chart.zoomTo(box);
  }

  zoomOut() {
    const { current } = this;
    this.chart.resetZoom();
    this.moveTo(current);
  }

  /** Goes to the next match, the widest first. */
  findNext() {
    const found = this.boxes.filter((box) => this.isFound(box.data) && box.data.times[this.side]);
    found.sort((a, b) => b.data.times[this.side] - a.data.times[this.side]);
    this.current = found[(found.indexOf(this.current) + 1) % found.length] ?? this.current;
    this.zoomOut();
  }
}

for (const figure of document.querySelectorAll(".flames")) {
  const graphs = [...figure.querySelectorAll("div")]
    .filter((element) => element.matches(".flame"))
    .map((element) => new Graph(element));
  const form = /** @type {HTMLFormElement} */ (figure.querySelector("form"));
  const [search, ...sides] = form.querySelectorAll("input");
  const output = /** @type {HTMLOutputElement} */ (form.querySelector("output"));

  const find = () => {
    const found = graphs.flatMap((graph) => {
      graph.sought = search.value.trim().toLowerCase();
      graph.mark();
      const timeOf = (/** @type {number} */ side) => graph.foundTime(graph.calls[0], side);
      return graph.targets.map((target, side) => ({ target, time: timeOf(side) }));
    });
    const times = found.map(({ target, time }) => `${shown(time)} µs in ${target}`).join(", ");
    const outcome = found.some(({ time }) => time) ? `Found: ${times}` : "Nothing was found";
    output.textContent = graphs[0].sought ? outcome : "";
  };

  form.hidden = false;
  search.addEventListener("input", find);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    graphs.forEach((graph) => graph.findNext());
  });
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    search.value = "";
    find();
    graphs.forEach((graph) => graph.zoomOut());
  });
  sides.forEach((radio, side) =>
    radio.addEventListener("change", () => {
      graphs[0].side = side;
      graphs[0].zoomOut();
    }),
  );
}
