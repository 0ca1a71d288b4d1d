{
  const data = JSON.parse(document.getElementById("compass-data").textContent);
  const positions = new Map(data.positions);
  const [across, up, plot] = ["across", "up", "plot"].map((id) => document.getElementById(id));
  const [WIDTH, HEIGHT, MARGIN] = [960, 560, 20];

  function scale(values, from, to) {
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
  }

  // The strongest terms of each pole come first, and so get the best places.
  function termsInTurn(topics) {
    const terms = new Map();
    for (let rank = 0; rank < 20; rank++)
      for (const pole of ["positive", "negative"])
        for (const term of topics.map((topic) => topic[pole][rank]))
          if (term !== undefined && !terms.has(term)) terms.set(term, pole);
    return [...terms];
  }

  function draw() {
    const axes = [across.selectedIndex, up.selectedIndex];
    const terms = termsInTurn(axes.map((axis) => data.topics[axis]));
    const [xs, ys] = axes.map((axis) => terms.map(([term]) => positions.get(term)[axis]));
    const [x, y] = [scale(xs, MARGIN, WIDTH - MARGIN), scale(ys, HEIGHT - 2 * MARGIN, 2 * MARGIN)];
    plot.replaceChildren();
    element(plot, "path", { class: "axis", d: `M${x(0)} 0V${HEIGHT}M0 ${y(0)}H${WIDTH}` });
    const taken = [];
    const [acrossName, upName] = axes.map((axis) => data.topics[axis].name);
    const end = (pick, values) => String(Number(pick(0, ...values).toPrecision(2))).replace("-", "−");
    for (const [text, left, top, anchor] of [
      [`↑ ${end(Math.max, ys)}: ${upName}`, 0, 14, "start"],
      [`${acrossName}: ${end(Math.max, xs)} →`, WIDTH, 14, "end"],
      [`← ${end(Math.min, xs)}: unlike ${acrossName}`, 0, HEIGHT - 4, "start"],
      [`unlike ${upName}: ${end(Math.min, ys)} ↓`, WIDTH, HEIGHT - 4, "end"],
    ]) {
      const label = element(plot, "text", { x: left, y: top, "text-anchor": anchor, "font-weight": "bold" });
      label.textContent = text;
      taken.push(label.getBBox());
    }
    terms.forEach(([term, pole], index) => {
      const group = element(plot, "g", { class: pole });
      const [cx, cy] = [x(xs[index]), y(ys[index])];
      const label = element(group, "text", {});
      label.textContent = term;
      const placed = [5, -7, 17].flatMap((dy) => [[5, dy, "start"], [-5, dy, "end"]]).some(([dx, dy, anchor]) => {
        for (const [key, value] of [["x", cx + dx], ["y", cy + dy], ["text-anchor", anchor]]) label.setAttribute(key, value);
        const box = label.getBBox();
        return box.x > 0 && box.x + box.width < WIDTH && !taken.some((other) => overlap(box, other)) && taken.push(box);
      });
      if (placed) element(group, "circle", { cx, cy, r: 2 });
      else group.remove();
    });
  }

  for (const select of [across, up]) {
    for (const topic of data.topics) select.add(new Option(topic.name));
    select.addEventListener("change", draw);
  }
  up.selectedIndex = 1;
  drawWhenOpen("compass", draw);
}
