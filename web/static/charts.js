// Draws the charts that the server describes in data-chart, in the colours of the current theme.
// Everything goes on a canvas, tooltips too, so no text ever becomes markup.

/**
 * @typedef {{name: string, marker: string, seriesName: string, value?: [number, number | null, string, string]}} Point
 * @typedef {object} Chart
 * @property {(options: object, replace?: boolean) => void} setOption
 * @property {() => void} resize
 * @property {() => number} getWidth
 * @property {(finder: string, value: number[]) => number[]} convertToPixel
 * @property {(options: object) => string} getDataURL
 * @property {(finder: string, pixel: number[]) => boolean} containPixel
 * @property {(event: string, listener: (point: Point) => void) => void} on
 * @property {() => {on(event: string, listener: (click: {offsetX: number, offsetY: number}) => void): void}} getZr
 */
const { echarts } = /** @type {{echarts: {init(element: Element): Chart}}} */ (/** @type {unknown} */ (window));

/** @type {WeakMap<Element, Chart>} */
const charts = new WeakMap();
/** @type {WeakMap<Element, Point[]>} */
const hovered = new WeakMap();
/** @type {WeakMap<Element, string>} */
let drawn = new WeakMap();

/** @param {string} variable */
const colour = (variable) => getComputedStyle(document.documentElement).getPropertyValue(variable).trim();

/**
 * @param {string} key
 * @param {unknown} value
 */
function resolveColours(key, value) {
  const variable = key === "color" && typeof value === "string" && value.match(/^var\((--[\w-]+)\)$/);
  return variable ? colour(variable[1]) : value;
}

/**
 * Keeps a tooltip from reading {a|b} in a user's text as a style.
 * @param {string} text
 */
const plain = (text) => text.replaceAll("{", "{\u200b");

/** @param {Point[]} points */
function describe(points) {
  const lines = points.filter(({ value }) => value?.[2]).map(({ marker, seriesName, value }) =>
    (points.length > 1 || points[0].name ? `${marker} ` : "") + plain(seriesName ? `${seriesName}: ${value?.[2]}` : `${value?.[2]}`));
  return [points[0].seriesName && points[0].name, ...lines].filter(Boolean).join("\n");
}

/**
 * @param {string} json
 * @param {(points: Point[]) => void} onHover
 */
function themed(json, onHover) {
  const options = JSON.parse(json, resolveColours);
  const text = { color: colour("--muted"), fontSize: 12 };
  const line = { lineStyle: { color: colour("--line") } };
  options.textStyle = { fontFamily: getComputedStyle(document.body).fontFamily };
  Object.assign(options.legend, { textStyle: text, inactiveColor: colour("--line-strong"), pageTextStyle: text });
  Object.assign(options.tooltip, {
    renderMode: "richText",
    confine: true,
    formatter: (/** @type {Point | Point[]} */ under) => {
      const points = [under].flat();
      onHover(points);
      return describe(points);
    },
    axisPointer: { type: options.series[0]?.type === "bar" ? "shadow" : "line" },
    backgroundColor: colour("--surface"),
    borderColor: colour("--line-strong"),
    textStyle: { ...text, color: colour("--text") },
  });
  for (const axis of [...options.xAxis, ...options.yAxis]) {
    Object.assign(axis, {
      axisLabel: { ...axis.axisLabel, ...text, hideOverlap: true },
      splitLine: { ...axis.splitLine, ...line },
      axisLine: { onZero: false, lineStyle: { color: colour("--line-strong") } },
      nameTextStyle: text,
    });
    // Bars on a log axis would otherwise hang from 1.
    if (axis.type === "log") axis.startValue = axis.min;
  }
  options.yAxis[0].axisLine.show = false;
  options.yAxis[0].axisTick = { show: false };
  return options;
}

/**
 * @typedef {{name: string, value: number[], label?: object}} Dot
 * @typedef {[left: number, top: number, width: number, height: number]} Box
 */

/**
 * Puts each dot's name on a side where it covers no dot and no other name. One without room is left to the tooltip.
 * @param {Chart} chart
 * @param {string} json
 */
