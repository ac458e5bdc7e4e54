// Long tables become searchable when first opened. Each chart shows the place that is chosen.

for (const details of document.querySelectorAll("details:has(table.long)")) {
  const enhance = () => new DataTable(details.querySelector("table"), { order: [], pageLength: 15, lengthChange: false });
  if (details.open) enhance();
  else details.addEventListener("toggle", enhance, { once: true });
}

// A paper's small figure is its main one, which the page holds once.
for (const link of document.querySelectorAll(".paper > a")) {
  const main = document.querySelector(`${link.hash} img`);
  if (main) link.append(main.cloneNode());
}

for (const chart of document.querySelectorAll(".chart")) {
  const { views, estimate, level } = JSON.parse(chart.querySelector("script").textContent);
  const choice = chart.querySelector("select");
  const canvas = chart.querySelector("div");
  const gap = (_, value) => value ?? "–";
  const limit = (label) => ({ label, stroke: "#8cbfdc", points: { show: false }, value: gap });
  let plot;

  function draw() {
    const view = views[choice.selectedIndex];
    plot?.destroy();
    const options = {
      width: canvas.clientWidth,
      height: 300,
      tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC"),
      axes: [{ space: 70, values: "{D} {MMM}\n{YYYY}", incrs: [1, 2, 7, 14, 30, 60, 90, 180, 365, 730, 1825].map((days) => days * 86400) }, { label: view.unit, size: 60 }],
      series: [
        { label: "Date", value: "{YYYY}-{MM}-{DD}" },
        { label: "Outcome", stroke: "#1a1a1a", value: gap },
        { label: estimate, stroke: "#0072b2", width: 2, value: gap },
        limit(`${level} interval, from`),
        limit("to"),
      ],
      bands: [{ series: [4, 3], fill: "rgba(0, 114, 178, 0.15)" }],
    };
    plot = new uPlot(options, view.data, canvas);
  }

  choice.addEventListener("change", draw);
  addEventListener("resize", draw);
  draw();
}
