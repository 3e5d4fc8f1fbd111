// Draws each chart from the JSON beside it. A whole cluster has hundreds, so the later ones wait until they are near.
const DRAWN_AT_ONCE = 20;
const CONFIG = {
  responsive: true,
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
  displaylogo: false,
  doubleClick: "reset",
  toImageButtonOptions: { filename: "memorywatch", scale: 2 },
};
const drawn = new Set();

function draw(chart) {
  const style = getComputedStyle(document.documentElement);
  const coloured = (_, value) =>
    (typeof value === "string" && value.startsWith("--") && style.getPropertyValue(value).trim()) || value;
  const figure = JSON.parse(chart.nextElementSibling.textContent, coloured);
  drawn.add(chart);
  Plotly.react(chart, figure.data, figure.layout, CONFIG);
}

const nearing = new IntersectionObserver(
  (seen) => seen.forEach(({ isIntersecting, target }) => isIntersecting && !drawn.has(target) && draw(target)),
  { rootMargin: "1000px" },
);
const charts = document.querySelectorAll(".chart");
charts.forEach((chart, n) => (n < DRAWN_AT_ONCE ? draw(chart) : nearing.observe(chart)));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawn.forEach(draw));
addEventListener("beforeprint", () => charts.forEach(draw));
