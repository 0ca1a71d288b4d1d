{
  const data = JSON.parse(document.getElementById("map-data").textContent);
  const [plot, colourBy, search, found, tip] = ["plot", "colour", "search", "found", "text"].map((name) =>
    document.getElementById(`map-${name}`),
  );
  const [MARGIN, REACH, KEY_WIDTH, KEY_LINE] = [14, 14, 160, 17];
  const lowered = (data.texts ?? []).map((text) => text.toLowerCase());
  let [points, isMatch] = [[], []];
  // A map that has every text has a search. In any other, the few quotes are marked.
  const isRinged = (index) => !search && Boolean(data.texts?.[index]);

  function colour(colouring, place) {
    if (place < 0) return "#aaa";
    if (colouring.isOrdered) return `hsl(${270 - (230 * place) / (colouring.groups.length - 1)}, 70%, 48%)`;
    // The golden angle keeps any number of hues apart.
    return `hsl(${(195 + 137.5 * place) % 360}, 65%, ${[42, 55, 34][place % 3]}%)`;
  }

  function drawNames(x, y, width) {
    const taken = [];
    for (const [name, across, up] of data.names) {
      const label = element(plot, "text", { class: "place", "text-anchor": "middle" }, name);
      const half = label.getBBox().width / 2 + 3;
      label.setAttribute("x", Math.min(Math.max(x(across), half), width - half));
      const isPlaced = [4, -9, 17].some((shift) => {
        label.setAttribute("y", y(up) + shift);
        const box = label.getBBox();
        return box.y >= 0 && !taken.some((other) => overlap(box, other)) && taken.push(box);
      });
      if (!isPlaced) label.remove();
    }
  }

  // Returns the height that it takes.
  function drawKey(colouring, width, top) {
    const columns = Math.max(1, Math.floor(width / KEY_WIDTH));
    colouring.groups.forEach((group, place) => {
      const [x, y] = [MARGIN + KEY_WIDTH * (place % columns), top + KEY_LINE * Math.floor(place / columns)];
      element(plot, "circle", { cx: x, cy: y + 6, r: 5, fill: colour(colouring, place) });
      element(plot, "text", { class: "name", x: x + 9, y: y + 10 }, group.length > 24 ? `${group.slice(0, 23)}…` : group);
    });
    return KEY_LINE * Math.ceil(colouring.groups.length / columns) + 4;
  }

  function draw() {
    const width = plot.clientWidth || 800;
    const height = Math.max(0.65 * width, Math.min(1.3 * width, 480));
    const x = (across) => MARGIN + across * (width - 2 * MARGIN);
    const y = (up) => height - MARGIN - up * (height - 2 * MARGIN);
    const colouring = data.colourings[colourBy.selectedIndex];
    const words = (search?.value ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    points = data.points.map(([across, up]) => [x(across), y(up)]);
    isMatch = points.map((_, index) => words.every((word) => lowered[index].includes(word)));
    plot.replaceChildren();
    const radius = Math.min(5, Math.max(1.5, (0.14 * width) / Math.sqrt(points.length)));
    points.forEach(([cx, cy], index) => {
      const [r, opacity] = !words.length ? [radius, 0.7] : isMatch[index] ? [radius + 1, 1] : [radius, 0.08];
      const fill = colour(colouring, colouring.places[index]);
      element(plot, "circle", { cx: cx.toFixed(1), cy: cy.toFixed(1), r: r.toFixed(1), fill, opacity });
    });
    points.forEach(([cx, cy], index) => {
      if (isRinged(index)) element(plot, "circle", { cx, cy, r: radius + 2, fill: "none", stroke: "#777" });
    });
    drawNames(x, y, width);
    const keyHeight = colourBy.selectedIndex ? drawKey(colouring, width, height) : 0;
    plot.setAttribute("viewBox", `0 0 ${width} ${height + keyHeight}`);
    if (found) found.textContent = words.length ? `${isMatch.filter(Boolean).length} found` : "";
  }

  function showNearest(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
    const distances = points.map(([x, y], index) => (isMatch[index] ? Math.hypot(x - at.x, y - at.y) : Infinity));
    // A quote would be hard to hit among the dots around it.
    const ranks = distances.map((distance, index) => (isRinged(index) ? distance - REACH / 2 : distance));
    const nearest = ranks.indexOf(Math.min(...ranks));
    tip.hidden = !(distances[nearest] < REACH);
    if (tip.hidden) return;
    const shown = new Set([data.colourings[0], data.colourings[colourBy.selectedIndex]]);
    const about = [...shown].map((colouring) => colouring.groups[colouring.places[nearest]] ?? `no ${colouring.name}`);
    tip.replaceChildren();
    element(tip, "b", {}, about.join(" · ") + (data.rows?.[nearest] ? ` · row ${data.rows[nearest]}` : ""));
    if (data.texts?.[nearest]) element(tip, "div", {}, data.texts[nearest]);
    tip.style.left = "0";
    const isLow = event.clientY + 16 + tip.offsetHeight > innerHeight;
    tip.style.top = `${isLow ? event.clientY - 16 - tip.offsetHeight : event.clientY + 16}px`;
    tip.style.left = `${Math.max(0, Math.min(event.clientX, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
  }

  for (const colouring of data.colourings) colourBy.add(new Option(colouring.name));
  colourBy.addEventListener("change", draw);
  search?.addEventListener("input", draw);
  plot.addEventListener("pointermove", showNearest);
  plot.addEventListener("click", showNearest);
  plot.addEventListener("mouseleave", () => (tip.hidden = true));
  addEventListener("scroll", () => (tip.hidden = true));
  drawWhenOpen("map", draw);
}
