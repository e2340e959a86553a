"use strict";
for (const article of document.querySelectorAll("article")) {
  const all = (selector, within = article) => [...within.querySelectorAll(selector)];
  const linesOf = (row) => row?.dataset.lines?.split(" ") ?? [];
  const openPanes = () => all(".rows").filter((pane) => pane.offsetParent);
  const firstMarked = (pane) =>
    pane.querySelector(".row.defines") ??
    pane.querySelector("var.marked")?.closest(".row") ??
    pane.querySelector(".row.marked");
  let current = null;
  let value = null;

  // Scrolls the pane alone: scrollIntoView would also move a notebook around the page.
  function reveal(pane, row, centred) {
    if (!row) return;
    const above = row.offsetTop - pane.scrollTop;
    const below = above + row.offsetHeight - pane.clientHeight;
    if (above < 0 || below > 0) pane.scrollTop += centred ? above - pane.clientHeight / 3 : Math.min(above, below < 0 ? 0 : below);
  }

  // A value marks the line that it comes from, which need not be that of the row that uses it.
  function mark(row, name = row?.dataset.value) {
    [current, value] = [row, name];
    const definition = name && row.closest(".rows").querySelector(`[data-value="${name}"]`);
    const [line] = linesOf(name ? definition : row);
    for (const each of all(".row")) {
      each.classList.toggle("marked", linesOf(each).includes(line));
      each.classList.toggle("defines", Boolean(name) && each.dataset.value === name);
      each.classList.toggle("current", each === row);
    }
    for (const each of all("var")) each.classList.toggle("marked", each.textContent === name);
    for (const pane of openPanes()) pane.contains(row) ? reveal(pane, row) : reveal(pane, firstMarked(pane), true);
  }

  function show(button, shown) {
    button.setAttribute("aria-pressed", shown);
    const pane = article.querySelector(`[data-name="${button.name}"] .rows`);
    pane.parentElement.hidden = !shown;
    reveal(pane, firstMarked(pane), true);
  }

  article.addEventListener("click", ({ target }) => {
    const pressed = target.getAttribute("aria-pressed") === "false";
    if (target.matches("button[name]")) {
      show(target, pressed);
    } else if (target.matches(".all")) {
      target.setAttribute("aria-pressed", pressed);
      for (const button of all("button[name]")) show(button, pressed || button.value === "true");
    } else if (target.closest(".row")) {
      mark(target.closest(".row"), target.matches("var") ? target.textContent : undefined);
    }
  });

  article.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return mark(null);
    const pane = event.target.closest(".rows");
    if (!pane || event.altKey || event.ctrlKey || event.metaKey) return;
    const rows = all(".row", pane);
    const here = pane.contains(current) ? current : firstMarked(pane);
    const step = (by) => mark(rows[rows.indexOf(here) + by] ?? here ?? rows[0]);
    const across = (by) => openPanes()[openPanes().indexOf(pane) + by]?.focus();
    const nextValue = () => {
      const names = [...new Set(all("var", here).map((each) => each.textContent))];
      mark(here, names[(names.indexOf(value) + 1) % names.length]);
    };
    const action = {
      ArrowUp: () => step(-1),
      ArrowDown: () => step(1),
      ArrowLeft: () => across(-1),
      ArrowRight: () => across(1),
      Home: () => mark(rows[0]),
      End: () => mark(rows.at(-1)),
      Enter: () => here && nextValue(),
    }[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