function placeNames(chart, json) {
  /** @type {{label?: {show: boolean}, data: Dot[]}[]} */
  const series = JSON.parse(json).series ?? [];
  const dots = series.flatMap(({ label, data }) => (label?.show ? data : []));
  const pen = dots.length > 0 && document.createElement("canvas").getContext("2d");
  if (!pen) return;
  pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const left = Number(JSON.parse(json).grid[0].left); // the axis has its own labels
  const places = dots.map(({ value }) => chart.convertToPixel("grid", value.slice(0, 2)));
  /** @type {Box[]} */
  const taken = places.map(([x, y]) => [x - 5, y - 5, 10, 10]);
  const isFree = (/** @type {Box} */ [x, y, w, h]) => x >= left && x + w <= chart.getWidth() &&
    !taken.some(([x2, y2, w2, h2]) => x < x2 + w2 && x2 < x + w && y < y2 + h2 && y2 < y + h);
  dots.forEach((dot, i) => {
    const [x, y] = places[i];
    const { width } = pen.measureText(dot.name);
    /** @type {[string, Box][]} */
    const sides = [["right", [x + 10, y - 6, width, 12]], ["left", [x - 10 - width, y - 6, width, 12]],
      ["top", [x - width / 2, y - 22, width, 12]], ["bottom", [x - width / 2, y + 10, width, 12]]];
    const side = sides.find(([, box]) => isFree(box));
    dot.label = { show: Boolean(side), position: side?.[0] };
    if (side) taken.push(side[1]);
  });
  chart.setOption({ series: series.map(({ label, data }) => (label?.show ? { data } : {})) });
}

/** @param {Element} element */
function draw(element) {
  const json = element.getAttribute("data-chart") ?? "";
  // A live page offers the same chart every second, and drawing it again would close its tooltip.
  if (drawn.get(element) === json) return;
  drawn.set(element, json);
  const chart = charts.get(element) ?? attach(element);
  chart.setOption(themed(json, (points) => hovered.set(element, points)), true);
  placeNames(chart, json);
}

/**
 * Finds the link of the point in the tooltip that is nearest to a click. The bars of a bin stand side by side.
 * @param {Chart} chart
 * @param {Element} element
 * @param {number} x
 */
function nearestLink(chart, element, x) {
  const points = hovered.get(element) ?? [];
  const [{ type, data, barCategoryGap }] = JSON.parse(drawn.get(element) ?? "").series;
  const pixel = (/** @type {{value?: unknown[]}} */ { value }) => chart.convertToPixel("grid", [Number(value?.[0]), 1])[0];
  const bin = type === "bar" && data.length > 1 ? pixel(data[1]) - pixel(data[0]) : 0;
  const width = (bin * (1 - parseFloat(barCategoryGap) / 100)) / points.length;
  return points
    .map((point, i) => ({ link: point.value?.[3], away: Math.abs(pixel(point) + (i - (points.length - 1) / 2) * width - x) }))
    .filter(({ link }) => link).sort((a, b) => a.away - b.away || 0)[0]?.link;
}

/** @param {Element} element */
function attach(element) {
  const chart = echarts.init(element);
  charts.set(element, chart);
  new ResizeObserver(() => {
    chart.resize();
    placeNames(chart, drawn.get(element) ?? "{}");
  }).observe(element);

  // A click opens the point under the pointer or, since bars and lines are thin, the nearest one in the tooltip.
  /** @type {string | undefined} */
  let clicked;
  chart.on("click", ({ value }) => (clicked = value?.[3]));
  chart.getZr().on("click", ({ offsetX, offsetY }) => setTimeout(() => {
    const near = chart.containPixel("grid", [offsetX, offsetY]) && nearestLink(chart, element, offsetX);
    const link = clicked || near;
    clicked = undefined;
    // Another view of this same page is shown in place, if the page knows how.
    if (link && document.dispatchEvent(new CustomEvent("open-view", { detail: link, cancelable: true }))) location.assign(link);
  }));
  return chart;
}

function drawAll() {
  for (const element of document.querySelectorAll("[data-chart]")) draw(element);
}

drawAll();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  drawn = new WeakMap();
  drawAll();
});
new MutationObserver(drawAll).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-chart"] });

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !target.matches("[data-save-chart]")) return;
  const element = target.closest("figure")?.querySelector("[data-chart]");
  const link = document.createElement("a");
  link.download = `${target.getAttribute("data-save-chart")?.replace(/[^\p{L}\p{N}]+/gu, "-")}.png`;
  link.href = (element && charts.get(element)?.getDataURL({ pixelRatio: 3, backgroundColor: colour("--surface") })) ?? "";
  link.click();
});
