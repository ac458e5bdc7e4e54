// Draws the chosen place. Users' text enters the page only through textContent.
(() => {
  const { places, dates, ahead, overview, is_daily } = JSON.parse(document.getElementById("brief-data").textContent);
  const find = (selector) => document.querySelector(`#brief ${selector}`);
  const chooser = find("select");
  const chart = find("svg");
  const firstAhead = dates.length - ahead.length;
  const MARGIN = { top: 20, right: 24, bottom: 26, left: 54 };
  const PIXELS_A_DATE_LABEL = 85;
  const BLUE = "#0072b2";
  const GREY = "#555";

  function add(tag, attributes, text = "") {
    const shape = document.createElementNS(chart.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    shape.textContent = text;
    chart.append(shape);
  }

  // Four to six round steps from zero that reach the highest value.
  function ticksUpTo(highest) {
    const power = 10 ** Math.floor(Math.log10(highest / 5));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= highest / 5);
    return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, position) => position * step);
  }

  function drawAxes(ticks, x, y) {
    const notation = ticks.at(-1) >= 1e6 ? "compact" : "standard";
    for (const tick of ticks) {
      const label = tick.toLocaleString("en", { notation, maximumSignificantDigits: 3 });
      add("line", { x1: x(0), x2: x(dates.length - 1), y1: y(tick), y2: y(tick), stroke: "#e3e3e3" });
      add("text", { x: x(0) - 6, y: y(tick) + 4, "text-anchor": "end", fill: GREY }, label);
    }
    const every = Math.ceil(PIXELS_A_DATE_LABEL / Math.abs(x(1) - x(0))); // a collapsing window can reverse the axis
    const last = firstAhead - 1;
    for (let position = last % every; position < dates.length; position += every) {
      const dayAndMonth = dates[position].split(" ").slice(0, 2).join(" ");
      add("text", { x: x(position), y: y(0) + 18, "text-anchor": "middle", fill: GREY }, dayAndMonth);
    }
    add("line", { x1: x(last), x2: x(last), y1: MARGIN.top, y2: y(0), stroke: "#999" });
    add("text", { x: x(last), y: MARGIN.top - 7, "text-anchor": "middle", fill: GREY }, "Data end");
  }

  function drawChart(place) {
    const { width, height } = chart.getBoundingClientRect();
    const ticks = ticksUpTo(Math.max(...place.reported, ...place.last_season, ...place.upper_95) || 1);
    const x = (position) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * position) / (dates.length - 1);
    const y = (value) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - value / ticks.at(-1));
    const points = (values, first) => values.map((value, step) => (value === null ? null : [x(first + step), y(value)]));

    function band(lower, upper, fill) {
      const outline = [...points(lower, firstAhead), ...points(upper, firstAhead).reverse()];
      add("polygon", { points: outline.join(" "), fill, stroke: fill, "stroke-width": ahead.length > 1 ? 0 : 10 });
    }

    // A missing value breaks the line.
    function line(values, first, stroke, dashes = "none") {
      const all = points(values, first);
      const d = all.map((point, step) => (point ? (all[step - 1] ? "L" : "M") + point : "")).join("");
      add("path", { d, stroke, fill: "none", "stroke-width": is_daily ? 1.5 : 2, "stroke-dasharray": dashes });
      if (dashes !== "none") return;
      for (const [cx, cy] of all.filter(Boolean)) add("circle", { cx, cy, r: is_daily ? 1.2 : 2.5, fill: stroke });
    }

    chart.replaceChildren();
    drawAxes(ticks, x, y);
    band(place.lower_95, place.upper_95, "#d9eaf3");
    band(place.lower_50, place.upper_50, "#8cbfdc");
    line(place.last_season, 0, "#b36b00", "5 4");
    line(place.reported, 0, "#1a1a1a");
    line(place.median, firstAhead, BLUE);
    find("#brief-season").hidden = place.last_season.every((value) => value === null);
  }

  function describe(place) {
    const step = overview.at(-1);
    const { median, most, rise } = place.words[step];
    const last = is_daily ? `averaged ${place.last} a day in the week to` : `had ${place.last} in the week of`;
    find("#brief-sentence").textContent =
      `${place.name} ${last} ${place.last_date}. The forecast for ${ahead[step]} is ${median} ` +
      `(95% range ${most}), and the chance of a rise by then is ${rise}.`;
    const warning = find("#brief-suspect");
    warning.hidden = !place.suspect;
    warning.textContent = `Too low to be complete, so treated as not yet reported: ${place.suspect}.`;
  }

  function tabulate(place) {
    const body = find("#brief-ahead tbody");
    body.replaceChildren();
    place.words.forEach(({ median, half, most, rise }, step) => {
      const row = body.insertRow();
      row.appendChild(document.createElement("th")).textContent = ahead[step];
      for (const text of [median, half, most, rise]) row.insertCell().textContent = text;
    });
  }

  function show() {
    const place = places[chooser.selectedIndex];
    describe(place);
    tabulate(place);
    drawChart(place);
  }

  for (const button of document.querySelectorAll("#brief button")) {
    button.addEventListener("click", () => {
      chooser.selectedIndex = button.value;
      show();
      document.getElementById("brief").scrollIntoView();
    });
  }
  chooser.addEventListener("change", show);
  new ResizeObserver(() => drawChart(places[chooser.selectedIndex])).observe(chart);
  show();
})();
