// Draws the charts that the server describes in data-chart, in the colours of the current theme.
// Everything goes on a canvas, tooltips too, so no text ever becomes markup.

/**
 * @typedef {{setOption(options: object, replace?: boolean): void, resize(): void}} Chart
 * @typedef {{name: string, marker: string, seriesName: string, value: [number, number | null, number]}} Bar
 */
const { echarts } = /** @type {{echarts: {init(element: Element): Chart}}} */ (/** @type {unknown} */ (window));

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

/** @param {Bar[]} bars */
function describeBin(bars) {
  const lines = bars.map(({ marker, seriesName, value: [, share, count] }) =>
    `${marker} ${seriesName}: ${count.toLocaleString("en")} (${(share ?? 0).toFixed(2)}%)`);
  return [bars[0].name, ...lines].join("\n");
}

/** @param {string} json */
function themed(json) {
  const options = JSON.parse(json, resolveColours);
  const text = { color: colour("--muted"), fontSize: 12 };
  const line = { lineStyle: { color: colour("--line") } };
  options.textStyle = { fontFamily: getComputedStyle(document.body).fontFamily };
  Object.assign(options.legend, { textStyle: text, inactiveColor: colour("--line-strong") });
  Object.assign(options.tooltip, {
    renderMode: "richText",
    confine: true,
    formatter: describeBin,
    axisPointer: { type: "shadow" },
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

for (const element of document.querySelectorAll("[data-chart]")) {
  const chart = echarts.init(element);
  const draw = () => chart.setOption(themed(element.getAttribute("data-chart") ?? ""), true);
  draw();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  new ResizeObserver(() => chart.resize()).observe(element);
}
