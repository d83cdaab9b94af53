// Each choice of baseline carries the last column of the scores, ready made.
for (const choice of document.querySelectorAll("select[data-columns]")) {
  const columns = JSON.parse(choice.dataset.columns);
  const rows = [...choice.closest("section").querySelector("table").rows];
  const show = () => rows.forEach((row, index) => {
    row.lastElementChild.textContent = columns[choice.selectedIndex][index];
    row.classList.toggle("baseline", index === choice.selectedIndex + 1);
  });
  choice.addEventListener("change", show);
  // A browser may restore an earlier choice, and fires no change for that.
  addEventListener("pageshow", show);
}
