// The keyboard: "/" goes to the filter, and the arrow keys move within the grid.

const steps = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

// Empty cells are passed over.
function neighbour(cell, [down, right]) {
  const { rows } = cell.closest("table");
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  while ((cell = rows[(row += down)]?.cells[(column += right)])) {
    const link = cell.querySelector("a");
    if (link) return link;
  }
  return null;
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  const cell = event.target.closest("#grid td, #grid th");
  const target = event.key === "/" ? document.getElementById("selector") : cell && steps[event.key] && neighbour(cell, steps[event.key]);
  if (target) {
    event.preventDefault();
    target.focus();
  }
});

// A cell of the grid links to a profile's part of the cluster's page.
const linked = document.getElementById(location.hash.slice(1));
if (linked?.matches("details")) {
  linked.open = true;
  linked.querySelector("summary").focus();
}
